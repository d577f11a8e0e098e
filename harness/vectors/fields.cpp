#include "harness/vectors/fields.h"

#include <algorithm>

namespace castcheck {
namespace {

std::string_view without_outer(std::string_view text, std::string_view outer) {
  text.remove_prefix(std::min(text.find_first_not_of(outer), text.size()));
  return text.substr(0, text.find_last_not_of(outer) + 1);
}

std::size_t find_unquoted(std::string_view text, std::string_view any_of) {
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (!quoted && std::find(any_of.begin(), any_of.end(), text[i]) != any_of.end()) return i;
  }
  return text.size();
}

// A spreadsheet's #VALUE! or #N/A is a mangled field, not a comment.
bool is_spreadsheet_error(std::string_view text) {
  const auto errors = {"#VALUE!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#DIV/0!", "#NULL!"};
  return std::any_of(errors.begin(), errors.end(),
                     [&](const char* error) { return text.starts_with(error); });
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    at += find_unquoted(line.substr(at), "#/");
    const std::string_view rest = line.substr(at);
    if (rest.starts_with("//") || (rest.starts_with('#') && !is_spreadsheet_error(rest))) {
      return line.substr(0, at);
    }
  }
  return line;
}

}  // namespace

bool split_fields(std::string_view line, std::string_view delimiters,
                  std::vector<std::string_view>& fields) {
  fields.clear();
  line = without_comment(line);
  std::string_view separator = " \t";
  for (std::size_t i = delimiters.size(); i-- > 0;) {
    const std::string_view candidate = delimiters.substr(i, 1);
    if (find_unquoted(line, candidate) < line.size()) separator = candidate;
  }
  const bool delimited = separator.size() == 1;
  while (!line.empty()) {
    const std::size_t end = find_unquoted(line, separator);
    if (delimited || end > 0) fields.push_back(without_outer(line.substr(0, end), " \t\""));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return delimited;
}

}  // namespace castcheck
