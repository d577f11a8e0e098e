// The lines of a vector file, with a bounded look ahead for what one line cannot settle.
#pragma once

#include <deque>

#include "harness/text/lines.h"

namespace castcheck {

struct QueuedLine {
  std::string text;
  std::uint64_t number = 0;
  bool ended = true;  // false for a last line that may have been cut
};

class LineQueue {
 public:
  // A memory dump may have longer lines, and its block comments become blanks.
  LineQueue(ByteSource& source, bool is_dump);

  bool is_dump() const { return is_dump_; }

  bool next();
  const QueuedLine& line() const { return line_; }

  // 0 is the line that next() will give. Null at the end of the file, or of the look ahead.
  const QueuedLine* ahead(std::size_t distance);
  bool can_look_further() const;

 private:
  bool fetch(QueuedLine& line);
  void blank_block_comments(std::string& text);

  ByteSource& source_;
  bool is_dump_;
  LineReader reader_;
  QueuedLine line_;
  std::deque<QueuedLine> ahead_;
  std::size_t bytes_ahead_ = 0;
  std::uint64_t comment_line_ = 0;  // where the block comment that is open began
};

// "line 7"
std::string line_place(std::uint64_t number);

}  // namespace castcheck
