#include "harness/os/machine.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace castcheck {

std::string cache_folder() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  if (cache != nullptr && *cache != '\0') return std::filesystem::absolute(cache) / "castcheck";
  if (home == nullptr)
    throw std::runtime_error("there is no cache folder; set HOME or XDG_CACHE_HOME");
  return std::string(home) + "/.cache/castcheck";
}

std::string machine_description() {
  utsname system{};
  ::uname(&system);
  std::string text = std::string(system.sysname) + ' ' + system.machine;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return text + ',' + line.substr(line.find(':') + 1);
  }
  return text;
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

unsigned available_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::optional<std::size_t> terminal_columns() {
  if (::isatty(STDERR_FILENO) == 0) return std::nullopt;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string program_folder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

std::optional<std::string> find_shipped(const std::string& name) {
  const std::filesystem::path folder = program_folder();
  std::error_code ignored;
  for (const std::filesystem::path& prefix : {folder, folder.parent_path()}) {
    const std::filesystem::path path = prefix / "share/castcheck" / name;
    if (!folder.empty() && exists(path, ignored)) return path.string();
  }
  return std::nullopt;
}

}  // namespace castcheck
