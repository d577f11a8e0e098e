#include "harness/os/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "harness/os/descriptor.h"
#include "model/text.h"

namespace castcheck {
namespace {

class FileSource : public ByteSource {
 public:
  FileSource(const std::string& name, int descriptor) : ByteSource(name), file_(descriptor) {
    if (!file_.is_open()) throw os_error("cannot read " + in_quotes(name));
    start_ = ::lseek(file_.get(), 0, SEEK_CUR);
  }

  std::size_t read(void* data, std::size_t size) override {
    const std::ptrdiff_t got = file_.read_fully(data, size);
    if (got < 0) throw os_error("cannot read " + in_quotes(name()));
    return static_cast<std::size_t>(got);
  }

  void seek(std::uint64_t offset) override {
    if (::lseek(file_.get(), static_cast<off_t>(start_ + offset), SEEK_SET) < 0) {
      throw os_error("cannot reach offset " + std::to_string(offset) + " of " + in_quotes(name()));
    }
  }

  bool can_seek() const override { return start_ >= 0; }

  std::optional<std::uint64_t> size() const override {
    struct stat status {};
    if (::fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return status.st_size - start_;
  }

 private:
  Descriptor file_;
  off_t start_ = 0;  // standard input may begin within a file
};

class MemorySource : public ByteSource {
 public:
  MemorySource(std::string name, std::string bytes)
      : ByteSource(std::move(name)), bytes_(std::move(bytes)) {}

  std::size_t read(void* data, std::size_t size) override {
    const std::size_t got = bytes_.copy(static_cast<char*>(data), size, position_);
    position_ += got;
    return got;
  }

  void seek(std::uint64_t offset) override { position_ = std::min(offset, bytes_.size()); }
  std::optional<std::uint64_t> size() const override { return bytes_.size(); }

 private:
  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace

Source file_source(const std::string& path, const std::string& name) {
  return std::make_unique<FileSource>(name.empty() ? path : name,
                                      ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

Source file_or_standard_input(const std::string& path) {
  if (path != kStandardStream) return file_source(path);
  return std::make_unique<FileSource>("standard input", ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
}

Source memory_source(std::string name, std::string bytes) {
  return std::make_unique<MemorySource>(std::move(name), std::move(bytes));
}

Source temporary_copy(ByteSource& source) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (!file) throw os_error("cannot make a temporary file");
  std::array<char, 65536> block;
  bool written = true;
  for (std::size_t got = 0; written && (got = source.read(block.data(), block.size())) > 0;)
    written = std::fwrite(block.data(), 1, got, file.get()) == got;
  if (!written || std::fflush(file.get()) != 0) throw os_error("cannot write a temporary file");
  const int descriptor = ::fcntl(::fileno(file.get()), F_DUPFD_CLOEXEC, 3);
  ::lseek(descriptor, 0, SEEK_SET);
  return std::make_unique<FileSource>(source.name(), descriptor);
}

std::runtime_error file_error(const std::string& file, const std::string& place,
                              const std::string& cause) {
  // Not shortened: the end of a path is what tells one file of a folder from another.
  return std::runtime_error("'" + file + "'" + (place.empty() ? "" : ", " + place) + ": " + cause);
}

}  // namespace castcheck
