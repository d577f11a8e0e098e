// How answers are judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/results.h"

namespace castcheck {

// A fault that the target's owner knows of. A mismatch must lie within every part that is given.
struct Deviation {
  std::string reason;
  Fault fault = Fault::value;
  std::string cause;  // the id of an explanation, which must predict the wrong answer

  std::string check;  // of the device or scalar suite; the rest is then unused

  CellFilter cells;
  std::vector<CaseClass> classes;
  std::vector<Interval> inputs;
  std::optional<std::uint64_t> example;  // an input on which it shows

  // Whether it accepts any wrong answer in whole classes, or in a whole check.
  bool is_wide() const { return cause.empty() && inputs.empty(); }
};

enum class Tininess : std::uint8_t { after, before };

struct Policy {
  bool strict = false;  // open results and NaN codes must be the built-in ones
  bool ignore_flags = false;
  Tininess tininess = Tininess::after;
  std::vector<Deviation> known;
};

}  // namespace castcheck
