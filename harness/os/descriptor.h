// An owned file descriptor, with reads and writes that finish.
#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace castcheck {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  bool is_open() const { return fd_ >= 0; }

  // Fewer than `size` bytes only at the end of the input; -1 on an error, with errno set.
  std::ptrdiff_t read_fully(void* data, std::size_t size) const;
  // False on an error, with errno set.
  bool write_fully(const void* data, std::size_t size) const;
  // A few bytes into a socket. If its other end has closed, they are lost, with no SIGPIPE.
  void send(const void* data, std::size_t size) const;

 private:
  int fd_ = -1;
};

// A program that we start inherits neither end.
struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

// The same, but both ends read and write.
std::array<Descriptor, 2> socket_pair();

// Which of them can be read, or have ended. Waits this long for the first, or for a signal.
std::vector<bool> wait_for_input(const std::vector<int>& descriptors, int milliseconds);

// What standard error does not take is lost, with no SIGPIPE.
void write_to_standard_error(std::string_view text);

// "<what>: <errno in words>"
std::runtime_error os_error(const std::string& what);

}  // namespace castcheck
