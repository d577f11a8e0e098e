#include "harness/vectors/answers.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/vectors/array_header.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

// Of every `period` elements, the `length` from `first` on are used.
struct Lanes {
  std::uint64_t period = 1;
  std::uint64_t first = 0;
  std::uint64_t length = 1;
};

// Of the side with the narrower format.
Lanes interleaved_lanes(Format from, Format to, unsigned layout) {
  const auto narrow = static_cast<unsigned>(std::min(info(from).bits, info(to).bits));
  const auto wide = static_cast<unsigned>(std::max(info(from).bits, info(to).bits));
  if (narrow % 4 != 0 || wide % 4 != 0) {
    throw std::invalid_argument(
        fmt::format("--layout does not apply to {} -> {}: astype has no "
                    "lanes of 1 or 6 bits",
                    name(from), name(to)));
  }
  const unsigned ratio = wide / narrow;
  if (layout >= ratio) {
    throw std::invalid_argument(fmt::format("--layout is at most {} for {} -> {}, not {}",
                                            ratio - 1, name(from), name(to), layout));
  }
  const std::uint64_t together = narrow == 4 ? 2 : 1;
  return {ratio * together, layout * together, together};
}

}  // namespace

// The used rows of one file, one at a time.
class Answers::Cursor {
 public:
  Cursor(Source source, const FileSpec& spec, Lanes lanes)
      : source_(std::move(source)),
        spec_(spec),
        form_(form_of(source_->name(), spec.form)),
        reader_(open_rows(*source_, spec)),
        skipped_(spec.skipped),
        lanes_(lanes) {}

  bool advance() {
    while (step()) {
      if (seen_ <= skipped_) continue;
      const std::uint64_t lane = (seen_ - 1 - skipped_) % lanes_.period;
      if (lane >= lanes_.first && lane < lanes_.first + lanes_.length) return true;
    }
    if (seen_ == 0) throw error_at_end(kEmptyFile);
    if (seen_ <= skipped_) {
      throw error_at_end(fmt::format("--offset {} skips all of its {} elements", skipped_, seen_));
    }
    if ((seen_ - skipped_) % lanes_.period != 0) {
      throw error_at_end(
          fmt::format("the file is cut: --layout needs groups of {} elements", lanes_.period));
    }
    return false;
  }

  bool has_input() const { return !rows_.inputs.empty(); }
  std::uint64_t input() const {
    if (const auto value = unknown().value; value && spec_.content == Content::inputs)
      throw error("it has " + uncoded_text(*value, spec_.from));
    return code(rows_.inputs, spec_.from);
  }
  std::uint64_t result() const { return code(rows_.results, spec_.to); }
  std::optional<Flags> flags() const {
    return rows_.flags.empty() ? std::nullopt : std::optional(rows_.flags[index_]);
  }

  UnknownWords unknown() const {
    const auto found = rows_.unknown.find(index_);
    return found == rows_.unknown.end() ? UnknownWords{} : found->second;
  }

  void skip_rest() { reader_->skip_rest(); }

  // Only before the first row is used. Nothing for a pipe, which can be read only once.
  std::optional<std::uint64_t> count_rows() {
    if (!source_->can_seek()) return std::nullopt;
    if (const std::optional<Shape> sizes = shape())
      return std::accumulate(sizes->begin(), sizes->end(), std::uint64_t{1}, std::multiplies<>());
    std::uint64_t count = 0;
    for (Rows rows; reader_->read(rows, kRowsPerBlock);) count += rows.count;
    source_->seek(0);
    reader_ = open_rows(*source_, spec_);
    return count;
  }

  // An odd number of packed elements ends in a zero nibble.
  bool ends_with_filler() {
    if (!reader_->is_packed() || seen_ % 2 != 0 || rows_.column(spec_.content)[index_] != 0) {
      return false;
    }
    return !advance();
  }

  const std::string& name() const { return source_->name(); }
  std::optional<Shape> shape() const { return reader_->shape(); }

  std::string place() const {
    const std::string within = reader_->place(seen_ - 1);
    if (is_text(form_)) return fmt::format("{} of {}", within, name());
    return fmt::format("element {} ({}) of {}", seen_ - 1, within, name());
  }

  std::runtime_error error(const std::string& cause) const {
    return file_error(name(), reader_->place(seen_ - 1), cause);
  }
  std::runtime_error error_at_end(const std::string& cause) const {
    return file_error(name(), reader_->place(seen_), cause);
  }

 private:
  bool step() {
    constexpr std::size_t kBinaryRows = 4096;
    if (++index_ >= rows_.count) {
      index_ = 0;
      // A line is not parsed until it is needed: what follows --count may be anything.
      if (!reader_->read(rows_, is_text(form_) ? 1 : kBinaryRows)) return false;
    }
    ++seen_;
    return true;
  }

  std::uint64_t code(const Bytes& column, Format format) const {
    const std::uint64_t element = load_element(column.data(), element_size(format), index_);
    const std::optional<std::uint64_t> checked = checked_code(format, element);
    if (!checked) throw error(stray_bits_text(format, element));
    return *checked;
  }

  Source source_;
  FileSpec spec_;
  Form form_;
  std::unique_ptr<RowReader> reader_;
  std::uint64_t skipped_;
  Lanes lanes_;
  Rows rows_;
  std::size_t index_ = 0;
  std::uint64_t seen_ = 0;
};

Answers::Answers(Format from, Format to, Source inputs, Source results, const DumpLayout& dump)
    : from_(from), dump_(dump) {
  if (dump.layout && !inputs) {
    throw std::invalid_argument("--layout needs two files, INPUTS and RESULTS");
  }
  const Lanes lanes = dump.layout ? interleaved_lanes(from, to, *dump.layout) : Lanes{};
  const bool widens = info(from).bits < info(to).bits;
  if (inputs) {
    const FileSpec spec{from, to, Content::inputs, dump.packed, dump.form, 0, {}, dump.values};
    inputs_ = std::make_unique<Cursor>(std::move(inputs), spec, widens ? lanes : Lanes{});
  }
  FileSpec spec{from,        to,         inputs_ ? Content::results : Content::both,
                dump.packed, dump.form,  dump.offset,
                {},          dump.values};
  if (inputs_ && dump.offset == 0 && !dump.count && !dump.layout) {
    spec.length = [inputs = inputs_.get()] { return inputs->count_rows(); };
  }
  results_ = std::make_unique<Cursor>(std::move(results), spec, widens ? Lanes{} : lanes);
  if (spec.length) require_same_shapes();
}

Answers::~Answers() = default;

// A flat array pairs with any shape, but a transposed one would pair the wrong elements.
void Answers::require_same_shapes() const {
  Shape inputs = inputs_->shape().value_or(Shape{});
  Shape results = results_->shape().value_or(Shape{});
  std::erase(inputs, 1);
  std::erase(results, 1);
  if (inputs.size() < 2 || results.size() < 2 || inputs == results) return;
  const bool looks_packed =
      !dump_.packed && (2 * results.back() == inputs.back() || 2 * inputs.back() == results.back());
  throw results_->error_at_end(fmt::format(
      "the shape {} differs from {} in '{}'{}", shape_text(results), shape_text(inputs),
      inputs_->name(),
      looks_packed ? "; a file with two four-bit elements to a byte needs --packed" : ""));
}

void Answers::require_both_ended(bool has_input, bool has_result) {
  const Cursor& shorter = inputs_ && !has_input ? *inputs_ : *results_;
  const std::string ends = fmt::format("the file ends after {} of ", with_commas(taken_));
  if (dump_.count) {
    throw shorter.error_at_end(ends + with_commas(*dump_.count) + " elements");
  }
  if (has_input == has_result) return;
  Cursor& longer = has_input ? *inputs_ : *results_;
  if (longer.ends_with_filler()) return;
  throw shorter.error_at_end(
      fmt::format("the lengths differ: {}the elements in '{}'; for a padded or interleaved dump, "
                  "see --offset, --count and --layout",
                  ends, longer.name()));
}

std::optional<FileAnswer> Answers::next() {
  if (ended_) return std::nullopt;
  if (taken_ == dump_.count) {
    ended_ = true;
    if (inputs_) inputs_->skip_rest();
    results_->skip_rest();
    return std::nullopt;
  }
  const bool has_input = inputs_ && inputs_->advance();
  const bool has_result = results_->advance();
  if (!has_result || (inputs_ && !has_input)) {
    ended_ = true;
    require_both_ended(has_input, has_result);
    if (randoms_) randoms_->require_end();
    if (flags_) flags_->require_end();
    return std::nullopt;
  }
  ++taken_;
  const std::uint64_t input = (inputs_ ? inputs_ : results_)->input();
  if (results_->has_input() && results_->input() != input) {
    throw results_->error(fmt::format("the input is {}, but {} has {}",
                                      hex_code(from_, results_->input()), inputs_->place(),
                                      hex_code(from_, input)));
  }
  std::optional<Flags> flags = results_->flags();
  if (flags_ && flags)
    throw results_->error("it has flags of its own, so --flags cannot go with it");
  if (flags_) flags = flags_->next();
  return FileAnswer{{input, results_->result(), flags, randoms_ ? randoms_->next() : 0},
                    results_->unknown()};
}

std::string Answers::place() const { return results_->place(); }

}  // namespace castcheck
