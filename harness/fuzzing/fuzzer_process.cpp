#include "harness/fuzzing/fuzzer_process.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <thread>

#include "harness/os/file.h"
#include "harness/os/machine.h"

namespace castcheck {
namespace {

// For all that is not an ordinary call: loading, a first call, a sanitizer's report.
constexpr double kLeastSecondsOfPatience = 60;

// The last line that has `mark`, from there on. Empty if there is none.
std::string last_line_from(const std::string& log, std::string_view mark) {
  const std::size_t start = log.rfind(mark);
  return start == std::string::npos ? "" : log.substr(start, log.find('\n', start) - start);
}

}  // namespace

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

FuzzerProcess::FuzzerProcess(const std::vector<std::string>& command, Environment environment,
                             const std::string& stem, const TargetSpec& target)
    : target_(target), seat_(map_seat(stem + ".seat", true)), log_(stem + ".log") {
  environment[kFuzzSeatVariable] = stem + ".seat";
  process_.emplace(command, environment,
                   Streams{.output = log_.descriptor(), .errors = log_.descriptor()});
}

std::optional<FuzzerEnd> FuzzerProcess::end() {
  const bool exited = process_->exit().has_value();
  const std::optional<std::string> stalled = exited ? std::nullopt : stall();
  if (!exited && !stalled) return std::nullopt;
  FuzzerEnd end{.exit = process_->stop()};
  // A batch scheduler's signal may be about to reach us too, and then no input is at fault.
  if (end.exit.was_terminated()) std::this_thread::sleep_for(4 * kTick);
  end.dismissed = seat_->left;
  end.in_execution = seat_->executions % 2 == 1;
  end.executions = (seat_->executions + 1) / 2;
  end.input.assign(seat_->input.data(),
                   seat_->input.data() + std::min(seat_->input_size, seat_->input.size()));
  if (stalled) {
    end.fault = Fault::hang;
    end.words = *stalled;
  } else {
    explain_exit(end);
  }
  return end;
}

std::optional<std::string> FuzzerProcess::stall() {
  const std::uint64_t calls = seat_->calls;
  const std::uint64_t progress = calls + seat_->executions;
  const double elapsed = watch_.waking_lap();
  seconds_still_ =
      std::exchange(last_progress_, progress) == progress ? seconds_still_ + elapsed : 0;
  const bool in_call = calls % 2 == 1;
  if (seconds_still_ <= target_.timeout_seconds || (in_call && target_.watched_seconds() == 0))
    return std::nullopt;
  const std::string log = log_tail();
  const bool reporting = log.find("==ERROR: ") != std::string::npos ||
                         log.find("== ERROR: ") != std::string::npos ||
                         log.find(": runtime error: ") != std::string::npos;
  const bool ordinary = in_call && !seat_->first_of_its_kind && !reporting;
  const double limit = std::max(target_.timeout_seconds, ordinary ? 0 : kLeastSecondsOfPatience);
  if (seconds_still_ <= limit) return std::nullopt;
  return fmt::format("no answer in {} s; {}", limit, kTimeoutAdvice);
}

void FuzzerProcess::explain_exit(FuzzerEnd& end) const {
  const std::string log = log_tail();
  const std::string summary = last_line_from(log, "SUMMARY: ");
  end.words = last_line_from(log, "what():  ");
  if (!end.words.empty()) return;
  end.sanitizer_spoke = summary.find("Sanitizer: ") != std::string::npos;
  if (!summary.empty()) {
    end.words = summary.substr(summary.find(' ') + 1);
    if (summary.ends_with("out-of-memory")) end.words += "; see --memory-limit";
    return;
  }
  end.words = end.exit.text();
  // What kept it from starting, such as the loader's complaint, is the last thing that it said.
  const std::string said = log.substr(0, log.find_last_not_of('\n') + 1);
  if (end.executions == 0 && !said.empty()) end.words += ": " + said.substr(said.rfind('\n') + 1);
}

std::string FuzzerProcess::log_tail() const { return read_file_end(log_.path(), 32 << 10); }

std::uint64_t FuzzerProcess::edges() const {
  constexpr std::string_view kLabel = " cov: ";
  const std::string tail = log_tail();
  const std::size_t at = tail.rfind(kLabel);
  return at == std::string::npos ? 0 : std::strtoull(&tail[at + kLabel.size()], nullptr, 10);
}

}  // namespace castcheck
