// Which field of a row holds what: by a header, or by the number and width of the fields.
#pragma once

#include "harness/vectors/fields.h"
#include "harness/vectors/rows.h"

namespace castcheck {

struct Columns {
  std::optional<std::size_t> input, result, flags;
  std::size_t count = 0;
  bool named = false;
  bool delimited = false;
  bool names_expected = false;
  std::string unknown_name;  // of the first column that may hold the answers under another name
  Dialect dialect;
  std::size_t first_width = 0;  // in digits, of a code in the first column

  bool is_read(std::size_t column) const {
    return column == input || column == result || column == flags;
  }
  // The fields that a row must have.
  std::size_t needed() const;
};

// Throws BadLine for a header that names a column twice. `lone_column` is another name for the
// result.
std::optional<Columns> header_in(std::string_view line, std::string_view lone_column = {});

// A header of several columns behind # or //, as np.savetxt writes it. It may be mere prose.
std::optional<Columns> header_in_comment(std::string_view line, std::string_view lone_column = {});

// Throws BadLine for more than three fields.
Columns unnamed_columns(const Fields& fields, const FileSpec& spec, bool is_dump);

}  // namespace castcheck
