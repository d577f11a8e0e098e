#include "harness/vectors/npz.h"

#include "harness/vectors/array_header.h"

#if CASTCHECK_HAS_MINIZIP

#include <unzip.h>

#include <algorithm>

namespace castcheck {
namespace {

// A ByteSource as minizip reads files. An exception cannot pass through it, so it sees a failure.
struct ArchiveStream {
  ByteSource& source;
  std::uint64_t size = 0;
  std::uint64_t position = 0;

  static ArchiveStream& of(void* stream) { return *static_cast<ArchiveStream*>(stream); }

  static uLong read(void* /*opaque*/, void* stream, void* data, uLong wanted) try {
    ArchiveStream& self = of(stream);
    self.source.seek(self.position);
    const std::size_t got = self.source.read(data, wanted);
    self.position += got;
    return got;
  } catch (const std::runtime_error&) {
    return 0;
  }

  static long seek(void* /*opaque*/, void* stream, ZPOS64_T offset, int origin) {
    ArchiveStream& self = of(stream);
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += self.position;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += self.size;
    if (offset > self.size) return -1;
    self.position = offset;
    return 0;
  }

  unzFile open() {
    zlib_filefunc64_def functions{};
    functions.opaque = this;
    functions.zopen64_file = [](void* opaque, const void*, int) { return opaque; };
    functions.zread_file = read;
    functions.zseek64_file = seek;
    functions.ztell64_file = [](void*, void* stream) -> ZPOS64_T { return of(stream).position; };
    functions.zclose_file = functions.zerror_file = [](void*, void*) { return 0; };
    return unzOpen2_64("", &functions);
  }
};

class NpzMember : public ByteSource {
 public:
  NpzMember(ByteSource& archive, const std::optional<std::string>& array)
      : ByteSource(archive.name()), stream_{archive} {
    const std::optional<std::uint64_t> archive_size = archive.size();
    if (!archive_size) fail("a .npz file cannot be a pipe");
    stream_.size = *archive_size;
    zip_.reset(stream_.open());
    if (!zip_)
      fail(stream_.size == 0 ? "the file is empty" : "this is not a .npz file, or it is cut");

    std::vector<std::string> names;
    std::vector<std::size_t> places;
    std::size_t place = 0;
    int status = unzGoToFirstFile(zip_.get());
    for (; status == UNZ_OK; status = unzGoToNextFile(zip_.get()), ++place) {
      const std::string file = describe_current();
      if (file.ends_with("/data.pkl")) throw pickle_error(tensor_path(name()).file);
      if (!file.ends_with(".npy")) continue;
      names.push_back(file.substr(0, file.rfind('.')));
      places.push_back(place);
    }
    if (place > 0 && status != UNZ_END_OF_LIST_OF_FILE) fail(kDamagedList);
    place = places[choose_tensor(archive, array, names)];
    for (unzGoToFirstFile(zip_.get()); place > 0; --place) unzGoToNextFile(zip_.get());
    describe_current();
    start();
  }

  std::size_t read(void* data, std::size_t size) override {
    return copy_ ? copy_->read(data, size) : inflate(static_cast<char*>(data), size);
  }

  // A compressed stream goes only forward.
  void seek(std::uint64_t offset) override {
    if (!copy_) {
      start();
      copy_ = temporary_copy(*this);
    }
    copy_->seek(offset);
  }

  std::optional<std::uint64_t> size() const override { return entry_.uncompressed_size; }

 private:
  static constexpr const char* kDamagedList = "the archive's list of files is damaged";

  struct Closer {
    void operator()(void* zip) const { unzClose(zip); }
  };

  [[noreturn]] void fail(const std::string& cause) const { throw file_error(name(), "", cause); }

  // Returns the file's name.
  std::string describe_current() {
    std::array<char, 4096> file{};
    if (unzGetCurrentFileInfo64(zip_.get(), &entry_, file.data(), file.size() - 1, nullptr, 0,
                                nullptr, 0) != UNZ_OK)
      fail(kDamagedList);
    return file.data();
  }

  void start() {
    if ((entry_.flag & 1) != 0 ||
        (entry_.compression_method != 0 && entry_.compression_method != Z_DEFLATED))
      fail("the array is encrypted, or compressed in another way than NumPy's");
    unzCloseCurrentFile(zip_.get());
    if (unzOpenCurrentFile(zip_.get()) != UNZ_OK) fail("the array's entry is damaged");
    left_ = entry_.uncompressed_size;
  }

  std::size_t inflate(char* data, std::size_t size) {
    size = std::min(size, left_);
    for (std::size_t done = 0; done < size;) {
      constexpr std::size_t kMostAtOnce = 1 << 20;
      const int got =
          unzReadCurrentFile(zip_.get(), data + done, std::min(size - done, kMostAtOnce));
      if (got <= 0) fail("the array's data is damaged or cut");
      done += got;
    }
    left_ -= size;
    if (size > 0 && left_ == 0 && unzCloseCurrentFile(zip_.get()) != UNZ_OK)
      fail("the array's data is damaged: its checksum differs");
    return size;
  }

  ArchiveStream stream_;
  std::unique_ptr<void, Closer> zip_;
  unz_file_info64 entry_{};
  std::uint64_t left_ = 0;
  Source copy_;
};

}  // namespace

Source open_npz_member(ByteSource& archive, const std::optional<std::string>& array) {
  return std::make_unique<NpzMember>(archive, array);
}

}  // namespace castcheck

#else

castcheck::Source castcheck::open_npz_member(ByteSource& archive,
                                             const std::optional<std::string>& /*array*/) {
  throw file_error(archive.name(), "",
                   "this castcheck was built without minizip, which .npz needs");
}

#endif
