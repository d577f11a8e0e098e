#include "reports/abridge.h"

#include <sstream>
#include <vector>

#include "reports/text.h"

namespace castcheck {

std::string abridged_line(std::string_view text, std::size_t most) {
  std::string line = printable(text);
  if (line.size() <= most) return line;
  const auto is_continuation = [](char c) {
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
  };
  while (most > 0 && is_continuation(line[most])) --most;
  return line.substr(0, most) + " ...";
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
  for (const std::string& line : lines) kept += abridged_line(line, kLongest) + '\n';
  return kept;
}

}  // namespace castcheck
