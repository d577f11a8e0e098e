#include "harness/tests/support.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

namespace castcheck::test {

namespace fs = std::filesystem;

void Scratch::write(const std::string& name, const std::string& content) const {
  write_file(path(name), content);
}

std::string Scratch::read(const std::string& name) const { return read_file(path(name), 1 << 28); }

bool Scratch::has(const std::string& name) const { return fs::exists(path(name)); }

Outcome Scratch::sh(const std::string& command) const {
  const Scratch streams;
  const std::string line =
      "cd '" + folder_.path + "' && export SOURCE='" CASTCHECK_SOURCE_DIR "' PATH='" +
      fs::path(CASTCHECK_PROGRAM).parent_path().string() + "':\"$PATH\" && (" + command + "\n) >'" +
      streams.path("out") + "' 2>'" + streams.path("err") + "' </dev/null";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

}  // namespace castcheck::test
