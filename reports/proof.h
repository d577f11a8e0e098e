// What a solver established about one cell.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "castcheck/types.h"
#include "reports/interval.h"

namespace castcheck {

enum class Fault : std::uint8_t;

// A class with too many wrong values, or wrong flags, to list. Of every other class, a proof that
// is not unfinished has found all wrong inputs.
struct Surplus {
  CaseClass case_class = CaseClass::exact;
  Fault fault{};
  bool has_counterexamples = false;  // some were simulated, beside the level's inputs
  bool has_unseen = false;           // more are wrong than were simulated or are known
  bool left_out = false;             // for a known deviation that no circuit expresses
  std::vector<Interval> bounds;      // if any, the unseen ones lie within them
};

struct Proof {
  // `finished` means that no input is wrong but those in findings and in known deviations.
  enum class State : std::uint8_t { finished, refuted, unfinished };

  State state = State::unfinished;
  std::string obstacle;                        // why it is unfinished
  std::vector<std::uint64_t> counterexamples;  // and other inputs that joined the level's
  std::vector<Surplus> surpluses;

  bool leaves_out() const {
    return std::any_of(surpluses.begin(), surpluses.end(),
                       [](const Surplus& each) { return each.left_out; });
  }

  // Null if there is none.
  const Surplus* surplus(CaseClass case_class, Fault fault) const {
    for (const Surplus& each : surpluses) {
      if (each.case_class == case_class && each.fault == fault) return &each;
    }
    return nullptr;
  }
};

}  // namespace castcheck
