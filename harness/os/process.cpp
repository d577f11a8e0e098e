#include "harness/os/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "harness/os/startup.h"

namespace castcheck {
namespace {

// Leads a command's process group, and ends it when its input closes. The kernel closes that
// pipe however we die, whereas a parent-death signal would not reach the shell's children.
constexpr const char* kWatchdog = "trap '' HUP INT TERM; read -r line; kill -s KILL 0";

std::vector<std::string> environment_with(const Environment& added) {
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
pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment, pid_t group,
            const Streams& streams) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (streams.input < 0) {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  } else {
    ::posix_spawn_file_actions_adddup2(&actions, streams.input, STDIN_FILENO);
  }
  ::posix_spawn_file_actions_adddup2(&actions, streams.output, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, streams.errors, STDERR_FILENO);
  sigset_t restored;
  ::sigemptyset(&restored);
  ::sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  ::posix_spawnattr_setpgroup(&attributes, group);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  pid_t id = -1;
  const int error = ::posix_spawn(&id, command[0].c_str(), &actions, &attributes,
                                  c_strings(command).data(), c_strings(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw os_error("cannot start " + command[0]);
  return id;
}

// An exception must not unwind into the frames that were copied from the parent.
[[noreturn]] void run_as_copy(pid_t parent, const std::function<void()>& body) noexcept {
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  for (const int signal : {SIGPIPE, SIGTTOU}) std::signal(signal, SIG_IGN);
  const rlimit no_core_dumps{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_dumps);
  restore_plain_stderr();
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  body();
  ::_exit(0);
}

std::optional<Exit> wait_for(pid_t id, int options) {
  siginfo_t state{};
  while (::waitid(P_PID, id, &state, WEXITED | options) != 0 && errno == EINTR) {
  }
  if (state.si_pid == 0) return std::nullopt;
  return state.si_code == CLD_EXITED ? Exit{state.si_status} : Exit{0, state.si_status};
}

}  // namespace

bool Exit::was_terminated() const { return signal == SIGTERM; }

std::string Exit::text() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  return fmt::format("killed by signal {} ({})", signal, ::strsignal(signal));
}

Process::Process(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t parent = ::getpid();
  group_ = id_ = ::fork();
  if (id_ < 0) throw os_error("cannot start a worker");
  if (id_ == 0) run_as_copy(parent, body);
  ::setpgid(id_, id_);
}

Process::Process(const std::vector<std::string>& command, const Environment& added,
                 const Streams& streams) {
  Pipe lifeline;
  group_ = spawn({"/bin/sh", "-c", kWatchdog}, {}, 0, {lifeline.reader.get()});
  id_ = spawn(command, environment_with(added), group_, streams);
  lifeline_ = std::move(lifeline.writer);
}

// It is left unreaped, so that its number cannot pass to another process before stop().
std::optional<Exit> Process::exit() const { return wait_for(id_, WNOHANG | WNOWAIT); }

Exit Process::stop() {
  if (id_ < 0) return {};
  ::kill(-group_, SIGKILL);
  ::kill(id_, SIGKILL);  // it may have left the group
  if (group_ != id_) wait_for(group_, 0);
  return wait_for(std::exchange(id_, -1), 0).value_or(Exit{});
}

std::shared_ptr<void> map_shared(std::size_t size, const std::string& path) {
  const Descriptor file(path.empty() ? -1 : ::open(path.c_str(), O_RDWR | O_CLOEXEC));
  void* const memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                              MAP_SHARED | (path.empty() ? MAP_ANONYMOUS : 0), file.get(), 0);
  if (memory == MAP_FAILED) throw os_error("cannot share memory between processes");
  return {memory, [size](void* mapped) { ::munmap(mapped, size); }};
}

}  // namespace castcheck
