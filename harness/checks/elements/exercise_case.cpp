#include <algorithm>

#include "harness/cases/call_shapes.h"
#include "harness/cases/inputs.h"
#include "harness/cases/shrink.h"
#include "harness/checks/elements/drawing.h"
#include "harness/checks/elements/ways.h"
#include "model/hash.h"

namespace castcheck {
namespace {

Layout layout_of(const SavedCall& call, std::size_t variant, FlagsMode mode) {
  return {variant, mode, call.offset, call.output_offset, call.edge, call.host};
}

std::size_t variant_of(const Target& target, const ConversionCase& saved) {
  const std::vector<std::string> variants = target.variants_in(saved.cell);
  const auto named = std::find(variants.begin(), variants.end(), saved.variant);
  return named == variants.end() ? 0 : named - variants.begin();
}

// Its answers are not judged. False if it fails.
bool make_call(Target& target, const SavedCall& call, std::size_t variant, std::uint64_t expected) {
  const Support support = target.support(call.cell);
  if (!support.values) return false;
  // An earlier call may be of a cell with fewer functions.
  if (variant >= target.variants_in(call.cell).size()) variant = 0;
  const Codes period = call.period();
  const Bytes inputs = to_bytes(call.cell.from, period);
  const Bytes outputs = to_bytes(call.cell.to, Codes(period.size(), expected));
  const FlagsMode mode = support.has(call.flags_mode) ? call.flags_mode : FlagsMode::none;
  try {
    for (std::uint64_t i = 0; i < call.times; ++i) {
      CallBuffers::of_this_thread().call(target, call.cell, layout_of(call, variant, mode), inputs,
                                         outputs, call.count(), call.random_period());
    }
  } catch (const TargetFailure&) {
    return false;
  }
  return true;
}

// They may have faults of their own, and still leave the state that matters.
void make_earlier_calls(Target& target, const ConversionCase& saved, std::size_t variant) {
  for (const SavedCall& call : saved.earlier) make_call(target, call, variant, 0);
}

class CaseTrial {
 public:
  CaseTrial(Target& target, const ConversionCase& saved, const Policy& policy)
      : target_(target),
        saved_(saved),
        policy_(policy),
        inputs_(saved),
        trial_(target, saved.cell, policy, inputs_),
        key_(trial_.key_of(inputs_.ids_in(saved))),
        support_(judged_support(target, saved.cell, policy)),
        ways_(ways_to_call(target, support_)) {}

  Trial& trial() { return trial_; }

  void check_as_saved() {
    if (saved_.is_lone_input()) return check_lone_input(trial_, ways_, saved_.offset);
    const std::size_t variant = variant_of(target_, saved_);
    make_earlier_calls(target_, saved_, variant);
    check(layout_of(saved_, variant,
                    support_.has(saved_.flags_mode) ? saved_.flags_mode : FlagsMode::none));
  }

  void check_other_ways(Evidence evidence) {
    for (const Layout& way : ways_) {
      if (!saved_.is_lone_input()) check(layout_of(saved_, way.variant, way.flags_mode));
    }
    if (saved_.is_lone_input() && evidence == Evidence::probe && !trial_.has_fault())
      trial_.check(key_, key_.cycled(kLongCall), {});
    // An empty call compares nothing.
    if (saved_.inputs.empty()) check_lone_input(trial_, ways_);
    if (!target_.shares_our_memory() || trial_.has_failed_call()) return;
    // A fuzzer's bytes give one offset, and no edge.
    const Layout& way = ways_[(saved_.count() + saved_.offset) % ways_.size()];
    check({way.variant, way.flags_mode, 0, saved_.offset});
    check({way.variant, way.flags_mode, saved_.offset, 0});
    for (const Edge edge : {Edge::end, Edge::start})
      check({way.variant, way.flags_mode, 0, 0, edge});
  }

  // A fault that chance decides needs many tries.
  const BiasVerdict& draw() {
    if (saved_.cell.round == Round::stochastic && !saved_.inputs.empty()) {
      bias_ = measure_bias(trial_, target_, policy_, ways_,
                           std::span(inputs_.codes).first(inputs_.own), Drawing::brief);
    }
    return bias_;
  }

  Results conclude(Evidence evidence) {
    // A fuzzer's call may have been of a shape that fails, and its inputs are right all the same.
    if (trial_.resume_after_bad_shapes() && key_.size() > 0)
      trial_.check(key_, key_.cycled(in_whole_blocks(key_.size())), {});
    Results results;
    conclude_trial(trial_, policy_, support_, evidence,
                   hash_of_inputs(std::span(inputs_.codes).first(inputs_.own)), bias_, results);
    for (auto& entry : results.findings) {
      Witness& witness = entry.second.witness;
      if (saved_.earlier.empty()) break;
      witness.earlier = saved_.earlier;
      if (witness.call) continue;
      const Codes period = saved_.period();
      witness.call = saved_;
      witness.index =
          std::find(period.begin(), period.end(), witness.answer.input) - period.begin();
    }
    // Cases may repeat each other's inputs.
    results.cells[saved_.cell].enumerated = false;
    return results;
  }

 private:
  void check(const Layout& layout) { trial_.check(key_, key_.cycled(saved_.count()), layout); }

  Target& target_;
  const ConversionCase& saved_;
  const Policy& policy_;
  TrialInputs inputs_;
  Trial trial_;
  AnswerKey key_;
  Support support_;
  std::vector<Layout> ways_;
  BiasVerdict bias_;
};

}  // namespace

Results exercise_case(Target& target, const ConversionCase& saved, const Policy& policy,
                      Evidence evidence) {
  CaseTrial run(target, saved, policy);
  run.check_as_saved();
  run.check_other_ways(evidence);
  if (evidence == Evidence::probe) run.draw();
  return run.conclude(evidence);
}

bool case_shows(Target& target, const ConversionCase& saved, const Policy& policy, Fault fault,
                const Sample& answer) {
  CaseTrial run(target, saved, policy);
  if (!has_answer(fault)) run.trial().blame_nothing();
  run.check_as_saved();
  if (fault == Fault::bias) return run.draw().witness.has_value();
  if (!run.trial().shows(fault, answer)) run.draw();
  return run.trial().shows(fault, answer);
}

std::optional<std::uint64_t> places_of_answer(Target& target, const ConversionCase& saved,
                                              const Policy& policy, const Sample& answer) {
  const std::size_t variant = variant_of(target, saved);
  make_earlier_calls(target, saved, variant);
  if (!make_call(target, saved, variant, expected_result(policy, saved.cell, answer).bits))
    return std::nullopt;
  const std::uint8_t* const output = CallBuffers::of_this_thread().output();
  const Codes period = saved.period();
  const std::size_t count = saved.count();
  std::optional<std::uint64_t> hash;
  for (std::size_t i = 0; i < count; ++i) {
    if (period[i % period.size()] == answer.input &&
        load_element(output, element_size(saved.cell.to), i) == answer.got)
      hash = mix(hash.value_or(0) + i + 1);
  }
  return hash;
}

Results exercise_and_shrink(Target& target, const ConversionCase& saved, const Policy& policy) {
  Results results = exercise_case(target, saved, policy, Evidence::probe);
  for (auto& entry : results.findings) {
    const FindingKey& key = entry.first;
    if (!has_answer(key.fault) || saved.cell.round == Round::stochastic) continue;
    shrink(saved, [&](const ConversionCase& smaller) {
      Results again = exercise_case(target, smaller, policy, Evidence::none);
      if (!again.findings.contains(key)) return false;
      Finding& finding = again.findings.at(key);
      entry.second.witness = std::move(finding.witness);
      auto& intervals = entry.second.intervals;
      intervals.insert(intervals.end(), finding.intervals.begin(), finding.intervals.end());
      // Every wrong answer on the way is more evidence of the cause.
      auto& evidence = entry.second.mismatches;
      evidence.insert(evidence.end(), finding.mismatches.begin(), finding.mismatches.end());
      keep_sample(evidence, kMismatchSampleSize);
      return true;
    });
    join_intervals(entry.second);
  }
  return results;
}

}  // namespace castcheck
