// The fields of a line, however a person or a spreadsheet wrote them.
#pragma once

#include <string_view>
#include <vector>

namespace castcheck {

// Splits at the first kind of `delimiters` that the line has, or else at blanks, and says whether
// it had one. Drops a comment, the quotes and blanks around a field, and empty fields at the end.
bool split_fields(std::string_view line, std::string_view delimiters,
                  std::vector<std::string_view>& fields);

}  // namespace castcheck
