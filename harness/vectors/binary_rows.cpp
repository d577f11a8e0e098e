#include "harness/vectors/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/vectors/npy.h"
#include "model/text.h"

namespace castcheck {
namespace {

std::string offset_place(std::uint64_t offset) { return fmt::format("offset {}", offset); }

class RawRows : public RowReader {
 public:
  RawRows(ByteSource& source, const FileSpec& spec)
      : source_(source),
        spec_(spec),
        size_(element_size(spec.format())),
        packed_(spec.packs(Form::bin)) {}

  bool read(Rows& rows, std::size_t most) override {
    Bytes& bytes = rows.column(spec_.content);
    bytes.resize(most * size_);
    const std::size_t got = source_.read(bytes.data(), packed_ ? most / 2 : bytes.size());
    if (offset_ == 0 && got >= kNpyMagic.size() &&
        std::memcmp(bytes.data(), kNpyMagic.data(), kNpyMagic.size()) == 0) {
      throw file_error(source_.name(), place(0),
                       "this is a NumPy file; name it .npy, or give --form npy");
    }
    offset_ += got;
    rows.count = packed_ ? 2 * got : got / size_;
    // Not before the whole elements are used: a caller may need no more than those.
    if (rows.count == 0 && offset_ % size_ != 0) {
      throw file_error(source_.name(), place(offset_ / size_),
                       fmt::format("{} bytes are not a whole number of {}-byte {} elements",
                                   with_commas(offset_), size_, name(spec_.format())));
    }
    if (packed_) {
      for (std::size_t i = rows.count; i-- > 0;) bytes[i] = (bytes[i / 2] >> (i % 2 * 4)) & 0xF;
    }
    return rows.count > 0;
  }

  std::string place(std::uint64_t row) const override {
    return offset_place(packed_ ? row / 2 : row * size_);
  }

 private:
  ByteSource& source_;
  FileSpec spec_;
  std::size_t size_;
  bool packed_;
  std::uint64_t offset_ = 0;
};

class NpyRows : public RowReader {
 public:
  NpyRows(ByteSource& source, const FileSpec& spec)
      : source_(source),
        content_(spec.content),
        size_(element_size(spec.format())),
        header_(read_npy_header(source, spec.format())) {
    std::copy_if(header_.shape.begin(), header_.shape.end(), std::back_inserter(axes_),
                 [](std::uint64_t size) { return size != 1; });
    transposed_ = header_.fortran_order && axes_.size() > 1 && header_.count > 0;
    if (!transposed_) return;
    // Before a header's claim can size a buffer.
    source_.seek(end_offset() - 1);
    if (!has_another_byte()) throw cut(end_offset() - 1);
  }

  bool read(Rows& rows, std::size_t most) override {
    rows.count = std::min(most, header_.count - done_);
    if (rows.count == 0) {
      require_end();
      return false;
    }
    if (transposed_ && done_ == slab_end_) load_slab();
    if (transposed_) rows.count = std::min(rows.count, slab_end_ - done_);
    Bytes& bytes = rows.column(content_);
    bytes.resize(rows.count * size_);
    if (transposed_) {
      std::memcpy(bytes.data(), &slab_[slab_.size() - (slab_end_ - done_) * size_], bytes.size());
    } else if (const std::size_t got = source_.read(bytes.data(), bytes.size());
               got < bytes.size()) {
      throw cut(offset_of(done_) + got);
    }
    if (header_.big_endian) {
      for (std::size_t i = 0; i < rows.count; ++i) {
        std::reverse(bytes.data() + i * size_, bytes.data() + (i + 1) * size_);
      }
    }
    done_ += rows.count;
    return true;
  }

  std::string place(std::uint64_t row) const override {
    return offset_place(row < header_.count ? offset_of(row) : end_offset());
  }

  std::optional<Shape> shape() const override { return header_.shape; }

 private:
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
    return file_error(source_.name(), offset_place(offset),
                      fmt::format("the file is cut: the shape {} needs {} bytes",
                                  shape_text(header_.shape), with_commas(end_offset())));
  }

  bool has_another_byte() {
    char byte = 0;
    return source_.read(&byte, 1) == 1;
  }

  void require_end() {
    if (transposed_) source_.seek(end_offset());
    if (!has_another_byte()) return;
    throw file_error(source_.name(), offset_place(end_offset()),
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
  Content content_;
  std::size_t size_;
  NpyHeader header_;
  Shape axes_;  // without those of size 1, which do not affect the order
  bool transposed_ = false;
  std::uint64_t done_ = 0;
  Bytes slab_;  // of a transposed file: the elements before slab_end_, in C order
  std::uint64_t slab_end_ = 0;
  Bytes window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace

std::unique_ptr<RowReader> open_raw_rows(ByteSource& source, const FileSpec& spec) {
  return std::make_unique<RawRows>(source, spec);
}

std::unique_ptr<RowReader> open_npy_rows(ByteSource& source, const FileSpec& spec) {
  return std::make_unique<NpyRows>(source, spec);
}

}  // namespace castcheck
