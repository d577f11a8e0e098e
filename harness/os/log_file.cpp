#include "harness/os/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "model/text.h"

namespace castcheck {

// The lock belongs to the open file, so it survives reading the file by name. Workers share it, and
// die with the parent; a short wait covers those of a run that was just killed.
LogFile::LogFile(std::string path)
    : path_(std::move(path)),
      file_(::open(path_.c_str(), O_CREAT | O_WRONLY | O_APPEND | O_CLOEXEC, 0666)) {
  constexpr int kTries = 20;
  require(file_.is_open());
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  for (int tries = 1; ::fcntl(file_.get(), F_OFD_SETLK, &whole_file) != 0; ++tries) {
    if (errno != EAGAIN && errno != EACCES) return;  // Some cluster file systems have no locks.
    if (tries == kTries) throw std::runtime_error("another run is writing " + in_quotes(path_));
    ::usleep(100000);
  }
}

void LogFile::require(bool written) const {
  if (!written) throw os_error("cannot write " + in_quotes(path_));
}

void LogFile::append(std::string_view text) {
  require(file_.write_fully(text.data(), text.size()));
  // A killed process loses nothing that was written; this bounds what a power cut loses.
  if (since_sync_.seconds() < 10) return;
  require(::fdatasync(file_.get()) == 0 || errno == EINVAL);
  since_sync_ = {};
}

void LogFile::cut_to(std::size_t size) {
  require(::ftruncate(file_.get(), static_cast<off_t>(size)) == 0);
}

}  // namespace castcheck
