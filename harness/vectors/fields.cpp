#include "harness/vectors/fields.h"

#include <algorithm>

namespace castcheck {
namespace {

constexpr std::string_view kFieldBlanks = " \t";

std::string_view without_outer(std::string_view text, std::string_view outer) {
  text.remove_prefix(std::min(text.find_first_not_of(outer), text.size()));
  return text.substr(0, text.find_last_not_of(outer) + 1);
}

bool is_among(char c, std::string_view set) {
  return std::find(set.begin(), set.end(), c) != set.end();
}

// A spreadsheet's #VALUE!, #NAME? or #N/A, in any language, is a mangled field.
bool is_spreadsheet_error(std::string_view text) {
  const std::string_view word =
      text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0_", 1));
  return word == "#N/A" || word == "#NV" ||
         (word.size() > 1 && word.size() < text.size() && is_among(text[word.size()], "!?"));
}

bool starts_comment(std::string_view text) {
  return text.starts_with("//") || (text.starts_with('#') && !is_spreadsheet_error(text));
}

// A quote opens only where a field can start, after one of `starters`: 5" is plain text.
Split split_at(std::string_view line, std::string_view separators, std::string_view starters,
               const std::vector<bool>& is_free_text, Fields& fields) {
  fields.clear();
  Split split;
  const bool at_blanks = separators == kFieldBlanks;
  bool may_open = true;
  bool closed = false;
  std::size_t start = 0;
  const auto end_field = [&](std::size_t end) {
    if (!at_blanks || end > start) {
      fields.push_back(without_outer(line.substr(start, end - start), " \t\""));
    }
    start = end + 1;
  };
  std::size_t at = 0;
  for (; at < line.size(); ++at) {
    const char c = line[at];
    if (split.open_quote) {
      closed = c == '"';
      split.open_quote = !closed;
    } else if (c == '"' && (may_open || closed)) {
      split.open_quote = true;
    } else if (is_among(c, separators)) {
      end_field(at);
      split.delimited = !at_blanks;
      may_open = true;
      closed = false;
    } else if ((c == '#' || c == '/') && starts_comment(line.substr(at)) &&
               !(fields.size() < is_free_text.size() && is_free_text[fields.size()])) {
      break;
    } else if (c != ' ') {
      may_open = is_among(c, starters);
      split.stray_quote = split.stray_quote || (closed && !may_open);
      closed = false;
    }
  }
  end_field(at);
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return split;
}

}  // namespace

Split split_fields(std::string_view line, const Dialect& dialect, Fields& fields) {
  const std::string_view starters = dialect.delimiters.size() == 1 ? dialect.delimiters : ";,\t";
  for (const char& delimiter : dialect.delimiters) {
    if (line.find(delimiter) == std::string_view::npos) continue;
    const Split split = split_at(line, {&delimiter, 1}, starters, dialect.is_free_text, fields);
    if (split.delimited) return split;
  }
  return split_at(line, kFieldBlanks, starters, {}, fields);
}

std::optional<std::string_view> comment_in(std::string_view line) {
  line = without_outer(line, kFieldBlanks);
  if (!starts_comment(line)) return std::nullopt;
  return line.substr(std::min(line.find_first_not_of(line[0]), line.size()));
}

}  // namespace castcheck
