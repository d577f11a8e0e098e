// One libFuzzer program, running as a child process.
#pragma once

#include "harness/os/log_file.h"
#include "harness/os/process.h"
#include "reports/report.h"

namespace castcheck {

// The path of the suite's fuzzer. Throws, saying how to get it, if castcheck was built without.
std::string find_fuzzer(Suite suite);

// libFuzzer writes each corpus file as it finds it, so nothing is lost when one is stopped.
class FuzzerProcess : public Process {
 public:
  // Its output goes to `log`.
  FuzzerProcess(const std::vector<std::string>& command, const Environment& environment,
                const LogFile& log)
      : Process(command, environment, {.output = log.descriptor(), .errors = log.descriptor()}),
        log_(log.path()) {}

  // From the end of its log: the edges covered so far; the sanitizer's summary or the last line.
  std::uint64_t edges() const;
  std::string last_words() const;
  std::string log_tail() const;

 private:
  std::string log_;
};

}  // namespace castcheck
