#include "harness/os/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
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

void Descriptor::send(const void* data, std::size_t size) const {
  ::send(fd_, data, size, MSG_NOSIGNAL);
}

Pipe::Pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw os_error("cannot make a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

std::array<Descriptor, 2> socket_pair() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw os_error("cannot make a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<bool> wait_for_input(const std::vector<int>& descriptors, int milliseconds) {
  std::vector<pollfd> watched;
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  ::poll(watched.data(), watched.size(), milliseconds);
  std::vector<bool> readable;
  for (const pollfd& entry : watched) readable.push_back(entry.revents != 0);
  return readable;
}

void write_to_standard_error(std::string_view text) {
  struct sigaction ignore {};
  struct sigaction earlier {};
  ignore.sa_handler = SIG_IGN;
  ::sigaction(SIGPIPE, &ignore, &earlier);
  while (!text.empty()) {
    const ssize_t put = ::write(STDERR_FILENO, text.data(), text.size());
    if (put < 0 && errno != EINTR) break;
    if (put > 0) text.remove_prefix(put);
  }
  ::sigaction(SIGPIPE, &earlier, nullptr);
}

std::runtime_error os_error(const std::string& what) {
  return std::runtime_error(what + ": " + std::strerror(errno));
}

}  // namespace castcheck
