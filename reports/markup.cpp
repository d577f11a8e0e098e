#include "reports/markup.h"

#include <sstream>
#include <vector>

#include "model/text.h"

namespace castcheck {

std::string markup_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string abridged_lines(const std::string& text) {
  constexpr std::size_t kFirst = 13;
  constexpr std::size_t kLast = 6;
  constexpr std::size_t kLongest = 500;
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  if (lines.size() > kFirst + 1 + kLast) {
    lines.erase(lines.begin() + kFirst + 1, lines.end() - kLast);
    lines[kFirst] = "  ...";
  }
  std::string kept;
  for (const std::string& line : lines) kept += printable(line, kLongest) + '\n';
  return kept;
}

}  // namespace castcheck
