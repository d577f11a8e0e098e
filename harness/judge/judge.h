// The one judge: every answer, from any target or file, is compared with the reference here.
#pragma once

#include <functional>
#include <optional>

#include "castcheck/reference.h"
#include "reports/report.h"

namespace castcheck {

// The reference's result, with its flags as the policy wants them. Everything below takes this.
reference::Result under_policy(const Policy& policy, const Conversion& cell,
                               reference::Result exact);

inline reference::Result expected_result(const Policy& policy, const Conversion& cell,
                                         std::uint64_t input) {
  return under_policy(policy, cell, reference::convert(cell, input));
}

// Whether two codes count as the same result: equal bits, or two NaNs unless strict.
bool same_result(const Policy& policy, Format format, std::uint64_t expected, std::uint64_t got);

// The codes whose bits under `mask` lie from `least` to `most`.
struct CodeRange {
  std::uint64_t mask = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

// The rule of same_result for a vector loop: the codes that pass for `expected`, unless it is
// alone.
std::optional<CodeRange> same_results(const Policy& policy, Format format, std::uint64_t expected);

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
