// Runs a device script, and says what each line gave.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/scripts/script.h"
#include "reports/report.h"

namespace castcheck {

// A device at reset, set up as the script says. It gives nothing for a step to be passed over.
using ScriptEngine = std::function<std::optional<Outcome>(const Step&)>;

struct ScriptTotals {
  Counts observed;                   // by element
  std::size_t observed_lines = 0;    // that carry a result
  std::size_t mismatched_lines = 0;  // where the observed result or the engine's is wrong
  Counts engine;                     // by element
  std::size_t skipped_lines = 0;     // that the engine passed over
};

// The reference always runs, and judges every observed result. With an `engine`, its results are
// the ones shown, and are judged too. `print` gets each operation's text as soon as it has run.
ScriptTotals run_script(const Script& script, const Policy& policy, const ScriptEngine& engine,
                        const std::function<void(const std::string&)>& print);

// 1 after a mismatch; 2 if there were observed results, and all were open; else 0.
int exit_status(const ScriptTotals& totals);

// One line, with its end.
std::string summary_text(const Script& script, const ScriptTotals& totals);

}  // namespace castcheck
