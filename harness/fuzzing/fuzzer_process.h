// One libFuzzer program, running as a child process.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/report.h"

namespace castcheck {

// The path of the suite's fuzzer. Throws, saying how to get it, if castcheck was built without.
std::string find_fuzzer(Suite suite);

class FuzzerProcess {
 public:
  // Its output goes to the file `log`.
  FuzzerProcess(const std::vector<std::string>& command,
                const std::map<std::string, std::string>& environment, std::string log);
  ~FuzzerProcess();
  FuzzerProcess(const FuzzerProcess&) = delete;
  FuzzerProcess& operator=(const FuzzerProcess&) = delete;

  pid_t pid() const { return pid_; }

  // The wait status, once it has ended.
  std::optional<int> poll();

  // From the end of its log: the edges covered so far; the sanitizer's summary or the last line.
  std::uint64_t edges() const;
  std::string last_words() const;
  std::string log_tail() const;

 private:
  std::string log_;
  pid_t pid_ = -1;
  std::optional<int> status_;
};

}  // namespace castcheck
