// The fields of a line, however a person or a spreadsheet wrote them.
#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace castcheck {

using Fields = std::vector<std::string_view>;

// What is wrong with a line, before it is known whether the line is a title.
struct BadLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::string_view kPunctuation = ";,";

struct Dialect {
  // The first kind that a line has divides it. A line with none is divided at blanks.
  std::string_view delimiters = kPunctuation;
  // By column: whether # and // are text there, and start no comment.
  std::vector<bool> is_free_text;
};

struct Split {
  bool delimited = false;
  bool open_quote = false;   // the last field goes on in the next line
  bool stray_quote = false;  // text follows a closing quote
};

// Drops a comment, the quotes and blanks around a field, and empty fields at the end.
Split split_fields(std::string_view line, const Dialect& dialect, Fields& fields);

// What follows the # or // that a line starts with.
std::optional<std::string_view> comment_in(std::string_view line);

}  // namespace castcheck
