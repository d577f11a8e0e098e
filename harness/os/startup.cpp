#include "harness/os/startup.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "harness/os/descriptor.h"

namespace castcheck {
namespace {

std::FILE* plain_stderr = nullptr;

// Or else the next file that we open would take its number, and receive what is printed.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) != stream) {
      throw os_error("cannot open /dev/null in place of a closed standard stream");
    }
  }
}

// fmt::print throws when a write fails, and a lost warning must not end a campaign.
void make_stderr_infallible() {
  cookie_io_functions_t functions{};
  functions.write = [](void* /*cookie*/, const char* data, std::size_t size) {
    write_to_standard_error({data, size});
    return static_cast<ssize_t>(size);
  };
  std::FILE* const stream = ::fopencookie(nullptr, "w", functions);
  if (stream == nullptr) throw os_error("cannot open standard error");
  std::setvbuf(stream, nullptr, _IONBF, 0);
  plain_stderr = std::exchange(stderr, stream);
}

}  // namespace

void settle_inherited_state() {
  fill_closed_streams();
  // While SIGCHLD is ignored, the kernel discards how a child ended.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  make_stderr_infallible();
}

void restore_plain_stderr() {
  if (plain_stderr != nullptr) stderr = plain_stderr;
}

}  // namespace castcheck
