// The golden circuit: a cell as combinational Verilog-2001. It is a third implementation, so this
// folder reads the records of model/ and nothing of reference/ or impl/.
#pragma once

#include <string>

#include "reports/policy.h"

namespace castcheck {

// How each begins.
inline constexpr const char* kGoldenMark = "// castcheck's golden circuit";

// A module with the ports in, out, flags, is_open and case_class. Throws std::invalid_argument for
// a stochastic mode. `rules` stand in for the cell's profile.
std::string golden_module(const std::string& name, const Conversion& cell, const Rules& rules,
                          bool shows_inexact = true);

inline std::string golden_module(const std::string& name, const Conversion& cell,
                                 const Policy& policy) {
  return golden_module(name, cell, rules_under(policy, cell), flags_withheld(policy, cell) == 0);
}

// An expression that tells whether `signal`, a code of this format, is a NaN.
std::string verilog_is_nan(Format format, const std::string& signal);

}  // namespace castcheck
