#include "harness/judge/causes/explanations.h"

#include "harness/judge/causes/faults.h"
#include "harness/judge/judge.h"
#include "model/descriptor.h"
#include "model/standard.h"
#include "model/stochastic.h"

namespace castcheck {

Trace Trace::of(const Conversion& cell, const Policy& policy, const Sample& answer) {
  Trace trace{cell, policy.tininess, policy.notexact, answer.input,
              placement_of(policy, cell, answer)};
  trace.result = trace.concluded(cell, trace.x);
  return trace;
}

Trace Trace::with_other_draw() const {
  Trace other = *this;
  other.x.random ^= 1;
  other.result = concluded(cell, other.x);
  return other;
}

reference::Result Trace::concluded(const Conversion& other,
                                   const reference::Placement& placed) const {
  const Expectation expectation = expectation_under(policy(), other);
  reference::Result exact = expectation.result(other, placed);
  exact.flags |= raised & ~expectation.withheld;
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
  const std::uint32_t random = x.random;
  x = placed;
  x.random = random;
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
    // A descriptor that spells a standard format has no other reading in it.
    const bool is_spelled =
        other.encoding == Encoding::fixed_field && info(format).encoding == Encoding::fixed_field &&
        !is_standard(format) && descriptor_of(other) == descriptor_of(info(format));
    if (other.format != format && !is_spelled && other.bits == info(format).bits &&
        is_float(other.format) == is_float(format) && other.format != Format::hif4)
      others.push_back(other.format);
  }
  return others;
}

Explanations explanations_for(const Conversion& cell, const Policy& policy) {
  Explanations list;
  add_other_cells(cell, 1, list);
  add_random_bit_faults(cell, list);
  if (!is_stochastic(cell.round)) add_ties(cell, list);
  add_misread_inputs(cell, list);
  add_subnormal_results(cell, list);
  add_range_faults(cell, list);
  if (!is_stochastic(cell.round)) add_shortcuts(cell, list);
  add_detours(cell, list);
  add_other_cells(cell, 2, list);
  add_other_cells(cell, 3, list);
  add_special_values(cell, list);
  add_wiring(cell, list);
  add_lost_sticky_bits(cell, list);
  add_flags(cell, policy, list);
  add_platforms(cell, list);
  return list;
}

namespace {

std::optional<bool> predicts_from(Trace trace, const Explanation& explanation, const Policy& policy,
                                  Fault fault, const Sample& answer) {
  const Conversion cell = trace.cell;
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

bool predicts_exactly_from(Trace trace, const Explanation& explanation, const Policy& policy,
                           const Sample& answer) {
  const Conversion cell = trace.cell;
  const Flags right = trace.result.flags;
  if (!explanation.apply(trace) || !explanation.names_one_answer() ||
      !same_result(policy, cell, trace.result.bits, answer.got)) {
    return false;
  }
  return policy.ignore_flags || !answer.flags || *answer.flags == trace.result.flags ||
         *answer.flags == right;
}

}  // namespace

std::optional<bool> predicts(const Explanation& explanation, const Policy& policy,
                             const Conversion& cell, Fault fault, const Sample& answer) {
  const Trace trace = Trace::of(cell, policy, answer);
  const std::optional<bool> verdict = predicts_from(trace, explanation, policy, fault, answer);
  if (verdict == true || cell.round != Round::stochastic) return verdict;
  return predicts_from(trace.with_other_draw(), explanation, policy, fault, answer) == true
             ? true
             : verdict;
}

bool predicts_exactly(const Explanation& explanation, const Policy& policy, const Conversion& cell,
                      const Sample& answer) {
  const Trace trace = Trace::of(cell, policy, answer);
  return predicts_exactly_from(trace, explanation, policy, answer) ||
         (cell.round == Round::stochastic &&
          predicts_exactly_from(trace.with_other_draw(), explanation, policy, answer));
}

}  // namespace castcheck
