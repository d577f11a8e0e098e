// The one judge: every answer, from any target or file, is compared with the reference here.
#pragma once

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

inline bool is_open(const Policy& policy, const reference::Result& expected) {
  return expected.open && !policy.strict;
}

// Fault::value, Fault::flags, or nothing for an answer that conforms.
std::optional<Fault> judge(const Policy& policy, const Conversion& cell,
                           const reference::Result& expected, const Sample& answer);

}  // namespace castcheck
