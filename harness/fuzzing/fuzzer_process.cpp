#include "harness/fuzzing/fuzzer_process.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "harness/os/file.h"
#include "harness/os/machine.h"

namespace castcheck {

std::string find_fuzzer(Suite suite) {
  namespace fs = std::filesystem;
  const fs::path beside = program_folder();
  const char* const chosen = std::getenv("CASTCHECK_FUZZERS");
  // In a checkout, the optimized program drives the fuzzers of the clang build next to it.
  for (const fs::path& folder : chosen != nullptr
                                    ? std::vector<fs::path>{chosen}
                                    : std::vector<fs::path>{beside, beside / "../sanitize"}) {
    const fs::path path = folder / fmt::format("castcheck-fuzz-{}", name(suite));
    if (fs::is_regular_file(path)) return path.lexically_normal();
  }
  throw std::runtime_error(fmt::format(
      "this castcheck was built without its fuzzers (there is no castcheck-fuzz-{} in {}); they "
      "need clang, and `./dev fuzz` builds them",
      name(suite), chosen != nullptr ? chosen : beside.string()));
}

std::string FuzzerProcess::log_tail() const { return read_file_end(log_, 32 << 10); }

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
