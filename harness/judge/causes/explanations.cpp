#include "harness/judge/causes/explanations.h"

#include "harness/judge/causes/faults.h"
#include "harness/judge/judge.h"
#include "model/standard.h"

namespace castcheck {

Trace Trace::of(const Conversion& cell, std::optional<Tininess> tininess, std::uint64_t input) {
  Trace trace{cell, tininess};
  trace.read(cell.from, input);
  return trace;
}

reference::Result Trace::concluded(const Conversion& other,
                                   const reference::Placement& placed) const {
  reference::Result exact = expected_result({.tininess = tininess}, other, placed);
  exact.flags |= raised;
  return exact;
}

bool Trace::give(const reference::Result& wrong) {
  result = wrong;
  return true;
}

bool Trace::give_bits(std::uint64_t bits) {
  result.bits = bits;
  return true;
}

bool Trace::round(const reference::Placement& placed) {
  x = placed;
  return give(concluded(cell, x));
}

bool Trace::read(Format from, std::uint64_t code) {
  cell.from = from;
  input = code;
  return round(reference::place(from, cell.to, code));
}

bool Trace::read(const reference::Value& value) { return round(reference::place(value, cell.to)); }

bool Explanation::allows(Format to, std::uint64_t wrong) const {
  return claim == Claim::something_wrong ||
         reference::place(to, to, wrong).kind <= reference::Placement::Kind::zero;
}

bool rounds_plain_values(const Conversion& cell) {
  return cell.round != Round::hybrid && !rounds_to_integral(cell.from, cell.to);
}

std::vector<Format> lookalikes(Format format) {
  std::vector<Format> others;
  for (const FormatInfo& other : kStandardFormats) {
    if (other.format != format && other.bits == info(format).bits &&
        is_float(other.format) == is_float(format) && other.format != Format::hif4)
      others.push_back(other.format);
  }
  return others;
}

Explanations explanations_for(const Conversion& cell, const Policy& policy) {
  Explanations list;
  add_other_cells(cell, 1, list);
  add_ties(cell, list);
  add_misread_inputs(cell, list);
  add_subnormal_results(cell, list);
  add_range_faults(cell, list);
  add_shortcuts(cell, list);
  add_detours(cell, list);
  add_other_cells(cell, 2, list);
  add_other_cells(cell, 3, list);
  add_special_values(cell, list);
  add_wiring(cell, list);
  add_lost_sticky_bits(cell, list);
  add_flags(rules_under(policy, cell).tininess, list);
  return list;
}

std::optional<bool> predicts(const Explanation& explanation, const Policy& policy,
                             const Conversion& cell, Fault fault, const Sample& answer) {
  Trace trace = Trace::of(cell, policy.tininess, answer.input);
  const std::uint64_t right = trace.result.bits;
  if (!explanation.apply(trace)) return std::nullopt;
  if (!explanation.names_one_answer()) {
    return !same_result(policy, cell, right, answer.got) && explanation.allows(cell.to, answer.got);
  }
  const reference::Result& predicted = trace.result;
  const bool on_flags =
      answer.flags && (fault == Fault::flags || fault == Fault::accumulated_flags);
  // An open answer is wrong in the one flag that binds it, whatever its bits and other flags.
  if (on_flags && explanation.id.starts_with("flag-") && is_open(policy, predicted))
    return ((*answer.flags ^ predicted.flags) & kInvalid) == 0;
  return same_result(policy, cell, predicted.bits, answer.got) &&
         (!on_flags || *answer.flags == predicted.flags);
}

bool predicts_exactly(const Explanation& explanation, const Policy& policy, const Conversion& cell,
                      const Sample& answer) {
  Trace trace = Trace::of(cell, policy.tininess, answer.input);
  const Flags right = trace.result.flags;
  if (!explanation.apply(trace) || !explanation.names_one_answer() ||
      !same_result(policy, cell, trace.result.bits, answer.got)) {
    return false;
  }
  return policy.ignore_flags || !answer.flags || *answer.flags == trace.result.flags ||
         *answer.flags == right;
}

}  // namespace castcheck
