#include "harness/fuzzing/fuzzer_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "harness/os/descriptor.h"

namespace castcheck {

std::string find_fuzzer(Suite suite) {
  namespace fs = std::filesystem;
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  const char* const chosen = std::getenv("CASTCHECK_FUZZERS");
  // In a checkout, the optimized program drives the fuzzers of the clang build next to it.
  for (const fs::path& folder : chosen != nullptr
                                    ? std::vector<fs::path>{chosen}
                                    : std::vector<fs::path>{beside, beside / "../sanitize"}) {
    const fs::path path = folder / fmt::format("castcheck-fuzz-{}", name(suite));
    if (::access(path.c_str(), X_OK) == 0) return path.lexically_normal();
  }
  throw std::runtime_error(fmt::format(
      "this castcheck was built without its fuzzers (there is no castcheck-fuzz-{} in {}); they "
      "need clang, and `./dev fuzz` builds them",
      name(suite), chosen != nullptr ? chosen : beside.string()));
}

FuzzerProcess::FuzzerProcess(const std::vector<std::string>& command,
                             const std::map<std::string, std::string>& environment, std::string log)
    : log_(std::move(log)) {
  const Descriptor output(::open(log_.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0600));
  if (!output.is_open()) throw os_error("cannot write " + log_);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  pid_ = ::fork();
  if (pid_ < 0) throw os_error("cannot start a fuzzer");
  if (pid_ > 0) return;

  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  ::dup2(output.get(), STDOUT_FILENO);
  ::dup2(output.get(), STDERR_FILENO);
  for (const auto& [variable, value] : environment) ::setenv(variable.c_str(), value.c_str(), 1);
  ::execv(words[0], words.data());
  std::perror(words[0]);
  ::_exit(127);
}

// libFuzzer writes each corpus file as it finds it, so nothing is lost by this.
FuzzerProcess::~FuzzerProcess() {
  if (status_) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<int> FuzzerProcess::poll() {
  int status = 0;
  if (!status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_;
}

std::string FuzzerProcess::log_tail() const {
  constexpr off_t kTailBytes = 32 << 10;
  const Descriptor file(::open(log_.c_str(), O_RDONLY | O_CLOEXEC));
  ::lseek(file.get(), std::max<off_t>(::lseek(file.get(), 0, SEEK_END) - kTailBytes, 0), SEEK_SET);
  std::string tail(kTailBytes, '\0');
  tail.resize(std::max<std::ptrdiff_t>(file.read_fully(tail.data(), tail.size()), 0));
  return tail;
}

std::uint64_t FuzzerProcess::edges() const {
  constexpr std::string_view kLabel = " cov: ";
  const std::string tail = log_tail();
  const std::size_t at = tail.rfind(kLabel);
  return at == std::string::npos ? 0 : std::strtoull(&tail[at + kLabel.size()], nullptr, 10);
}

std::string FuzzerProcess::last_words() const {
  std::string tail = log_tail();
  tail.erase(tail.find_last_not_of('\n') + 1);
  std::size_t start = tail.find("  what():  ");
  if (start == std::string::npos) start = tail.rfind("SUMMARY: ");
  if (start == std::string::npos) start = tail.rfind('\n') + 1;
  return tail.substr(start, tail.find('\n', start) - start);
}

}  // namespace castcheck
