// The words and marks of MLIR text, from each vcast on. Comments and line breaks are dropped.
#pragma once

#include "harness/text/lines.h"

namespace castcheck {

// A dump has each constant tensor on one line.
inline constexpr std::size_t kLongestIrLine = 256 << 20;
inline constexpr std::size_t kLongestIrCast = 1 << 16;  // in bytes, less blanks and comments

class IrTokens {
 public:
  explicit IrTokens(ByteSource& source) : source_(source), lines_(source, kLongestIrLine) {}

  // Takes everything up to the next vcast, and its name. Gives that name, which has quotes in the
  // generic form; or nothing at the end.
  std::optional<std::string> next_cast();

  // Empty at the end of the text and at the next vcast, so that a bad one cannot swallow another.
  // It holds until the next call. A word keeps its %, #, ! or @, and a string its quotes.
  std::string_view peek();
  // Throws std::invalid_argument once the vcast is over the limit.
  std::string take();
  // The first character after what peek() gave, on its line; 0 if there is none.
  char peek_behind() const;

  // Of what peek() gave, and of what was taken last.
  std::uint64_t line() const { return lines_.number(); }
  std::uint64_t taken_line() const { return taken_line_; }

 private:
  bool next_line();
  // The next token of this line, if it has one.
  std::string_view scan();
  bool is_cast(std::string_view token) const;

  ByteSource& source_;
  LineReader lines_;
  std::string_view rest_;   // of the line
  std::string_view token_;  // that it begins with, as last scanned
  bool has_stray_quote_ = false;
  std::uint64_t taken_line_ = 0;
  std::size_t taken_bytes_ = 0;
};

}  // namespace castcheck
