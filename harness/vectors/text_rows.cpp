#include "harness/vectors/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/vectors/hex_words.h"
#include "harness/vectors/records.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostTitleLines = 100;

struct TableRow {
  std::optional<HexWord> input, result, flags;
};

struct CommentedHeader {
  Columns columns;
  std::uint64_t line = 0;
};

bool reads_as(const Columns& header, const Columns& unnamed) {
  return (!header.input || header.input == unnamed.input) &&
         (!header.result || header.result == unnamed.result) &&
         (!header.flags || header.flags == unnamed.flags);
}

class TextRows : public RowReader {
 public:
  TextRows(ByteSource& source, std::unique_ptr<LineQueue> lines, const FileSpec& spec)
      : source_(source),
        is_dump_(lines->is_dump()),
        records_(std::move(lines)),
        spec_(spec),
        inputs_("input", spec.from, syntax()),
        results_("result", spec.to, syntax()) {}

  bool read(Rows& rows, std::size_t most) override {
    rows.clear();
    try {
      if (!started_) read_first_row(rows);
      while (rows.count < most && next_fields()) append(parse_row(*columns_), *columns_, rows);
    } catch (const BadLine& bad) {
      throw error(bad.what());
    }
    return rows.count > 0;
  }

  std::string place(std::uint64_t /*row*/) const override { return line_place(records_.number()); }

 private:
  CodeColumn::Syntax syntax() const {
    return is_dump_ ? CodeColumn::Syntax::dump_table : CodeColumn::Syntax::table;
  }
  const Fields& fields() const { return records_.fields(); }

  std::runtime_error error(const std::string& cause) const {
    return file_error(source_.name(), place(0), cause);
  }

  Columns with_first_width(Columns columns) const {
    // One command's values are the next one's inputs.
    if (!spec_.lone_column.empty() && spec_.content == Content::inputs && columns.count == 1 &&
        !columns.input)
      std::swap(columns.input, columns.result);
    columns.first_width =
        columns.flags == 0U ? 2 : hex_width(columns.input == 0U ? spec_.from : spec_.to);
    return columns;
  }

  bool next_fields() {
    const auto likely_columns = [&]() -> const Columns* {
      if (columns_) return &*columns_;
      return commented_.empty() ? nullptr : &commented_.back().columns;
    };
    while (records_.next(likely_columns())) {
      if (!fields().empty()) return true;
      if (const std::optional<Columns> header =
              header_in_comment(records_.text(), spec_.lone_column)) {
        note_commented(*header);
      }
    }
    return false;
  }

  void note_commented(const Columns& header) {
    if (!columns_) {
      if (commented_.size() == kMostTitleLines) commented_.erase(commented_.begin());
      commented_.push_back({with_first_width(header), records_.number()});
    } else if (has_rows_ && header.unknown_name.empty() && header.count == columns_->count &&
               !reads_as(header, *columns_)) {
      throw BadLine("this header has other columns than the rows above it; split the file here");
    }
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
        if (const std::optional<Columns> header = header_in(records_.text(), spec_.lone_column)) {
          columns_ = with_first_width(*header);
          records_.restart_addresses();
          suspect.reset();
          continue;
        }
        const Columns columns = columns_ ? *columns_ : with_first_width(columns_of_first_row());
        append(parse_row(columns), columns, rows);
        columns_ = columns;
      } catch (const BadLine& bad) {
        const bool has_header = columns_ || !commented_.empty();
        const char* const hint = has_header ? "" : " (a title needs # or a header line below it)";
        if (!suspect) suspect = error(bad.what() + std::string(hint));
      }
    }
    if (suspect) throw std::runtime_error(*suspect);
    has_rows_ = true;
  }

  // A comment is the header if it names as many columns as the row has.
  Columns columns_of_first_row() {
    const std::size_t count = fields().size();
    const auto found = std::find_if(commented_.rbegin(), commented_.rend(), [&](const auto& entry) {
      const Columns& header = entry.columns;
      return count == header.count ||
             (header.unknown_name.empty() && header.needed() <= count && count < header.count);
    });
    if (found == commented_.rend()) return unnamed_columns(fields(), spec_, is_dump_);
    Columns header = found->columns;
    // np.savetxt's header need not have the delimiter of its rows.
    if (records_.text().find(header.dialect.delimiters) == std::string::npos) {
      header.dialect.delimiters = kPunctuation;
    }
    header.delimited = records_.is_delimited();
    if (header.unknown_name.empty() || header.names_expected || count > 3) return header;

    // With words that name no column, it may be prose.
    Columns unnamed = unnamed_columns(fields(), spec_, is_dump_);
    if (reads_as(header, unnamed) || !fits_row(header)) return unnamed;
    if (!fits_row(unnamed)) return header;
    throw BadLine(fmt::format(
        "line {} may be a comment or this row's header; write the header without # or //",
        found->line));
  }

  bool fits_row(const Columns& columns) {
    const CodeColumn inputs = inputs_;
    const CodeColumn results = results_;
    bool fits = true;
    try {
      parse_row(columns);
    } catch (const BadLine&) {
      fits = false;
    }
    inputs_ = inputs;
    results_ = results;
    return fits;
  }

  std::string_view field(std::size_t column, std::string_view what) const {
    if (column < fields().size() && !fields()[column].empty()) return fields()[column];
    throw BadLine(fmt::format("the {} field is missing; is the file cut?", what));
  }

  HexWord code(const Columns& columns, Content content) {
    const bool is_input = content == Content::inputs;
    CodeColumn& reader = is_input ? inputs_ : results_;
    const std::size_t column = *(is_input ? columns.input : columns.result);
    const std::string_view text = field(column, is_input ? "input" : "result");
    // The column's later words know its style best, and then the row's other code.
    Fields later;
    for (std::size_t i = 0;
         reader.needs_style_for(text) && records_.fields_ahead(i, columns.dialect, later); ++i) {
      if (column < later.size()) reader.note_style(later[column], is_input ? spec_.from : spec_.to);
    }
    const std::optional<std::size_t> other = is_input ? columns.result : columns.input;
    if (reader.needs_style_for(text) && other && *other < fields().size()) {
      reader.note_style(fields()[*other], is_input ? spec_.to : spec_.from);
    }
    const HexWord word = reader.read(text, records_.may_be_cut(column));
    if (is_input && word.unknown) throw unknown_input(text);
    return word;
  }

  HexWord flags(std::size_t column) const {
    return flags_word(field(column, "flags"), is_dump_, records_.may_be_cut(column));
  }

  BadLine wrong_count(const Columns& columns) const {
    return BadLine(fmt::format("{}, but {} has {}", counted(fields().size(), "field"),
                               columns.named ? "the header" : "the first row", columns.count));
  }

  TableRow parse_row(const Columns& columns) {
    if (!is_dump_ && (fields()[0].starts_with('@') || fields()[0].starts_with("/*")) &&
        columns.is_read(0)) {
      throw BadLine("only a file named .mem or .hex has addresses and block comments");
    }
    const bool wants_results = spec_.content != Content::inputs;
    if (spec_.content != Content::results && !columns.input) {
      throw BadLine("the header names no `input` column");
    }
    if (wants_results && !columns.result) {
      if (columns.unknown_name.empty()) throw BadLine("the line has an input but no result");
      throw BadLine(fmt::format(
          "the header names no `{}` column; rename {} if it holds the answers, else remove it",
          spec_.lone_column.empty() ? "result" : spec_.lone_column,
          in_quotes(columns.unknown_name)));
    }
    const bool is_short = fields().size() < columns.count;
    if (fields().size() > columns.count || (is_short && !columns.named)) throw wrong_count(columns);
    TableRow row;
    if (columns.input) row.input = code(columns, Content::inputs);
    if (wants_results) row.result = code(columns, Content::results);
    if (wants_results && columns.flags) row.flags = flags(*columns.flags);
    // Between blanks an empty field leaves no trace, and the next would be read in its place.
    const bool may_shift = !records_.is_delimited() && (!columns.delimited || columns.needed() > 1);
    if (is_short && may_shift) throw wrong_count(columns);
    if (!wants_results && !columns.named) require_answers_beside_input();
    return row;
  }

  // They may be of any format, but a second input must not be skipped as one.
  void require_answers_beside_input() const {
    for (const std::string_view text : fields()) {
      if (!hex_word(text, is_dump_)) throw BadLine(in_quotes(text) + " is not hex");
    }
    if (fields().size() == 3) flags(2);
    if (fields().size() != 2) return;
    const HexWord second = *hex_word(fields()[1], is_dump_);
    if (second.digits == hex_width(spec_.from) &&
        !(may_be_code(second, spec_.to) && checked_code(spec_.to, second.value))) {
      throw BadLine(fmt::format(
          "{} is as wide as an input, but stands in a result's place; put one input on a line, "
          "or name the columns in a header",
          in_quotes(fields()[1])));
    }
  }

  void append(const TableRow& row, const Columns& columns, Rows& rows) const {
    if (row.input) append_element(rows.inputs, spec_.from, row.input->value);
    if (row.result) append_element(rows.results, spec_.to, row.result->value);
    if (row.flags) rows.flags.push_back(static_cast<Flags>(row.flags->value));
    if (row.result && row.result->unknown) {
      rows.unknown[rows.count].result = fields()[*columns.result];
    }
    if (row.flags && row.flags->unknown) rows.unknown[rows.count].flags = fields()[*columns.flags];
    ++rows.count;
  }

  ByteSource& source_;
  bool is_dump_;
  Records records_;
  FileSpec spec_;
  CodeColumn inputs_;
  CodeColumn results_;
  bool started_ = false;
  bool has_rows_ = false;
  std::vector<CommentedHeader> commented_;  // above the first row
  std::optional<Columns> columns_;
};

}  // namespace

std::unique_ptr<RowReader> open_text_rows(ByteSource& source, std::unique_ptr<LineQueue> lines,
                                          const FileSpec& spec) {
  return std::make_unique<TextRows>(source, std::move(lines), spec);
}

}  // namespace castcheck
