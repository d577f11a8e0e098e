#include "harness/os/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/os/file.h"
#include "model/text.h"

namespace castcheck {
namespace {

// A run of the first release locks nothing but its journal.
bool journal_is_locked(const std::string& folder) {
  const std::string path = folder + "/journal.jsonl";
  const Descriptor journal(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct flock holder {};
  holder.l_type = F_RDLCK;
  return ::fcntl(journal.get(), F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

bool still_has_name(const Descriptor& file, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return ::fstat(file.get(), &held) == 0 && ::stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

// Workers share the lock, and die with the parent; a short wait covers those of a run that was just
// killed. castcheck-slurm tests the same file with flock(1).
FolderLock::FolderLock(std::string folder)
    : folder_(std::move(folder)), path_(folder_ + "/.castcheck-lock") {
  constexpr int kTries = 20;
  for (int tries = 1; !try_to_take(); ++tries) {
    if (tries == kTries) throw std::runtime_error("another run is writing " + in_quotes(folder_));
    ::usleep(100000);
  }
}

FolderLock::~FolderLock() {
  if (still_has_name(file_, path_)) ::unlink(path_.c_str());
  file_ = Descriptor();  // NFS keeps an open file in its folder
  if (created_folder_) ::rmdir(folder_.c_str());
}

bool FolderLock::try_to_take() {
  created_folder_ = create_folder(folder_) || created_folder_;
  if (journal_is_locked(folder_)) return false;
  constexpr int kFlags = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  Descriptor file(::open(path_.c_str(), O_CREAT | O_RDWR | kFlags, 0666));
  if (!file.is_open() && errno == ENOENT && ::access(folder_.c_str(), F_OK) != 0) return false;
  if (!file.is_open()) file = Descriptor(::open(path_.c_str(), O_RDONLY | kFlags));  // not ours
  // Nobody holds a folder that is full or read-only, and the first write will name the cause.
  if (!file.is_open()) return true;
  // Any other error is from a cluster file system that has no locks.
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  if (!still_has_name(file, path_)) return false;  // Its holder has just removed it.
  file_ = std::move(file);
  return true;
}

}  // namespace castcheck
