// The one judge: every answer, from any target or file, is compared with the reference here.
#pragma once

#include <functional>
#include <optional>

#include "reference/placement.h"
#include "reports/report.h"

namespace castcheck {

// What a policy expects of one cell. A loop over the cell's inputs should make it once.
struct Expectation {
  Rules rules;
  Flags withheld = 0;

  reference::Result result(const Conversion& cell, const reference::Placement& placed) const {
    reference::Result exact = reference::conclude(cell, rules, placed).result;
    exact.flags &= ~withheld;
    return exact;
  }
};

inline Expectation expectation_under(const Policy& policy, const Conversion& cell) {
  return {rules_under(policy, cell), flags_withheld(policy, cell)};
}

// The reference's result under the policy. Everything below takes this.
inline reference::Result expected_result(const Policy& policy, const Conversion& cell,
                                         const reference::Placement& placed) {
  return expectation_under(policy, cell).result(cell, placed);
}

inline reference::Result expected_result(const Policy& policy, const Conversion& cell,
                                         std::uint64_t input, std::uint32_t random = 0) {
  reference::Placement placed = reference::place(cell.from, cell.to, input);
  placed.random = random;
  return expected_result(policy, cell, placed);
}

// Under `stochastic`, the input on its way to one of its neighbours.
inline reference::Placement drawn(reference::Placement placed, bool to_nearer) {
  placed.random = (placed.position >= reference::Position::midpoint) == to_nearer ? 1 : 0;
  return placed;
}

// The answer's input, with its R. Under `stochastic` it is drawn to the neighbour that the answer
// took, or to the nearer one if it took neither.
reference::Placement placement_of(const Policy& policy, const Conversion& cell,
                                  const Sample& answer);

// What this answer is judged against.
inline reference::Result expected_result(const Policy& policy, const Conversion& cell,
                                         const Sample& answer) {
  return expected_result(policy, cell, placement_of(policy, cell, answer));
}

// The same, from the results that the two neighbours give.
const reference::Result& neighbour_taken(const Policy& policy, const Conversion& cell,
                                         const reference::Result& nearer,
                                         const reference::Result& farther, const Sample& answer);

// Whether two codes count as the same result. Unless strict, padding is ignored, and any NaN will
// do for another where the profile allows it.
bool same_result(const Policy& policy, const Conversion& cell, std::uint64_t expected,
                 std::uint64_t got);

// The codes whose bits under `mask` lie from `least` to `most`.
struct CodeRange {
  std::uint64_t mask = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

// The rule of same_result for a vector loop: the codes that pass for `expected`, unless it is
// alone.
std::optional<CodeRange> same_results(const Policy& policy, const Conversion& cell,
                                      std::uint64_t expected);

// Answers of one case class among consecutive inputs. They are counted at once, and only a few are
// looked at.
struct AnswerRun {
  CaseClass case_class = CaseClass::exact;
  bool open = false;
  std::uint64_t count = 0;
  Interval inputs;  // among which they lie; within one range of a digest
  std::function<std::optional<Sample>(std::uint64_t input)> first_from;
  std::uint32_t hash = 0;  // the sum over the answers, unless they are the built-in ones
};

// Of a result of the reference, or of anything that stands for several.
template <class Expected>
bool is_open(const Policy& policy, const Expected& expected) {
  return expected.open && !policy.strict;
}

// Those of the expected flags that an open answer must raise all the same.
inline Flags never_open_flags(const Conversion& cell, Flags expected) {
  return is_integer(cell.to) ? expected & kInvalid : 0;
}

// Fault::value, Fault::flags, or nothing for an answer that conforms.
std::optional<Fault> judge(const Policy& policy, const Conversion& cell,
                           const reference::Result& expected, const Sample& answer);

}  // namespace castcheck
