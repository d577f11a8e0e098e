#include "harness/text/toml_lines.h"

#include <fmt/format.h>

namespace castcheck {
namespace {

std::string toml_string(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c < 0x20 || c == 0x7F ? fmt::format("\\u{:04X}", c) : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

std::string toml_line(std::string_view key, const std::string& text) {
  return fmt::format("{} = {}\n", key, toml_string(text));
}

std::string toml_line(std::string_view key, const std::vector<std::string>& items) {
  constexpr std::size_t kLineLength = 96;
  if (items.size() <= 1) return items.empty() ? "" : toml_line(key, items[0]);
  std::string text = fmt::format("{} = [", key);
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = toml_string(items[i]);
    const bool wraps = i > 0 && text.size() - line_start + item.size() > kLineLength;
    if (wraps) line_start = text.size();
    if (i > 0) text += wraps ? ",\n  " : ", ";
    text += item;
  }
  return text + "]\n";
}

}  // namespace castcheck
