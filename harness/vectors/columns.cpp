#include "harness/vectors/columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/vectors/hex_words.h"
#include "model/text.h"

namespace castcheck {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// "Input (hex)" and "input_bits" are "input"; "actual_result" is "actual".
std::string column_name(std::string_view field) {
  std::string word = lowercase(field);
  std::erase_if(word, [](char c) {
    return c == ' ' || c == '\n' || c == '_' || c == '(' || c == ')' || c == '#';
  });
  for (const std::string_view suffix : {"hex", "bits", "code", "s"}) {
    if (word.ends_with(suffix)) word.resize(word.size() - suffix.size());
  }
  for (const std::string_view suffix : {"result", "output"}) {
    if (word.size() > suffix.size() && word.ends_with(suffix)) {
      word.resize(word.size() - suffix.size());
    }
  }
  return word;
}

// Words between blanks are prose unless all are known names, or in a comment two of them.
std::optional<Columns> header_columns(const Fields& fields, bool delimited, bool in_comment,
                                      std::string_view lone_column) {
  Columns columns{.count = fields.size(), .named = true, .delimited = delimited};
  std::optional<std::size_t> expected;
  std::size_t known = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string word = column_name(fields[i]);
    std::optional<std::size_t>* column = nullptr;
    if (is_one_of(word, {"input", "in", "operand", "source", "src"})) column = &columns.input;
    if (is_one_of(word, {"result", "output", "out", "got", "actual", "dst", "dut", "observed"})) {
      column = &columns.result;
    }
    if (is_one_of(word, {"flag", "fflag", "exception", "gotflag", "actualflag", "dutflag",
                         "observedflag"}))
      column = &columns.flags;
    if (!word.empty() && word == lone_column) column = &columns.result;
    if (word == "expected") column = &expected;
    if (column == nullptr && !delimited && !in_comment) return std::nullopt;
    if (column == nullptr) {
      if (columns.unknown_name.empty() &&
          !is_one_of(word, {"", "id", "index", "note", "comment"})) {
        columns.unknown_name = fields[i];
      }
      continue;
    }
    if (*column && in_comment && !delimited) return std::nullopt;
    if (*column) throw BadLine("the header has two columns like " + in_quotes(fields[i]));
    *column = i;
    ++known;
  }
  if (in_comment && !delimited && known < 2) return std::nullopt;
  columns.names_expected = expected.has_value();
  // Judging a log by its own expected values would pass whatever the device gave.
  if (!columns.result && columns.unknown_name.empty()) columns.result = expected;
  return columns.input || columns.result || expected ? std::optional(columns) : std::nullopt;
}

// The header settles the delimiter, so that a column of notes may hold the others.
std::optional<Columns> header_by(std::string_view delimiter, std::string_view line, bool in_comment,
                                 std::string_view lone_column) {
  Fields fields;
  const bool delimited = split_fields(line, {delimiter}, fields).delimited;
  if (!delimited && !delimiter.empty()) return std::nullopt;
  std::optional<Columns> columns = header_columns(fields, delimited, in_comment, lone_column);
  if (!columns || !delimited) return columns;
  columns->dialect.delimiters = delimiter;
  for (std::size_t i = 0; i < columns->needed(); ++i) {
    columns->dialect.is_free_text.push_back(!columns->is_read(i));
  }
  return columns;
}

}  // namespace

std::size_t Columns::needed() const {
  return std::max({input.value_or(0), result.value_or(0), flags.value_or(0)}) + 1;
}

std::optional<Columns> header_in(std::string_view line, std::string_view lone_column) {
  for (const std::string_view delimiter : {"", ";", ",", "\t"}) {
    if (std::optional<Columns> columns = header_by(delimiter, line, false, lone_column))
      return columns;
  }
  return std::nullopt;
}

std::optional<Columns> header_in_comment(std::string_view line, std::string_view lone_column) try {
  const std::optional<std::string_view> comment = comment_in(line);
  if (!comment) return std::nullopt;
  for (const std::string_view delimiter : {";", ",", "\t", ""}) {
    std::optional<Columns> columns = header_by(delimiter, *comment, true, lone_column);
    if (columns && columns->count > 1) return columns;
  }
  return std::nullopt;
} catch (const BadLine&) {
  return std::nullopt;
}

Columns unnamed_columns(const Fields& fields, const FileSpec& spec, bool is_dump) {
  const std::size_t count = fields.size();
  if (count > 1 && !spec.lone_column.empty()) {
    throw BadLine(
        fmt::format("{} fields; put one code on a line, name the column `{}` in a header, or name "
                    "the file .mem",
                    count, spec.content == Content::inputs ? "input" : spec.lone_column));
  }
  if (count > 3) {
    throw BadLine(fmt::format("{} fields, but a line is input, result and optional flags", count));
  }
  if (count == 3) return {0, 1, 2, count};
  if (spec.content != Content::results) {
    return count == 1 ? Columns{.input = 0, .count = count} : Columns{0, 1, std::nullopt, count};
  }
  if (count == 1) return {.result = 0, .count = count};
  const std::array words = {hex_word(fields[0], is_dump).value_or(HexWord{}),
                            hex_word(fields[1], is_dump).value_or(HexWord{})};
  // Beside a word with no prefix, 0x may be two digits, the second unknown.
  const auto fits = [&](std::size_t i, std::size_t width) {
    return words[i].digits == width || (!words[1 - i].prefixed && fields[i].size() == width);
  };
  const bool fits_flags = fits(0, hex_width(spec.to)) && fits(1, 2);
  const bool fits_input = fits(0, hex_width(spec.from)) && fits(1, hex_width(spec.to));
  if (fits_input && !fits_flags) return {0, 1, std::nullopt, count};
  return {.result = 0, .flags = 1, .count = count};
}

}  // namespace castcheck
