#include "harness/vectors/npz.h"

#include "harness/vectors/array_header.h"
#include "harness/vectors/zip_directory.h"

#if CASTCHECK_HAS_ZLIB

#include <zlib.h>

#include <algorithm>

namespace castcheck {
namespace {

class NpzMember : public ByteSource {
 public:
  NpzMember(ByteSource& archive, ZipEntry entry)
      : ByteSource(archive.name()), archive_(archive), entry_(std::move(entry)) {
    if (entry_.encrypted || (entry_.method != 0 && entry_.method != Z_DEFLATED))
      fail("the array is encrypted, or compressed in another way than NumPy's");
    seek_zip_data(archive_, entry_);
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~NpzMember() override { inflateEnd(&stream_); }
  NpzMember(const NpzMember&) = delete;
  NpzMember& operator=(const NpzMember&) = delete;

  std::size_t read(void* data, std::size_t size) override {
    if (copy_) return copy_->read(data, size);
    size = std::min(size, entry_.size - given_);
    if (size == 0) return 0;
    auto* const bytes = static_cast<Bytef*>(data);
    if ((entry_.method == 0 ? read_stored(bytes, size) : read_deflated(bytes, size)) < size)
      fail("the array's data is damaged or cut");
    checksum_ = crc32_z(checksum_, bytes, size);
    given_ += size;
    if (given_ == entry_.size && checksum_ != entry_.checksum)
      fail("the array's data is damaged: its checksum differs");
    return size;
  }

  // A compressed stream and a checksum go only forward.
  void seek(std::uint64_t offset) override {
    if (!copy_) {
      NpzMember from_the_start(archive_, entry_);
      copy_ = temporary_copy(from_the_start);
    }
    copy_->seek(offset);
  }

  std::optional<std::uint64_t> size() const override { return entry_.size; }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw file_error(name(), "", cause); }

  std::size_t read_stored(Bytef* data, std::size_t size) {
    const std::size_t got = archive_.read(data, std::min(size, entry_.stored_size - taken_));
    taken_ += got;
    return got;
  }

  std::size_t read_deflated(Bytef* data, std::size_t size) {
    stream_.next_out = data;
    stream_.avail_out = static_cast<uInt>(size);
    for (int status = Z_OK; status == Z_OK && stream_.avail_out > 0;) {
      if (stream_.avail_in == 0) {
        stream_.next_in = block_.data();
        stream_.avail_in = static_cast<uInt>(read_stored(block_.data(), block_.size()));
      }
      status = inflate(&stream_, Z_NO_FLUSH);
    }
    return stream_.next_out - data;
  }

  ByteSource& archive_;
  ZipEntry entry_;
  z_stream stream_{};
  Bytes block_ = Bytes(1 << 16);
  std::uint64_t taken_ = 0;  // of the stored bytes
  std::uint64_t given_ = 0;
  uLong checksum_ = 0;
  Source copy_;
};

}  // namespace

Source open_npz_member(ByteSource& archive, const std::optional<std::string>& array) {
  std::vector<ZipEntry> entries = read_zip_directory(archive);
  for (const ZipEntry& entry : entries) {
    if (entry.name.ends_with("/data.pkl")) throw pickle_error(tensor_path(archive.name()).file);
  }
  std::erase_if(entries, [](const ZipEntry& entry) { return !entry.name.ends_with(".npy"); });
  std::vector<std::string> names;
  for (const ZipEntry& entry : entries)
    names.push_back(entry.name.substr(0, entry.name.rfind('.')));
  return std::make_unique<NpzMember>(archive, entries[choose_tensor(archive, array, names)]);
}

}  // namespace castcheck

#else

castcheck::Source castcheck::open_npz_member(ByteSource& archive,
                                             const std::optional<std::string>& /*array*/) {
  throw file_error(archive.name(), "", "this castcheck was built without zlib, which .npz needs");
}

#endif
