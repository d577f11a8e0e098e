// The records of a table: its lines as fields, joined where a quoted field has line breaks.
#pragma once

#include "harness/vectors/columns.h"
#include "harness/vectors/line_queue.h"

namespace castcheck {

class Records {
 public:
  explicit Records(std::unique_ptr<LineQueue> lines)
      : lines_(std::move(lines)), is_dump_(lines_->is_dump()) {}

  // The next record, which has no fields if it is blank or a comment. `columns` may be null.
  // Throws BadLine.
  bool next(const Columns* columns);

  const std::string& text() const { return text_; }
  const Fields& fields() const { return fields_; }
  bool is_delimited() const { return delimited_; }
  // Of its first line.
  std::uint64_t number() const { return number_; }
  bool may_be_cut(std::size_t column) const {
    return !lines_->line().ended && column + 1 == fields_.size();
  }

  // The words of a header have no addresses.
  void restart_addresses() { words_ = 0; }

  // The fields of a later line, as far as the queue looks. They last until the next call of next.
  bool fields_ahead(std::size_t distance, const Dialect& dialect, Fields& fields);

 private:
  bool is_row_behind_mark(std::string_view comment, const Columns& columns) const;
  void join_quoted_lines(const Dialect& dialect);
  void drop_address();

  std::unique_ptr<LineQueue> lines_;
  bool is_dump_;
  std::string text_;
  Fields fields_;
  bool delimited_ = false;
  std::uint64_t number_ = 0;
  std::uint64_t words_ = 0;  // of a dump, so far
};

}  // namespace castcheck
