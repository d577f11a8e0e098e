#include "harness/checks/files/block_runs.h"

#include <algorithm>
#include <bit>

#include "harness/os/descriptor.h"
#include "harness/text/values.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

std::size_t parts_of(std::size_t length, std::size_t part) { return (length - 1) / part + 1; }

template <class Code>
std::uint32_t largest_code_among(const std::uint8_t* inputs, std::size_t count,
                                 std::uint32_t bound) {
  constexpr std::uint32_t kMagnitude = static_cast<Code>(~Code{0}) >> 1;
  std::uint32_t largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    Code code = 0;
    std::memcpy(&code, inputs + i * sizeof code, sizeof code);
    const std::uint32_t magnitude = code & kMagnitude;
    largest = std::max(largest, magnitude < bound ? magnitude : 0);
  }
  return largest;
}

}  // namespace

BlockRuns::BlockRuns(const BlockFormat& format, TensorShape shape, Lengths lengths)
    : run_format_(format), shape_(shape), lengths_(lengths) {
  if (format.rows == 0) shape_ = {shape.count()};
  height_ = std::clamp<std::size_t>(format.rows, 1, shape_.rows);
  if (height_ == 1) shape_ = {shape_.columns, shape_.rows * shape_.matrices};
  width_ =
      format.columns == 0 ? shape_.columns : std::min<std::size_t>(format.columns, shape_.columns);
  splits_blocks_ = format.family == BlockFamily::scaled &&
                   (height_ == 1 ? width_ : height_ * shape_.columns) > lengths.most;
  if (height_ == 1 || splits_blocks_) run_format_.rows = 1;
}

void BlockRuns::for_each(const std::function<void(const BlockRun&)>& visit) const {
  const auto [columns, rows, matrices] = shape_;
  const std::size_t in_row = parts_of(columns, width_);
  const std::size_t in_matrix = parts_of(rows, height_) * in_row;
  if (const std::size_t step = lengths_.usual / (rows * columns); step > 0) {
    for (std::size_t matrix = 0; matrix < matrices; matrix += step)
      visit({{columns, rows, std::min(step, matrices - matrix)}, matrix * in_matrix});
    return;
  }
  const bool cuts_rows = splits_blocks_ || (height_ == 1 && columns > lengths_.usual);
  const std::size_t step =
      cuts_rows ? 1 : std::max<std::size_t>(lengths_.usual / (height_ * columns), 1) * height_;
  for (std::size_t matrix = 0; matrix < matrices; ++matrix) {
    for (std::size_t row = 0; row < rows; row += step) {
      const std::uint64_t first_scale = matrix * in_matrix + row / height_ * in_row;
      if (cuts_rows) {
        for_each_in_row(first_scale, row % height_, visit);
      } else {
        visit({{columns, std::min(step, rows - row)}, first_scale});
      }
    }
  }
}

void BlockRuns::for_each_in_row(std::uint64_t first_scale, std::uint64_t row,
                                const std::function<void(const BlockRun&)>& visit) const {
  const bool stays_in_block = splits_blocks_ && width_ > lengths_.usual;
  const std::size_t of_blocks = std::max<std::size_t>(lengths_.usual / width_, 1) * width_;
  for (std::size_t column = 0, length = 0; column < shape_.columns; column += length) {
    const std::size_t in_block = column % width_;
    length = std::min(stays_in_block ? std::min(lengths_.usual, width_ - in_block) : of_blocks,
                      shape_.columns - column);
    visit({{length}, first_scale + column / width_, row, in_block});
  }
}

BlockTable::BlockTable(std::size_t code_size)
    : code_size_(code_size), file_(std::tmpfile(), std::fclose) {
  if (!file_) throw os_error("cannot make a temporary file");
}

void BlockTable::seek(std::uint64_t index) {
  if (std::fseek(file_.get(), static_cast<long>(index * code_size_), SEEK_SET) != 0)
    throw os_error("cannot write a temporary file");
}

void BlockTable::read(std::uint64_t first, std::size_t count, Bytes& codes) {
  codes.assign(count * code_size_, 0);
  seek(first);
  if (std::fread(codes.data(), 1, codes.size(), file_.get()) < codes.size() &&
      std::ferror(file_.get()) != 0)
    throw os_error("cannot read a temporary file");
}

void BlockTable::write(std::uint64_t first, const Bytes& codes) {
  seek(first);
  if (std::fwrite(codes.data(), 1, codes.size(), file_.get()) != codes.size())
    throw os_error("cannot write a temporary file");
}

std::uint32_t largest_among(Format from, const std::uint8_t* inputs, std::size_t count,
                            std::uint32_t bound) {
  return from == Format::f32 ? largest_code_among<std::uint32_t>(inputs, count, bound)
                             : largest_code_among<std::uint16_t>(inputs, count, bound);
}

BlockTable largest_of_blocks(const BlockRuns& runs, CodeFile& inputs) {
  const std::size_t size = element_size(inputs.format());
  BlockTable table(size);
  if (has_given_scale(runs.format())) return table;
  Bytes codes;
  Bytes largest;
  runs.for_each([&](const BlockRun& run) {
    inputs.read(run.shape.count(), codes);
    const std::size_t blocks = runs.scale_count(run);
    table.read(run.first_scale, blocks, largest);
    for (std::size_t i = 0; i < blocks; ++i) {
      const BlockSpan span = block_span(runs.format(), run.shape, i);
      const std::uint64_t here =
          largest_among(inputs.format(), &codes[span.first * size], span.count());
      store_element(largest.data(), size, i, std::max(here, load_element(largest.data(), size, i)));
    }
    table.write(run.first_scale, largest);
  });
  inputs.rewind();
  return table;
}

std::vector<std::uint32_t> extremes_of_tensor(CodeFile& inputs) {
  const Format from = inputs.format();
  const auto infinity = static_cast<std::uint32_t>(reference::infinity_code(from, false));
  std::uint32_t largest_finite = 0;
  bool has_others = false;
  Bytes codes;
  for (std::uint64_t done = 0; done < inputs.count(); done += kRowsPerBlock) {
    const std::size_t count = std::min<std::uint64_t>(kRowsPerBlock, inputs.count() - done);
    inputs.read(count, codes);
    std::uint32_t largest = largest_among(from, codes.data(), count);
    if (largest >= infinity) {
      has_others = true;
      largest = largest_among(from, codes.data(), count, infinity);
    }
    largest_finite = std::max(largest_finite, largest);
  }
  inputs.rewind();
  return has_others ? std::vector{largest_finite, infinity} : std::vector{largest_finite};
}

void require_given_scale(const CodeFile& file, const BlockFormat& format, std::uint32_t scale) {
  if (scale == std::bit_cast<std::uint32_t>(format.scale)) return;
  throw file_error(file.name(), "",
                   "it has the scale " + value_text(Format::f32, scale) + ", but " + name(format) +
                       " gives another");
}

RunScales::RunScales(const BlockRuns& runs, CodeFile* file, bool are_dequantized)
    : runs_(runs),
      file_(file),
      must_be_given_(file != nullptr && are_dequantized && has_given_scale(runs.format())) {
  if (file == nullptr || !runs.splits_blocks()) return;
  table_.emplace(scale_size(runs.format()));
  for (std::uint64_t done = 0; done < file->count(); done += kRowsPerBlock) {
    file->read(std::min<std::uint64_t>(kRowsPerBlock, file->count() - done), scales_);
    table_->write(done, scales_);
  }
}

const Bytes& RunScales::of(const BlockRun& run) {
  const std::size_t count = runs_.scale_count(run);
  if (table_) {
    table_->read(run.first_scale, count, scales_);
  } else if (file_ != nullptr) {
    file_->read(count, scales_);
  } else {
    const std::uint64_t given = std::bit_cast<std::uint32_t>(runs_.format().scale);
    scales_ = to_bytes(Format::f32, std::vector(count, given));
  }
  for (std::size_t i = 0; must_be_given_ && i < count; ++i)
    require_given_scale(*file_, runs_.format(), load_element(scales_.data(), sizeof(float), i));
  return scales_;
}

}  // namespace castcheck
