// Runs a device script, and says what each line gave.
#pragma once

#include "harness/judge/play.h"

namespace castcheck {

struct ScriptEnd {
  std::size_t mismatched_lines = 0;  // where the observed result or the engine's is wrong
  int exit_status = 0;  // 1 after a mismatch; 2 if all that was to be verified was open
  std::string summary;  // one line
};

// Whose answers the verdict is about, where nothing is wrong.
enum class Verified : std::uint8_t { log, engine };

// The reference always runs, and judges every observed result. With an `engine`, its results are
// the ones shown, and are judged too. `print` gets each operation's text as soon as it has run.
// Throws std::invalid_argument if the engine lacks the product, or an operation that matters.
ScriptEnd run_script(const Script& script, const Policy& policy, Target* engine,
                     const std::function<void(const std::string&)>& print,
                     Verified verified = Verified::log);

}  // namespace castcheck
