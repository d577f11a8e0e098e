#include "harness/os/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace castcheck {

Descriptor::~Descriptor() {
  if (is_open()) ::close(fd_);
}

std::ptrdiff_t Descriptor::read_fully(void* data, std::size_t size) const {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t got = ::read(fd_, static_cast<char*>(data) + done, size - done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return -1;
    if (got > 0) done += got;
  }
  return static_cast<std::ptrdiff_t>(done);
}

bool Descriptor::write_fully(const void* data, std::size_t size) const {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t put = ::write(fd_, static_cast<const char*>(data) + done, size - done);
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) done += put;
  }
  return true;
}

std::runtime_error os_error(const std::string& what) {
  return std::runtime_error(what + ": " + std::strerror(errno));
}

}  // namespace castcheck
