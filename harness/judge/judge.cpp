#include "harness/judge/judge.h"

#include <tuple>

#include "model/format.h"
#include "reference/encode.h"

namespace castcheck {

namespace {

bool is_any_nan(const Conversion& cell, std::uint64_t expected) {
  return reference::is_nan_code(cell.to, expected) && rules_of(cell).nan == NanRule::any;
}

}  // namespace

reference::Placement placement_of(const Policy& policy, const Conversion& cell,
                                  const Sample& answer) {
  reference::Placement placed = reference::place(cell.from, cell.to, answer.input);
  placed.random = answer.random;
  if (cell.round != Round::stochastic) return placed;
  const reference::Result nearer = expected_result(policy, cell, drawn(placed, true));
  const reference::Result farther = expected_result(policy, cell, drawn(placed, false));
  return drawn(placed, &neighbour_taken(policy, cell, nearer, farther, answer) == &nearer);
}

const reference::Result& neighbour_taken(const Policy& policy, const Conversion& cell,
                                         const reference::Result& nearer,
                                         const reference::Result& farther, const Sample& answer) {
  // Saturation can give both the same bits, and then the flags tell.
  const auto fit = [&](const reference::Result& result) {
    const std::optional<Fault> fault = judge(policy, cell, result, answer);
    return std::tuple(fault != Fault::value, !fault, !is_open(policy, result));
  };
  return fit(farther) > fit(nearer) ? farther : nearer;
}

bool same_result(const Policy& policy, const Conversion& cell, std::uint64_t expected,
                 std::uint64_t got) {
  if (got == expected) return true;
  if (policy.strict || got > code_mask(cell.to)) return false;
  return (got ^ expected) <= padding_mask(cell.to) ||
         (reference::is_nan_code(cell.to, got) && is_any_nan(cell, expected));
}

std::optional<CodeRange> same_results(const Policy& policy, const Conversion& cell,
                                      std::uint64_t expected) {
  if (policy.strict) return std::nullopt;
  const Format format = cell.to;
  const std::uint64_t padding = padding_mask(format);
  if (!is_any_nan(cell, expected)) {
    return padding == 0 ? std::nullopt : std::optional(CodeRange{~padding, expected, expected});
  }
  const std::uint64_t nan = reference::nan_code(format, false);
  const std::uint64_t mask = ~(padding | (nan ^ reference::nan_code(format, true)));
  if (!has_ieee_nans(format)) return CodeRange{mask, nan, nan};
  return CodeRange{mask, reference::infinity_code(format, false) + 1, code_mask(format) & mask};
}

std::optional<Fault> judge(const Policy& policy, const Conversion& cell,
                           const reference::Result& expected, const Sample& answer) {
  const bool open = is_open(policy, expected);
  if (!open && !same_result(policy, cell, expected.bits, answer.got)) return Fault::value;
  if (policy.ignore_flags || !answer.flags) return std::nullopt;
  const Flags bound = open ? never_open_flags(cell, expected.flags) : 0xFF;
  return ((*answer.flags ^ expected.flags) & bound) != 0 ? std::optional(Fault::flags)
                                                         : std::nullopt;
}

}  // namespace castcheck
