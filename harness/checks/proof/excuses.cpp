#include "harness/checks/proof/excuses.h"

#include "harness/judge/known.h"

namespace castcheck {
namespace {

// Of a cause that changes nothing but the cell or the policy, whatever the input.
std::optional<Prediction> prediction_of(const Explanation& explanation, const Conversion& cell,
                                        const Policy& policy, bool is_exact) {
  Trace trace = Trace::of(cell, policy, {});
  if (explanation.stage != Explanation::Stage::cell || !explanation.apply(trace) ||
      is_stochastic(trace.cell.round)) {
    return std::nullopt;
  }
  return Prediction{trace.cell, trace.policy(), is_exact};
}

}  // namespace

KnownExcuses excuses_for(const Conversion& cell, const Policy& policy) {
  KnownExcuses excuses;
  const KnownInCell known(cell, policy);
  for (const KnownInCell::Entry& entry : known.entries()) {
    const Deviation& deviation = policy.known[entry.index];
    Excuse excuse{deviation.fault, entry.classes, deviation.inputs, deviation.answers};
    if (!deviation.answers.empty() || (deviation.cause.empty() && !deviation.exact)) {
      excuses.exact.push_back(excuse);
      continue;
    }
    excuses.of_causes.push_back(excuse);
    for (const Explanation& explanation : entry.explanations) {
      excuse.prediction = prediction_of(explanation, cell, policy, deviation.exact);
      if (excuse.prediction) excuses.exact.push_back(excuse);
    }
  }
  for (const Deviation& deviation : policy.known) {
    for (const auto& entry : deviation.digests) {
      const FindingKey& key = entry.first;
      if (deviation.judges_each_answer() || key.suite != Suite::conversion || key.cell != cell)
        continue;
      excuses.of_digests.push_back(
          {key.fault, CaseClasses().set(static_cast<std::size_t>(key.case_class))});
    }
  }
  return excuses;
}

std::vector<Excuse> excuses_about(const std::vector<Excuse>& excuses, CaseClass case_class,
                                  Fault fault) {
  std::vector<Excuse> about;
  for (Excuse excuse : excuses) {
    excuse.classes &= CaseClasses().set(static_cast<std::size_t>(case_class));
    if (excuse.fault == fault && excuse.classes.any()) about.push_back(std::move(excuse));
  }
  return about;
}

}  // namespace castcheck
