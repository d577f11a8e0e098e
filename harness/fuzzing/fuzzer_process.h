// One libFuzzer program, running as a child process.
#pragma once

#include "harness/fuzzing/board.h"
#include "harness/os/clock.h"
#include "harness/os/log_file.h"
#include "harness/os/process.h"
#include "harness/targets/spec.h"
#include "model/elements.h"

namespace castcheck {

// The path of the suite's fuzzer. Throws, saying how to get it, if castcheck was built without.
std::string find_fuzzer(Suite suite);

// In a row. ASan itself fails to start now and then, under some kernels' address randomization.
inline constexpr int kMostFailedStarts = 10;

// How a fuzzer ended. Whether that is a fault depends on what it was asked to do.
struct FuzzerEnd {
  Fault fault = Fault::crash;
  Exit exit;
  std::string words;             // the cause, in one line
  bool sanitizer_spoke = false;  // and they are its summary
  bool dismissed = false;
  bool in_execution = false;
  std::uint64_t executions = 0;  // that it began
  Bytes input;                   // of the last

  // What a start that failed counts towards kMostFailedStarts. A stall is too slow to repeat.
  int failed_starts() const { return fault == Fault::hang ? kMostFailedStarts : 1; }
};

// libFuzzer writes each corpus file as it finds it, so nothing is lost when one is stopped.
class FuzzerProcess {
 public:
  // The names of its log and its seat start with `stem`, which must be new.
  FuzzerProcess(const std::vector<std::string>& command, Environment environment,
                const std::string& stem, const TargetSpec& target);

  // Nothing while it runs. Ask every tick: this is also what ends one that has stalled.
  std::optional<FuzzerEnd> end();
  // It exits before its next execution.
  void dismiss() { seat_->dismissed = true; }
  bool has_finished_an_execution() const { return seat_->executions >= 2; }

  // The edges covered so far.
  std::uint64_t edges() const;
  std::string log_tail() const;

 private:
  std::optional<std::string> stall();
  void explain_exit(FuzzerEnd& end) const;

  const TargetSpec& target_;
  std::shared_ptr<Seat> seat_;
  LogFile log_;
  std::optional<Process> process_;
  Stopwatch watch_;
  std::uint64_t last_progress_ = 0;
  double seconds_still_ = 0;
};

}  // namespace castcheck
