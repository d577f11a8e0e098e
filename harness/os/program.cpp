#include "harness/os/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "harness/os/file.h"

namespace castcheck {

std::string output_of(const std::vector<std::string>& command) {
  Pipe output;
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  const Process process(command, {}, {.output = output.writer.get(), .errors = nowhere.get()});
  output.writer = Descriptor();
  std::string text(1 << 20, '\0');
  text.resize(std::max<std::ptrdiff_t>(output.reader.read_fully(text.data(), text.size()), 0));
  return text;
}

void restart_program(const Environment& added) {
  std::string words = read_file("/proc/self/cmdline", 1 << 28);
  std::vector<char*> arguments;
  for (std::size_t at = 0; at < words.size(); at += std::string_view(&words[at]).size() + 1)
    arguments.push_back(&words[at]);
  arguments.push_back(nullptr);
  for (const auto& [name, value] : added) ::setenv(name.c_str(), value.c_str(), 1);
  std::fflush(nullptr);
  ::execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), arguments.data());
  throw os_error("cannot start castcheck again");
}

}  // namespace castcheck
