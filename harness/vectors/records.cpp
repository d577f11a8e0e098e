#include "harness/vectors/records.h"

#include <fmt/format.h>

#include "harness/vectors/hex_words.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostRecordBytes = 1 << 16;

}  // namespace

bool Records::next(const Columns* columns) {
  static const Dialect plain;
  if (!lines_->next()) return false;
  text_ = lines_->line().text;
  number_ = lines_->line().number;
  fields_.clear();
  const std::optional<std::string_view> comment = comment_in(text_);
  if (comment && (columns == nullptr || !is_row_behind_mark(*comment, *columns))) return true;
  join_quoted_lines(columns != nullptr ? columns->dialect : plain);
  if (is_dump_) drop_address();
  return true;
}

bool Records::fields_ahead(std::size_t distance, const Dialect& dialect, Fields& fields) {
  const QueuedLine* const line = lines_->ahead(distance);
  if (line != nullptr) split_fields(line->text, dialect, fields);
  return line != nullptr;
}

// A row may start with an id such as #1, and skipping it would skip its answer.
bool Records::is_row_behind_mark(std::string_view comment, const Columns& columns) const {
  Dialect dialect = columns.dialect;
  if (dialect.is_free_text.empty()) dialect.is_free_text.emplace_back();
  dialect.is_free_text[0] = true;
  Fields fields;
  const Split split = split_fields(text_, dialect, fields);
  if (!split.delimited) return false;
  bool has_code = split.open_quote;
  for (std::size_t i = 1; i < fields.size(); ++i) {
    has_code = has_code || (columns.is_read(i) && hex_word(fields[i], is_dump_));
  }
  if (!has_code) return false;

  const bool is_label =
      fields[0].starts_with('#') && !comment.starts_with(' ') && !comment.starts_with('\t');
  if (!columns.is_read(0)) {
    if (is_label) return true;
    throw BadLine(
        "this may be a comment or a row; quote its first field to have it read, or delete it");
  }
  split_fields(comment, columns.dialect, fields);
  const std::optional<HexWord> first =
      fields.empty() ? std::nullopt : hex_word(fields[0], is_dump_);
  // A row that was commented out has a whole code behind the mark.
  if (!is_label || split.open_quote || (first && first->digits >= columns.first_width))
    return false;
  throw BadLine(fmt::format(
      "{} starts with # where a code belongs; if it is a comment, put a blank after the #",
      in_quotes(text_)));
}

void Records::join_quoted_lines(const Dialect& dialect) {
  Split split = split_fields(text_, dialect, fields_);
  while (split.open_quote) {
    if (text_.size() > kMostRecordBytes) {
      throw BadLine(
          fmt::format("a quote is not closed within {} bytes", with_commas(kMostRecordBytes)));
    }
    if (!lines_->next()) throw BadLine("a quote is never closed; is the file cut?");
    text_.append("\n").append(lines_->line().text);
    if (lines_->line().text.find('"') == std::string::npos) continue;
    split = split_fields(text_, dialect, fields_);
    // Two stray quotes would otherwise hide the rows between them.
    if (split.stray_quote) {
      throw BadLine(fmt::format("a quote is open until line {}, where it does not end its field",
                                lines_->line().number));
    }
  }
  delimited_ = split.delimited;
}

void Records::drop_address() {
  if (!fields_.empty() && fields_[0].starts_with('@')) {
    if (address_in(fields_[0]) != words_) {
      throw BadLine(
          fmt::format("{} is not the next word's address, @{:X}, as it must be among rows",
                      in_quotes(fields_[0]), words_));
    }
    fields_.erase(fields_.begin());
  }
  words_ += fields_.size();
}

}  // namespace castcheck
