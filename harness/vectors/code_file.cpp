#include "harness/vectors/code_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/targets/engine.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {

std::uint64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies<>());
}

CodeFile::CodeFile(const std::string& path, FileSpec spec, bool is_read_once,
                   std::optional<std::uint64_t> declared)
    : spec_(std::move(spec)), source_(vector_source(path)), form_(form_of(name(), spec_.form)) {
  const bool streams = is_read_once && (form_ == Form::npy || (declared && form_ == Form::bin));
  if (!source_->can_seek() && !streams) source_ = temporary_copy(*source_);
  reader_ = open_rows(*source_, spec_);
  shape_ = reader_->shape();
  const std::optional<std::uint64_t> bytes = source_->size();
  const std::size_t size = element_size(format());
  if (shape_) {
    count_ = element_count(*shape_);
  } else if (form_ == Form::bin && !bytes && declared) {
    count_ = *declared;
  } else if (form_ == Form::bin && bytes && *bytes % size == 0) {
    count_ = is_packed() ? 2 * *bytes : *bytes / size;
    refill();  // a file of another form must not be blamed for its length
  } else {
    count_ = count_by_reading();
  }
  if (count_ == 0) throw file_error(name(), "", kEmptyFile);
}

std::uint64_t CodeFile::count_by_reading() {
  if (form_ == Form::bin && !source_->size() && refill())
    throw file_error(name(), "", "a device has no length; read it through a pipe");
  while (refill()) {
  }
  const std::uint64_t count = before_rows_;
  rewind();
  return count;
}

bool CodeFile::has_count(std::uint64_t wanted) const {
  return count_ == wanted || (is_packed() && wanted % 2 == 1 && count_ == wanted + 1);
}

void CodeFile::rewind() {
  source_->seek(0);
  reader_ = open_rows(*source_, spec_);
  rows_.clear();
  before_rows_ = taken_ = 0;
}

bool CodeFile::refill() {
  before_rows_ += std::exchange(rows_.count, 0);
  taken_ = 0;
  // A text file can name only the place of its last row.
  if (!reader_->read(rows_, is_text(form_) ? 1 : kRowsPerBlock)) return false;
  require_codes();
  return true;
}

void CodeFile::require_codes() {
  const auto error = [&](std::size_t row, const std::string& cause) {
    return file_error(name(), reader_->place(before_rows_ + row), cause);
  };
  if (!rows_.unknown.empty()) {
    const auto& [row, unknown] = *rows_.unknown.begin();
    throw error(row, unknown.value ? "it has " + uncoded_text(*unknown.value, format())
                                   : in_quotes(unknown.result) + " has an unknown digit (x or z)");
  }
  if (fills_its_element(format()) || is_packed()) return;
  Bytes& codes = rows_.column(spec_.content);
  const std::size_t row = find_stray_bits(format(), codes.data(), rows_.count);
  if (row < rows_.count) throw error(row, stray_bits_text(format(), codes[row]));
  const auto mask = static_cast<std::uint8_t>(code_mask(format()));
  for (std::uint8_t& code : codes) code &= mask;
}

void CodeFile::read(std::size_t count, Bytes& codes) {
  const std::size_t size = element_size(format());
  codes.resize(count * size);
  for (std::size_t done = 0; done < count;) {
    if (taken_ == rows_.count && !refill()) {
      throw file_error(name(), reader_->place(before_rows_),
                       fmt::format("the file ends after {} of {}", with_commas(before_rows_),
                                   counted(count_, "element")));
    }
    const std::size_t now = std::min(count - done, rows_.count - taken_);
    std::copy_n(&rows_.column(spec_.content)[taken_ * size], now * size, &codes[done * size]);
    taken_ += now;
    done += now;
  }
}

void CodeFile::require_end() {
  if (is_packed() && taken_ % 2 == 1 && rows_.column(spec_.content)[taken_] == 0) ++taken_;
  const std::uint64_t used = before_rows_ + taken_;
  if (taken_ == rows_.count && !refill()) return;
  throw file_error(name(), reader_->place(used),
                   "the file goes on after " + counted(used, "element"));
}

}  // namespace castcheck
