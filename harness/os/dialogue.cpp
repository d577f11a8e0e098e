#include "harness/os/dialogue.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <vector>

#include "harness/targets/guard.h"

namespace castcheck {
namespace {

constexpr int kChildTickMilliseconds = 50;

// Leads the command's process group, and ends it when its input closes. The kernel closes that
// pipe however we die, whereas a parent-death signal would not reach the shell's children.
constexpr const char* kWatchdog = "trap '' HUP INT TERM; read -r line; kill -s KILL 0";

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("cannot start the target");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

std::vector<std::string> environment_with(const ChildProcess::Environment& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(name + '=' + value);
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Group 0 is a new one.
pid_t spawn_shell(const std::string& command, std::vector<std::string> environment, pid_t group,
                  int input, int output) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  sigset_t restored;
  ::sigemptyset(&restored);
  ::sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  ::posix_spawnattr_setpgroup(&attributes, group);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);

  std::vector<std::string> words = {"sh", "-c", command};
  pid_t pid = -1;
  const int error = ::posix_spawn(&pid, "/bin/sh", &actions, &attributes, c_strings(words).data(),
                                  c_strings(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw os_error("cannot start /bin/sh");
  return pid;
}

void reap(pid_t pid) {
  while (::waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// A shell turns its command's death by signal n into the status 128 + n.
std::string describe_shell_exit(int wait_status) {
  const int signal = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) - 128 : 0;
  return describe_exit(signal > 0 && signal <= SIGSYS ? W_EXITCODE(0, signal) : wait_status);
}

// Long gaps are capped, so that time spent suspended does not read as a hang.
class WakingTime {
 public:
  double seconds() {
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> gap = now - std::exchange(last_, now);
    return total_ += std::min(gap.count(), 4e-3 * kChildTickMilliseconds);
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
  double total_ = 0;
};

}  // namespace

ChildProcess::ChildProcess(const std::string& command, const Environment& added) {
  Pipe lifeline;
  Pipe requests;
  Pipe replies;
  group_ = spawn_shell(kWatchdog, {}, 0, lifeline.reader.get(), STDERR_FILENO);
  shell_ = spawn_shell(command, environment_with(added), group_, requests.reader.get(),
                       replies.writer.get());
  ::fcntl(requests.writer.get(), F_SETFL, O_NONBLOCK);
  lifeline_ = std::move(lifeline.writer);
  to_child_ = std::move(requests.writer);
  childs_input_ = std::move(requests.reader);
  from_child_ = std::move(replies.reader);
}

ChildProcess::~ChildProcess() {
  ::kill(-group_, SIGKILL);
  reap(group_);
  if (wait_status_) return;
  ::kill(shell_, SIGKILL);  // it may have left the group
  reap(shell_);
}

bool ChildProcess::has_exited() {
  int status = 0;
  if (!wait_status_ && ::waitpid(shell_, &status, WNOHANG) == shell_) wait_status_ = status;
  return wait_status_.has_value();
}

std::optional<TargetFailure> ChildProcess::exchange(
    std::string_view request, std::string& received, double timeout_seconds,
    const std::function<bool(std::string_view)>& whole) {
  received.clear();
  std::array<char, 65536> block;
  WakingTime waited;
  bool answered = false;
  while (true) {
    if (!request.empty()) {
      const ssize_t put = ::write(to_child_.get(), request.data(), request.size());
      if (put > 0) request.remove_prefix(put);
    }
    if (answered && request.empty()) return std::nullopt;

    // What it wrote before it ended is read first. Its children may keep the pipe open.
    const bool exited = wait_status_.has_value();
    std::array<pollfd, 2> pipes = {
        {{from_child_.get(), POLLIN, 0}, {request.empty() ? -1 : to_child_.get(), POLLOUT, 0}}};
    ::poll(pipes.data(), pipes.size(),
           exited || !from_child_.is_open() ? 1 : kChildTickMilliseconds);
    if (pipes[0].revents != 0) {
      const ssize_t got = ::read(from_child_.get(), block.data(), block.size());
      if (got == 0) from_child_ = Descriptor();
      if (got > 0) answered = whole(received.append(block.data(), got));
      if (answered && request.empty()) return std::nullopt;
    } else if (exited) {
      return TargetFailure(Fault::crash, describe_shell_exit(*wait_status_));
    } else if (has_exited()) {
      continue;
    }
    if (waited.seconds() > timeout_seconds) {
      return TargetFailure(Fault::hang,
                           fmt::format("no answer in {} s{}", timeout_seconds,
                                       from_child_.is_open() ? "" : " (it closed its output)"));
    }
  }
}

}  // namespace castcheck
