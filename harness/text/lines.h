// The one reader of text files, however an editor saved them.
#pragma once

#include "harness/os/source.h"
#include "model/text.h"

namespace castcheck {

// Takes LF, CRLF or CR; UTF-8, or UTF-16 with its byte order mark. Gives UTF-8.
class LineReader {
 public:
  explicit LineReader(ByteSource& source, std::size_t longest_line = std::size_t{1} << 32);

  // Throws for a line over the limit.
  bool next();

  const std::string& line() const { return line_; }
  std::uint64_t number() const { return number_; }

  // False for a last line with no line end, which may have been cut.
  bool is_ended() const { return ended_; }

 private:
  void read_block();
  bool has_text();

  ByteSource& source_;
  std::size_t longest_line_;
  std::shared_ptr<void> from_utf16_;  // iconv's converter, if the source needs one
  std::string bytes_;                 // read, and not yet decoded
  bool source_ended_ = false;
  std::string text_;
  std::size_t position_ = 0;
  std::string line_;
  std::uint64_t number_ = 0;
  bool ended_ = true;
  bool after_return_ = false;
};

// The whole file, with LF for its line ends. Refuses more than `limit` bytes.
std::string read_text(const std::string& path, std::size_t limit);

// Gives the file's text to `parse`, and puts the file's name before what that throws.
template <class Parse>
auto parse_file(const std::string& path, std::size_t limit, Parse parse) {
  const std::string text = read_text(path, limit);
  try {
    return parse(text);
  } catch (const std::exception& error) {
    throw file_error(path, "", error.what());
  }
}

}  // namespace castcheck
