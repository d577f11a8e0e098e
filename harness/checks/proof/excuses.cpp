#include "harness/checks/proof/excuses.h"

#include "harness/judge/known.h"

namespace castcheck {

std::optional<Excuse> excuse_of_cause(const Explanation& explanation, const Conversion& cell,
                                      const Policy& policy) {
  Trace trace = Trace::of(cell, policy, {});
  if (explanation.stage == Explanation::Stage::cell) {
    explanation.apply(trace);
  } else if (!explanation.equivalent) {
    return std::nullopt;
  }
  const Equivalent same = explanation.equivalent.value_or(Equivalent{});
  Conversion last = trace.cell;
  last.round = same.round.value_or(last.round);
  if (same.first) last.from = same.first->to;
  if (is_stochastic(last.round)) return std::nullopt;
  Expectation expectation = expectation_under(trace.policy(), last);
  Rules& rules = expectation.rules;
  rules.flush_in = rules.flush_in || same.flushes_inputs;
  rules.tininess = same.tininess.value_or(rules.tininess);
  if (same.flushes_results) rules.flush_out = FlushOut::underflow_inexact;
  expectation.withheld |= same.missing;

  Excuse excuse{
      .classes = same.only ? class_alone(*same.only) : CaseClasses().set(),
      .prediction = Prediction{last, expectation, same.ignored_bits, same.first, same.spurious}};
  if (same.ignored_bits != 0)
    excuse.classes &= ~(class_alone(CaseClass::nan) | class_alone(CaseClass::infinity));
  return excuse;
}

KnownExcuses excuses_for(const Conversion& cell, const Policy& policy) {
  KnownExcuses excuses;
  const KnownInCell known(cell, policy);
  for (const KnownInCell::Entry& entry : known.entries()) {
    const Deviation& deviation = policy.known[entry.index];
    const Excuse excuse{deviation.fault, entry.classes, deviation.inputs, deviation.answers};
    if (!deviation.answers.empty() || (deviation.cause.empty() && !deviation.exact)) {
      excuses.exact.push_back(excuse);
      continue;
    }
    excuses.of_causes.push_back(excuse);
    for (const Explanation& explanation : entry.explanations) {
      const std::optional<Excuse> predicted = excuse_of_cause(explanation, cell, policy);
      if (!predicted) continue;
      excuses.exact.push_back({excuse.fault,
                               excuse.classes & predicted->classes,
                               excuse.inputs,
                               {},
                               predicted->prediction});
      excuses.exact.back().prediction->is_exact = deviation.exact;
    }
  }
  for (const Deviation& deviation : policy.known) {
    for (const auto& entry : deviation.digests) {
      const FindingKey& key = entry.first;
      if (deviation.judges_each_answer() || key.suite != Suite::conversion || key.cell != cell)
        continue;
      excuses.of_digests.push_back({key.fault, class_alone(key.case_class)});
    }
  }
  return excuses;
}

std::vector<Excuse> excuses_about(const std::vector<Excuse>& excuses, CaseClass case_class,
                                  Fault fault) {
  std::vector<Excuse> about;
  for (Excuse excuse : excuses) {
    excuse.classes &= class_alone(case_class);
    if (excuse.fault == fault && excuse.classes.any()) about.push_back(std::move(excuse));
  }
  return about;
}

}  // namespace castcheck
