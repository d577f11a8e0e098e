#include "harness/vectors/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/lines.h"
#include "harness/vectors/fields.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostLineBytes = 4096;
constexpr std::size_t kMostTitleLines = 100;
constexpr std::uint64_t kTestFloatFlags = 0x1F;  // with `infinite`, which no conversion raises
constexpr std::string_view kPunctuation = ";,";

using Fields = std::vector<std::string_view>;

// What is wrong with a line, before it is known whether the line is a title.
struct BadLine : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Columns {
  std::optional<std::size_t> input, result, flags;
  std::size_t count = 0;
  bool named = false;
  std::string_view delimiters = kPunctuation;
  std::string unknown_name;  // of the first column that may hold the answers under another name
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// "Input (hex)" and "input_bits" are "input"; "actual_result" is "actual".
std::string column_name(std::string_view field) {
  std::string word = lowercase(field);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '(' || c == ')'; });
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

std::optional<Columns> header_columns(const Fields& fields, bool delimited) {
  Columns columns{.count = fields.size(), .named = true};
  std::optional<std::size_t> expected;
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
    if (word == "expected") column = &expected;
    if (column == nullptr && !delimited) return std::nullopt;  // prose
    if (column == nullptr) {
      if (columns.unknown_name.empty() &&
          !is_one_of(word, {"", "id", "index", "note", "comment"})) {
        columns.unknown_name = fields[i];
      }
      continue;
    }
    if (*column) throw BadLine("the header has two columns like " + in_quotes(fields[i]));
    *column = i;
  }
  // Judging a log by its own expected values would pass whatever the device gave.
  if (!columns.result && columns.unknown_name.empty()) columns.result = expected;
  return columns.input || columns.result || expected ? std::optional(columns) : std::nullopt;
}

// The header settles the delimiter, so that a column of notes may hold the others.
std::optional<Columns> header_in(std::string_view line) {
  Fields fields;
  for (const std::string_view delimiter : {"", ";", ",", "\t"}) {
    const bool delimited = split_fields(line, delimiter, fields);
    std::optional<Columns> columns = header_columns(fields, delimited);
    if (!columns) continue;
    if (delimited) columns->delimiters = delimiter;
    return columns;
  }
  return std::nullopt;
}

std::size_t hex_width(Format format) { return (info(format).bits + 3) / 4; }

bool has_hex_prefix(std::string_view field) {
  return field.starts_with("0x") || field.starts_with("0X");
}

std::size_t digit_count(std::string_view field) {
  return field.size() - (has_hex_prefix(field) ? 2 : 0);
}

Columns unnamed_columns(const Fields& fields, const FileSpec& spec) {
  const std::size_t count = fields.size();
  if (count > 3) {
    throw BadLine(fmt::format("{} fields, but a line is input, result and optional flags", count));
  }
  if (count == 3) return {0, 1, 2, count};
  if (spec.content != Content::results) {
    return count == 1 ? Columns{.input = 0, .count = count} : Columns{0, 1, std::nullopt, count};
  }
  if (count == 1) return {.result = 0, .count = count};
  const std::size_t first = digit_count(fields[0]);
  const std::size_t second = digit_count(fields[1]);
  const bool fits_flags = first == hex_width(spec.to) && second == 2;
  const bool fits_input = first == hex_width(spec.from) && second == hex_width(spec.to);
  if (fits_input && !fits_flags) return {0, 1, std::nullopt, count};
  return {.result = 0, .flags = 1, .count = count};
}

class TextRows : public RowReader {
 public:
  TextRows(ByteSource& source, const FileSpec& spec)
      : source_(source), lines_(source, kMostLineBytes), spec_(spec) {}

  bool read(Rows& rows, std::size_t most) override {
    rows.count = 0;
    rows.inputs.clear();
    rows.results.clear();
    rows.flags.clear();
    if (!started_) read_first_row(rows);
    try {
      while (rows.count < most && next_fields()) append_row(*columns_, rows);
    } catch (const BadLine& bad) {
      throw error(bad.what());
    }
    return rows.count > 0;
  }

  std::string place(std::uint64_t /*row*/) const override {
    return fmt::format("line {}", std::max<std::uint64_t>(lines_.number(), 1));
  }

 private:
  std::runtime_error error(const std::string& cause) const {
    return file_error(source_.name(), place(0), cause);
  }

  bool next_fields() {
    while (lines_.next()) {
      split_fields(lines_.line(), columns_ ? columns_->delimiters : kPunctuation, fields_);
      if (!fields_.empty()) return true;
    }
    return false;
  }

  // Only a header below it makes a line a title. Any other line that does not parse may be data.
  void read_first_row(Rows& rows) {
    started_ = true;
    std::optional<std::runtime_error> suspect;
    for (std::size_t seen = 0; rows.count == 0 && next_fields(); ++seen) {
      if (seen > kMostTitleLines) {
        throw suspect.value_or(error(fmt::format("over {} lines of titles", kMostTitleLines)));
      }
      try {
        if (const std::optional<Columns> header = header_in(lines_.line())) {
          columns_ = header;
          suspect.reset();
          continue;
        }
        const Columns columns = columns_ ? *columns_ : unnamed_columns(fields_, spec_);
        append_row(columns, rows);
        columns_ = columns;
      } catch (const BadLine& bad) {
        const char* const hint = columns_ ? "" : " (a title needs # or a header line below it)";
        if (!suspect) suspect = error(bad.what() + std::string(hint));
      }
    }
    if (suspect) throw std::runtime_error(*suspect);
  }

  std::string_view field(std::size_t column, std::string_view what) const {
    if (column < fields_.size() && !fields_[column].empty()) return fields_[column];
    throw BadLine(fmt::format("the {} field is missing; is the file cut?", what));
  }

  // The fixed width is what tells a code from a decimal number, a cut line or another format.
  std::uint64_t code(std::size_t column, std::string_view what, Format format) const {
    const std::string_view text = field(column, what);
    const std::size_t width = hex_width(format);
    const std::size_t digits = digit_count(text);
    const std::optional<std::uint64_t> element = parse_hex(text);
    const bool may_be_short = has_hex_prefix(text) && !may_be_cut(column);
    if (!element || digits > 2 * element_size(format) || (digits < width && !may_be_short)) {
      throw BadLine(fmt::format("the {} {} is not {} bits in {} hex digit{}, such as 0x{}{}", what,
                                in_quotes(text), name(format), width, width == 1 ? "" : "s",
                                hex_code(format, 1),
                                may_be_cut(column) ? "; is the file cut?" : ""));
    }
    const std::optional<std::uint64_t> checked = checked_code(format, *element);
    if (!checked) throw BadLine(stray_bits_text(format, *element));
    return *checked;
  }

  Flags flags(std::size_t column) const {
    const std::string_view text = field(column, "flags");
    const std::optional<std::uint64_t> bits = parse_hex(text);
    if (!bits || *bits > kTestFloatFlags || digit_count(text) > 2 ||
        (digit_count(text) < 2 && may_be_cut(column))) {
      throw BadLine(fmt::format("the flags {} are not two hex digits, 00 to 1F", in_quotes(text)));
    }
    return static_cast<Flags>(*bits);
  }

  bool may_be_cut(std::size_t column) const {
    return !lines_.is_ended() && column + 1 == fields_.size();
  }

  void append_row(const Columns& columns, Rows& rows) const {
    const bool wants_results = spec_.content != Content::inputs;
    if (spec_.content != Content::results && !columns.input) {
      throw BadLine("the header names no `input` column");
    }
    if (wants_results && !columns.result) {
      if (columns.unknown_name.empty()) throw BadLine("the line has an input but no result");
      throw BadLine(fmt::format(
          "the header names no `result` column; rename {} if it holds the answers, else remove it",
          in_quotes(columns.unknown_name)));
    }
    if (fields_.size() > columns.count || (fields_.size() < columns.count && !columns.named)) {
      throw BadLine(fmt::format("{} field{}, but {} has {}", fields_.size(),
                                fields_.size() == 1 ? "" : "s",
                                columns.named ? "the header" : "the first row", columns.count));
    }
    const auto append = [](Bytes& column, Format format, std::uint64_t element) {
      for (std::size_t i = 0; i < element_size(format); ++i) column.push_back(element >> (8 * i));
    };
    // All are parsed before any is stored, since a title may begin like a row.
    const bool has_flags = wants_results && columns.flags;
    const std::uint64_t input = columns.input ? code(*columns.input, "input", spec_.from) : 0;
    const std::uint64_t result = wants_results ? code(*columns.result, "result", spec_.to) : 0;
    const Flags raised = has_flags ? flags(*columns.flags) : 0;
    if (!wants_results && !columns.named) require_hex_fields();
    if (columns.input) append(rows.inputs, spec_.from, input);
    if (wants_results) append(rows.results, spec_.to, result);
    if (has_flags) rows.flags.push_back(raised);
    ++rows.count;
  }

  // Results beside the inputs may be of any format.
  void require_hex_fields() const {
    for (const std::string_view text : fields_) {
      if (!parse_hex(text)) throw BadLine(in_quotes(text) + " is not hex");
    }
    if (fields_.size() == 3) flags(2);
  }

  ByteSource& source_;
  LineReader lines_;
  FileSpec spec_;
  Fields fields_;
  bool started_ = false;
  std::optional<Columns> columns_;
};

}  // namespace

std::unique_ptr<RowReader> open_text_rows(ByteSource& source, const FileSpec& spec) {
  return std::make_unique<TextRows>(source, spec);
}

}  // namespace castcheck
