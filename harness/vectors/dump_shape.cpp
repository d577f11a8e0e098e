#include "harness/vectors/dump_shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "castcheck/reference.h"
#include "harness/vectors/columns.h"
#include "harness/vectors/hex_words.h"
#include "model/cells.h"
#include "model/names.h"

namespace castcheck {
namespace {

using DumpWords = std::vector<HexWord>;

// Without its addresses. Nothing if it has anything else.
std::optional<DumpWords> words_of_line(std::string_view line) {
  Fields fields;
  split_fields(line, {""}, fields);
  DumpWords words;
  for (const std::string_view text : fields) {
    if (text.starts_with('@')) continue;
    const std::optional<HexWord> word = hex_word(text, true);
    if (!word) return std::nullopt;
    words.push_back(*word);
  }
  return words;
}

bool may_be_flags(const HexWord& word) { return word.digits <= 2 && word.value <= 0x1F; }

bool may_be_row(const DumpWords& words, const FileSpec& spec) {
  if (words.size() != 2 && words.size() != 3) return false;
  const bool has_input = may_be_code(words[0], spec.from);
  if (words.size() == 3) {
    // Beside inputs, the results may be of any format.
    return has_input && may_be_flags(words[2]) &&
           (spec.content == Content::inputs || may_be_code(words[1], spec.to));
  }
  if (spec.content == Content::inputs) return has_input && may_be_code(words[1], spec.to);
  return (has_input && may_be_code(words[1], spec.to)) ||
         (may_be_code(words[0], spec.to) && may_be_flags(words[1]));
}

bool are_whole_codes(const DumpWords& words, Format format) {
  return std::all_of(words.begin(), words.end(), [&](const HexWord& word) {
    const bool has_unknown_second = word.prefixed && word.digits + 2 == hex_width(format);
    return has_unknown_second || (word.digits == words[0].digits && may_be_code(word, format)) ||
           word.digits == hex_width(format);
  });
}

// Short words are $readmemh's, but a file of nothing else was written for a narrower format.
void require_width(const ByteSource& source, LineQueue& lines, std::size_t digits, Format format) {
  if (digits < 2 || digits >= hex_width(format)) return;
  std::uint64_t first_line = 0;
  for (std::size_t i = 0; const QueuedLine* const line = lines.ahead(i); ++i) {
    for (const HexWord& word : words_of_line(line->text).value_or(DumpWords{})) {
      if (word.prefixed || word.digits != digits) return;
      if (first_line == 0) first_line = line->number;
    }
  }
  throw file_error(source.name(), line_place(first_line),
                   fmt::format("the words have {} hex digits, but {} has {}", digits, name(format),
                               hex_width(format)));
}

struct DumpSurvey {
  bool has_only_rows = true;
  std::uint64_t rows = 0;
  bool has_real_flags = true;     // every third word is what some conversion raises
  bool has_changed_code = false;  // some second word is not the first again
  std::vector<Conversion> cells;  // that give each row's second word for its first
};

DumpSurvey survey_dump(LineQueue& lines, std::size_t words_in_row, const FileSpec& spec) {
  DumpSurvey survey;
  if (spec.content == Content::inputs) survey.cells = cells_of({{spec.from}, {spec.to}});
  while (lines.next()) {
    const std::optional<DumpWords> words = words_of_line(lines.line().text);
    if (!words || words->empty()) continue;
    const DumpWords& row = *words;
    if (row.size() != words_in_row || !may_be_row(row, spec)) return {.has_only_rows = false};
    ++survey.rows;
    survey.has_changed_code = survey.has_changed_code || row[0].value != row[1].value;
    const std::uint64_t flags = row.back().value;
    survey.has_real_flags = survey.has_real_flags &&
                            (flags == 0 || flags == kInvalid || flags == kInexact ||
                             flags == (kInexact | kUnderflow) || flags == (kInexact | kOverflow));
    const std::optional<std::uint64_t> input = checked_code(spec.from, row[0].value);
    std::erase_if(survey.cells, [&](const Conversion& cell) {
      return !input || reference::convert(cell, *input).bits != row[1].value;
    });
  }
  return survey;
}

// Results must be as many as the inputs. Inputs come in rows only beside their right results.
std::optional<DumpShape> surveyed_shape(const DumpSurvey& survey, std::size_t words_in_row,
                                        const FileSpec& spec) {
  if (!survey.has_only_rows) return DumpShape::words;
  if (spec.content == Content::inputs) {
    if (words_in_row == 2) {
      return !survey.cells.empty() && survey.has_changed_code ? DumpShape::rows : DumpShape::words;
    }
    if (!survey.has_real_flags) return DumpShape::words;
    return survey.cells.empty() ? std::nullopt : std::optional(DumpShape::rows);
  }
  const std::optional<std::uint64_t> wanted = spec.length ? spec.length() : std::nullopt;
  if (wanted == survey.rows) return DumpShape::rows;
  if (wanted == survey.rows * words_in_row) return DumpShape::words;
  return std::nullopt;
}

}  // namespace

DumpShape dump_shape(ByteSource& source, std::unique_ptr<LineQueue>& lines, const FileSpec& spec) {
  if (spec.content == Content::both) return DumpShape::rows;
  DumpWords first;
  std::uint64_t number = 0;
  std::vector<std::size_t> header_sizes;
  for (std::size_t i = 0; first.empty(); ++i) {
    const QueuedLine* const line = lines->ahead(i);
    if (line == nullptr && lines->can_look_further()) return DumpShape::words;
    if (line == nullptr) {
      throw file_error(source.name(), line_place(number), "too much comes before the first word");
    }
    const std::optional<DumpWords> words = words_of_line(line->text);
    if (!words) return DumpShape::rows;  // a header, a title or delimiters
    const std::optional<Columns> header = header_in_comment(line->text);
    if (header && (header->unknown_name.empty() || header->names_expected)) {
      header_sizes.push_back(header->count);
    }
    first = *words;
    number = line->number;
  }
  if (std::count(header_sizes.begin(), header_sizes.end(), first.size()) > 0)
    return DumpShape::rows;
  if (!spec.lone_column.empty() || !may_be_row(first, spec)) {
    require_width(source, *lines, first[0].digits, spec.format());
    return DumpShape::words;
  }
  if (!are_whole_codes(first, spec.format())) return DumpShape::rows;

  const std::optional<DumpShape> shape =
      surveyed_shape(survey_dump(*lines, first.size(), spec), first.size(), spec);
  if (!shape) {
    throw file_error(
        source.name(), line_place(number),
        fmt::format(
            "these may be {} {} or one row{}; put one word on a line, or name a file of "
            "rows .txt",
            first.size(), spec.content == Content::inputs ? "inputs" : "results",
            spec.content == Content::inputs ? "" : ", and the inputs' number does not tell"));
  }
  source.seek(0);
  lines = std::make_unique<LineQueue>(source, true);
  return *shape;
}

}  // namespace castcheck
