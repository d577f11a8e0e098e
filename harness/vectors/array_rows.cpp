#include <fmt/format.h>

#include <algorithm>

#include "harness/targets/process/values.h"
#include "harness/vectors/npy.h"
#include "harness/vectors/npz.h"
#include "harness/vectors/rows.h"
#include "harness/vectors/safetensors.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

// The elements as they are stored, little-endian and in C order.
class StoredElements {
 public:
  StoredElements(ByteSource& source, const ArrayHeader& header)
      : source_(source), header_(header), size_(header.element_size) {
    std::copy_if(header_.shape.begin(), header_.shape.end(), std::back_inserter(axes_),
                 [](std::uint64_t size) { return size != 1; });
    transposed_ = header_.fortran_order && axes_.size() > 1 && header_.count > 0;
    if (!transposed_) return;
    // Before a header's claim can size a buffer.
    source_.seek(end_offset() - 1);
    if (!has_another_byte()) throw cut(end_offset() - 1);
  }

  // Returns how many there are, which is 0 at the end.
  std::size_t read(Bytes& bytes, std::size_t most) {
    std::size_t count = std::min(most, header_.count - done_);
    if (count == 0) {
      require_end();
      return 0;
    }
    if (transposed_ && done_ == slab_end_) load_slab();
    if (transposed_) count = std::min(count, slab_end_ - done_);
    bytes.resize(count * size_);
    if (transposed_) {
      std::memcpy(bytes.data(), &slab_[slab_.size() - (slab_end_ - done_) * size_], bytes.size());
    } else if (const std::size_t got = source_.read(bytes.data(), bytes.size());
               got < bytes.size()) {
      throw cut(offset_of(done_) + got);
    }
    for (std::size_t i = 0; header_.big_endian && i < count; ++i)
      std::reverse(bytes.data() + i * size_, bytes.data() + (i + 1) * size_);
    done_ += count;
    return count;
  }

  std::string place(std::uint64_t index) const {
    return place_of(index < header_.count ? offset_of(index) : end_offset());
  }

 private:
  std::string place_of(std::uint64_t offset) const { return offset_place(offset - header_.origin); }

  std::uint64_t end_offset() const { return header_.data_offset + header_.count * size_; }

  std::uint64_t offset_of(std::uint64_t row) const {
    if (!transposed_) return header_.data_offset + row * size_;
    std::uint64_t index = 0;
    for (std::size_t axis = axes_.size(); axis-- > 0; row /= axes_[axis]) {
      index = index * axes_[axis] + row % axes_[axis];
    }
    return header_.data_offset + index * size_;
  }

  std::runtime_error cut(std::uint64_t offset) const {
    return file_error(source_.name(), place_of(offset),
                      fmt::format("the file is cut: the shape {} needs {} bytes",
                                  shape_text(header_.shape), with_commas(end_offset())));
  }

  bool has_another_byte() {
    char byte = 0;
    return source_.read(&byte, 1) == 1;
  }

  void require_end() {
    if (header_.is_followed) return;
    if (transposed_) source_.seek(end_offset());
    if (!has_another_byte()) return;
    throw file_error(source_.name(), place_of(end_offset()),
                     "there are more bytes than fit the shape " + shape_text(header_.shape));
  }

  // Elements a whole row apart in C order are adjacent in the file, so each column is one read.
  void load_slab() {
    constexpr std::uint64_t kSlabBytes = 16 << 20;
    const std::uint64_t count = std::min(kSlabBytes / size_, header_.count - done_);
    const std::uint64_t row_length = header_.count / axes_[0];
    slab_.resize(count * size_);
    for (std::uint64_t column = 0; column < std::min(row_length, count); ++column) {
      const std::uint64_t run = (count - column + row_length - 1) / row_length;
      const std::uint8_t* const bytes = fetch(offset_of(done_ + column), run * size_);
      for (std::uint64_t i = 0; i < run; ++i) {
        copy_element(&slab_[(column + i * row_length) * size_], bytes + i * size_, size_);
      }
    }
    slab_end_ = done_ + count;
  }

  // Reads ahead, so that short columns do not cost a system call each.
  const std::uint8_t* fetch(std::uint64_t offset, std::size_t size) {
    constexpr std::size_t kReadAhead = 4096;
    if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
      window_.resize(std::max(size, kReadAhead));
      source_.seek(window_offset_ = offset);
      window_.resize(source_.read(window_.data(), window_.size()));
      if (window_.size() < size) throw cut(offset + window_.size());
    }
    return &window_[offset - window_offset_];
  }

  ByteSource& source_;
  const ArrayHeader& header_;
  std::size_t size_;
  Shape axes_;  // without those of size 1, which do not affect the order
  bool transposed_ = false;
  std::uint64_t done_ = 0;
  Bytes slab_;  // of a transposed file: the elements before slab_end_, in C order
  std::uint64_t slab_end_ = 0;
  Bytes window_;
  std::uint64_t window_offset_ = 0;
};

class ArrayRows : public RowReader {
 public:
  // `member` is the source, where that is a part of an archive.
  ArrayRows(ByteSource& source, const FileSpec& spec, ArrayHeader header, Source member = {})
      : member_(std::move(member)),
        spec_(spec),
        header_(std::move(header)),
        elements_(source, header_) {
    if (header_.values) coder_.emplace(*header_.values, spec.format());
  }

  bool read(Rows& rows, std::size_t most) override {
    Bytes& column = rows.column(spec_.content);
    rows.count = elements_.read(coder_ ? values_ : column, is_packed() ? most / 2 : most);
    if (is_packed()) unpack_nibbles(column, rows.count *= 2);
    if (coder_) code_values(rows);
    return rows.count > 0;
  }

  // An archive's checksum is of all of the array.
  void skip_rest() override {
    while (member_ && elements_.read(values_, kRowsPerBlock) > 0) {
    }
  }

  std::string place(std::uint64_t row) const override {
    return elements_.place(is_packed() ? row / 2 : row);
  }

  std::optional<Shape> shape() const override {
    Shape shape = header_.shape;
    if (header_.packing != ArrayPacking::pairs) return shape;
    if (shape.empty()) shape = {1};
    shape.back() *= 2;
    return shape;
  }

  bool is_packed() const override { return header_.packing != ArrayPacking::none; }

 private:
  void code_values(Rows& rows) {
    const std::size_t size = element_size(spec_.format());
    Bytes& column = rows.column(spec_.content);
    column.resize(rows.count * size);
    rows.unknown.clear();
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::uint64_t value = load_element(values_.data(), header_.element_size, i);
      const std::optional<std::uint64_t> code = coder_->code_of(value);
      store_element(column.data(), size, i, code.value_or(0));
      if (!code) rows.unknown[i].value = {i, *header_.values, value};
    }
  }

  Source member_;
  FileSpec spec_;
  ArrayHeader header_;
  StoredElements elements_;
  std::optional<protocol::ExactCoder> coder_;
  Bytes values_;
};

// --packed says nothing of a .npy that has one code to a byte: scripts give it for their .bin
// files. Such a file is told by its length where that can be, and otherwise by its bytes.
bool has_one_code_to_a_byte(ByteSource& source, const FileSpec& spec, const ArrayHeader& header) {
  if (const auto length = spec.length ? spec.length() : std::nullopt) {
    if (*length > 1 && (*length + 1) / 2 == header.count) return false;
  }
  if (!source.can_seek()) return true;
  const auto is_code = [&](std::uint8_t byte) { return checked_code(spec.format(), byte); };
  Bytes block(kRowsPerBlock);
  bool all = true;
  for (std::size_t got = 0; all && (got = source.read(block.data(), block.size())) > 0;)
    all = std::all_of(block.data(), block.data() + got, is_code);
  source.seek(header.data_offset);
  return all;
}

std::unique_ptr<RowReader> open_member_rows(ByteSource& archive, const FileSpec& spec) {
  Source member = open_npz_member(archive, tensor_path(archive.name()).tensor);
  ByteSource& source = *member;
  ArrayHeader header = read_npy_header(source, spec);
  const std::uint64_t needed = header.data_offset + header.count * header.element_size;
  if (needed != source.size()) {
    throw file_error(source.name(), "",
                     fmt::format("the shape {} needs {} bytes, and the archive has {} for it",
                                 shape_text(header.shape), with_commas(needed),
                                 with_commas(source.size().value_or(0))));
  }
  return std::make_unique<ArrayRows>(source, spec, std::move(header), std::move(member));
}

}  // namespace

std::unique_ptr<RowReader> open_array_rows(ByteSource& source, Form form, const FileSpec& spec) {
  if (form == Form::npz) return open_member_rows(source, spec);
  ArrayHeader header =
      form == Form::safetensors
          ? read_safetensors_header(source, tensor_path(source.name()).tensor, spec)
          : read_npy_header(source, spec);
  if (form == Form::in_caller) header.origin = header.data_offset;
  if (form == Form::npy && header.packing == ArrayPacking::pairs && !spec.packs(form) &&
      has_one_code_to_a_byte(source, spec, header))
    header.packing = ArrayPacking::none;
  return std::make_unique<ArrayRows>(source, spec, std::move(header));
}

}  // namespace castcheck
