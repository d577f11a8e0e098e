#include <fmt/format.h>

#include "harness/vectors/npy.h"
#include "harness/vectors/rows.h"
#include "model/text.h"

namespace castcheck {
namespace {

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
    if (offset_ == 0) refuse_other_forms({reinterpret_cast<const char*>(bytes.data()), got});
    offset_ += got;
    rows.count = packed_ ? 2 * got : got / size_;
    // Not before the whole elements are used: a caller may need no more than those.
    if (rows.count == 0 && offset_ % size_ != 0) {
      throw file_error(source_.name(), place(offset_ / size_),
                       fmt::format("{} bytes are not a whole number of {}-byte {} elements",
                                   with_commas(offset_), size_, name(spec_.format())));
    }
    if (packed_) unpack_nibbles(bytes, rows.count);
    return rows.count > 0;
  }

  std::string place(std::uint64_t row) const override {
    return offset_place(packed_ ? row / 2 : row * size_);
  }

  bool is_packed() const override { return packed_; }

 private:
  void refuse_other_forms(std::string_view start) const {
    if (start.starts_with(kNpyMagic)) {
      throw file_error(source_.name(), place(0),
                       "this is a NumPy file; name it .npy, or give --form npy");
    }
    // PyTorch's checkpoints are often named .bin.
    if (start.starts_with("PK\3\4") && start.substr(0, 512).find("/data.pkl") != start.npos)
      throw pickle_error(source_.name());
  }

  ByteSource& source_;
  FileSpec spec_;
  std::size_t size_;
  bool packed_;
  std::uint64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<RowReader> open_raw_rows(ByteSource& source, const FileSpec& spec) {
  return std::make_unique<RawRows>(source, spec);
}

}  // namespace castcheck
