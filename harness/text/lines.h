// Lines and fields of a text file, however an editor or a spreadsheet saved it.
#pragma once

#include <string_view>
#include <vector>

#include "harness/os/source.h"

namespace castcheck {

inline constexpr std::size_t kMostLineBytes = 4096;

// Takes LF, CRLF or CR; UTF-8, or UTF-16 with its byte order mark.
class LineReader {
 public:
  explicit LineReader(ByteSource& source);

  bool next();
  const std::string& line() const { return line_; }
  std::uint64_t number() const { return number_; }
  // False for a last line with no line end, which may have been cut.
  bool is_ended() const { return ended_; }

 private:
  bool refill();
  int next_byte();
  int next_character();

  enum class Encoding : std::uint8_t { utf8, utf16_little, utf16_big };

  ByteSource& source_;
  Encoding encoding_ = Encoding::utf8;
  std::string buffer_;
  std::size_t position_ = 0;
  std::string line_;
  std::uint64_t number_ = 0;
  bool ended_ = true;
  bool after_return_ = false;
};

// Splits at the first kind of `delimiters` that the line has, or else at blanks, and says whether
// it had one. Drops a comment, the quotes and blanks around a field, and empty fields at the end.
bool split_fields(std::string_view line, std::string_view delimiters,
                  std::vector<std::string_view>& fields);

}  // namespace castcheck
