#include "harness/campaign/worker.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

namespace castcheck {
namespace {

struct MessageHeader {
  std::uint64_t size = 0;
  std::uint64_t is_error = 0;
};

// Its own process group keeps Ctrl-C for the parent, and lets the parent end a target's children.
// What a target prints goes to standard error, away from the results.
void detach_from_terminal(pid_t parent) {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  for (const int signal : {SIGPIPE, SIGTTOU}) std::signal(signal, SIG_IGN);
  const rlimit no_core_dumps{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_dumps);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
}

[[noreturn]] void serve(const Descriptor& channel, CallClock& clock,
                        const std::function<std::string(std::size_t)>& work, std::size_t unit,
                        FatalCalls fatal_calls) {
  do {
    MessageHeader header;
    std::string message;
    begin_guarded_work(clock, fatal_calls);
    try {
      message = work(unit);
    } catch (const std::exception& error) {
      message = error.what();
      header.is_error = 1;
    }
    fatal_calls.clear();
    std::fflush(nullptr);
    header.size = message.size();
    if (!channel.write_fully(&header, sizeof header) ||
        !channel.write_fully(message.data(), message.size())) {
      break;
    }
  } while (channel.read_fully(&unit, sizeof unit) == sizeof unit);
  ::_exit(0);
}

}  // namespace

Worker::Worker(const std::function<std::string(std::size_t)>& work, std::size_t unit,
               const FatalCalls& fatal_calls)
    : unit_(unit) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw os_error("cannot start a worker");
  }
  channel_ = Descriptor(ends[0]);
  const Descriptor workers_end(ends[1]);
  void* const shared =
      ::mmap(nullptr, sizeof(CallClock), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw os_error("cannot start a worker");
  clock_ = new (shared) CallClock(0);

  std::fflush(nullptr);
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw os_error("cannot start a worker");
  if (pid_ == 0) {
    channel_ = Descriptor();
    detach_from_terminal(parent);
    serve(workers_end, *clock_, work, unit, fatal_calls);
  }
  ::setpgid(pid_, pid_);
}

Worker::~Worker() {
  stop();
  ::munmap(clock_, sizeof(CallClock));
}

void Worker::assign(std::size_t unit) {
  unit_ = unit;
  seconds_at_reading_ = 0;
  // A worker that has died shows itself at the next receive.
  ::send(channel_.get(), &unit, sizeof unit, MSG_NOSIGNAL);
}

std::optional<std::string> Worker::receive() {
  MessageHeader header;
  if (channel_.read_fully(&header, sizeof header) != sizeof header) return std::nullopt;
  std::string message(header.size, '\0');
  if (channel_.read_fully(message.data(), header.size) != std::ssize(message)) return std::nullopt;
  if (header.is_error != 0) throw std::runtime_error(message);
  return message;
}

bool Worker::has_exited() const {
  siginfo_t state{};
  return ::waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0;
}

double Worker::seconds_in_call(double elapsed) {
  const std::uint64_t reading = *clock_;
  seconds_at_reading_ = reading == last_reading_ ? seconds_at_reading_ + elapsed : 0;
  last_reading_ = reading;
  return reading % 2 == 1 ? seconds_at_reading_ : 0;
}

std::optional<std::uint64_t> Worker::call_in_flight() const {
  const std::uint64_t reading = *clock_;
  return reading % 2 == 1 ? std::optional(reading) : std::nullopt;
}

int Worker::stop() {
  int status = 0;
  if (pid_ <= 0) return status;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return status;
}

}  // namespace castcheck
