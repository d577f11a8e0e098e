#include "harness/os/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <set>

#include "harness/os/source.h"
#include "model/text.h"

namespace castcheck {
namespace {

OutputBatch* open_batch = nullptr;

// Some file systems have no way to sync.
bool is_synced(int result) { return result == 0 || errno == EINVAL || errno == ENOSYS; }

// Each file that waits in a batch holds a descriptor.
std::size_t most_waiting_files() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::min<rlim_t>(descriptors.rlim_cur / 2, 2000);
}

std::string folder_of_file(const std::string& path) {
  return std::filesystem::absolute(path).parent_path();
}

std::runtime_error over_the_limit(const std::string& path, std::size_t limit) {
  return std::runtime_error(in_quotes(path) + " is over the limit of " + with_commas(limit) +
                            " bytes");
}

}  // namespace

std::string extension_of(const std::string& path) {
  return lowercase(std::filesystem::path(path).extension().string());
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    // A link is followed, not replaced.
    if (fs::exists(status) && fs::is_symlink(path_, ignored)) path_ = fs::canonical(path_);
    temporary_ = path_ + ".partial-" + std::to_string(::getpid());
    const std::string folder = folder_of_file(path_);
    if (::access("/proc/self/fd", F_OK) == 0) {
      file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    }
    unnamed_ = file_.is_open();
    if (!unnamed_) {
      file_ =
          Descriptor(::open(temporary_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
    }
  }
  if (!file_.is_open()) throw os_error("cannot write " + in_quotes(path_));
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_(std::exchange(other.temporary_, {})),
      unnamed_(other.unnamed_),
      file_(std::move(other.file_)) {}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(const void* data, std::size_t size) {
  if (!file_.write_fully(data, size)) throw os_error("cannot write " + in_quotes(path_));
}

void OutputFile::rewrite_start(std::string_view text) {
  if (::pwrite(file_.get(), text.data(), text.size(), 0) != std::ssize(text)) {
    throw os_error("cannot write the header of " + in_quotes(path_));
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (open_batch != nullptr) return open_batch->add(std::move(*this));
  if (!is_synced(::fsync(file_.get()))) throw os_error("cannot write " + in_quotes(path_));
  take_name();
  sync_folder(folder_of_file(path_));
}

void OutputFile::take_name() {
  const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
  if (unnamed_) ::unlink(temporary_.c_str());
  const bool named = !unnamed_ || ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(),
                                           AT_SYMLINK_FOLLOW) == 0;
  // Closing a copy is where a network file system reports a failed write.
  if (!named || ::close(::dup(file_.get())) != 0 ||
      std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    throw os_error("cannot write " + in_quotes(path_));
  }
  temporary_.clear();
}

OutputBatch::OutputBatch() : outer_(std::exchange(open_batch, this)) {}

OutputBatch::~OutputBatch() { open_batch = outer_; }

void OutputBatch::add(OutputFile file) {
  waiting_.push_back(std::move(file));
  if (waiting_.size() >= most_waiting_files()) commit();
}

void OutputBatch::commit() {
  // Syncing a whole file system also waits for other programs' data, so a few files go singly.
  constexpr std::size_t kFewFiles = 32;
  std::vector<OutputFile> files = std::exchange(waiting_, {});
  std::set<dev_t> synced;
  std::set<std::string> folders;
  for (const OutputFile& file : files) {
    const int descriptor = file.file_.get();
    struct stat status {};
    const bool singly = files.size() <= kFewFiles || ::fstat(descriptor, &status) != 0;
    if (singly ? !is_synced(::fsync(descriptor))
               : synced.insert(status.st_dev).second && !is_synced(::syncfs(descriptor))) {
      throw os_error("cannot write " + in_quotes(file.path_));
    }
    folders.insert(folder_of_file(file.path_));
  }
  for (OutputFile& file : files) file.take_name();
  for (const std::string& folder : folders) sync_folder(folder);
}

void sync_folder(const std::string& path) {
  ::fsync(Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get());
}

void refuse_larger_file(const std::string& path, std::size_t limit) {
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  if (!unknown && size > limit) throw over_the_limit(path, limit);
}

std::string read_file(const std::string& path, std::size_t limit) {
  refuse_larger_file(path, limit);
  const Source file = file_source(path);
  std::string content;
  std::array<char, 65536> block{};
  while (const std::size_t got = file->read(block.data(), block.size())) {
    content.append(block.data(), got);
    if (content.size() > limit) throw over_the_limit(path, limit);
  }
  return content;
}

std::string read_file_end(const std::string& path, std::size_t bytes) {
  const Source file = file_source(path);
  file->seek(std::max<std::uintmax_t>(std::filesystem::file_size(path), bytes) - bytes);
  std::string end(bytes, '\0');
  end.resize(file->read(end.data(), bytes));
  return end;
}

void write_file(const std::string& path, std::string_view content) {
  OutputFile file(path);
  file.write(content);
  file.commit();
}

bool create_folder(const std::string& path) {
  std::error_code error;
  const bool created = std::filesystem::create_directories(path, error);
  if (error) {
    throw std::runtime_error("cannot create the folder " + in_quotes(path) + ": " +
                             error.message());
  }
  return created;
}

void prepare_folder(const std::string& path, std::size_t bytes) {
  create_folder(path);
  OutputFile trial(path + "/report.json");
  trial.write(std::string(bytes, ' '));
}

TemporaryFolder::TemporaryFolder(const std::string& stem)
    : path(std::filesystem::temp_directory_path() / (stem + "-XXXXXX")) {
  if (::mkdtemp(path.data()) == nullptr) throw os_error("cannot create " + path);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace castcheck
