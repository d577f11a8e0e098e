// The golden circuit: a cell as combinational Verilog-2001. It is a third implementation, so this
// folder reads the records of model/ and nothing of reference/ or impl/.
#pragma once

#include <string>

#include "reports/policy.h"

namespace castcheck {

// How each begins.
inline constexpr const char* kGoldenMark = "// castcheck's golden circuit";

// A module with the ports in, out, flags, is_open and case_class. Throws std::invalid_argument for
// a stochastic mode.
std::string golden_module(const std::string& name, const Conversion& cell, const Policy& policy);

// An expression that tells whether `signal`, a code of this format, is a NaN.
std::string verilog_is_nan(Format format, const std::string& signal);

}  // namespace castcheck
