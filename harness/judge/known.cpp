#include "harness/judge/known.h"

#include <fnmatch.h>

#include <algorithm>

namespace castcheck {
namespace {

Deviation deviation_for(const FindingKey& key, const Finding& finding) {
  Deviation deviation{.reason = "not yet explained", .fault = key.fault, .check = key.check};
  if (finding.cause.fits()) deviation.reason = finding.cause.text;
  if (finding.cause.fits() && key.fault != Fault::position) deviation.cause = finding.cause.id;
  if (!has_answer(key.fault)) deviation.reason = finding.witness.detail;
  if (key.suite != Suite::conversion) return deviation;

  const Conversion& cell = key.cell;
  deviation.cells = {{cell.from}, {cell.to}, {cell.round}, {cell.saturate}, {cell.profile}};
  deviation.classes = {key.case_class};
  deviation.example = finding.witness.answer.input;
  // Which inputs a fault of position or accumulation hits changes with the seed.
  if (deviation.cause.empty() && key.fault <= Fault::flags && !finding.intervals_cut) {
    deviation.inputs = finding.intervals;
  }
  return deviation;
}

}  // namespace

KnownInCell::KnownInCell(const Conversion& cell, const Policy& policy)
    : cell_(cell), policy_(policy) {
  for (std::size_t index = 0; index < policy.known.size(); ++index) {
    const Deviation& deviation = policy.known[index];
    if (!is_about(deviation, {.cell = cell})) continue;
    Entry& entry = entries_.emplace_back(Entry{index});
    if (deviation.cause.empty()) continue;
    entry.explanations = explanations_for(cell, policy);
    std::erase_if(entry.explanations,
                  [&](const Explanation& e) { return e.id != deviation.cause; });
  }
}

bool KnownInCell::in_scope(const Entry& entry, CaseClass case_class, std::uint64_t input) const {
  const Deviation& deviation = policy_.known[entry.index];
  const auto holds_input = [&](const Interval& i) { return i.first <= input && input <= i.last; };
  return (deviation.classes.empty() ||
          std::count(deviation.classes.begin(), deviation.classes.end(), case_class) > 0) &&
         (deviation.inputs.empty() ||
          std::any_of(deviation.inputs.begin(), deviation.inputs.end(), holds_input));
}

bool KnownInCell::any_explanation_gives(bool verdict, const Entry& entry,
                                        const Sample& answer) const {
  const Deviation& deviation = policy_.known[entry.index];
  return deviation.cause.empty() ||
         std::any_of(entry.explanations.begin(), entry.explanations.end(),
                     [&](const Explanation& e) {
                       return predicts(e, policy_, cell_, deviation.fault, answer) == verdict;
                     });
}

bool KnownInCell::covers(Fault fault, CaseClass case_class, const Sample& answer) {
  bool covered = false;
  for (Entry& entry : entries_) {
    if (policy_.known[entry.index].fault == fault && in_scope(entry, case_class, answer.input) &&
        any_explanation_gives(true, entry, answer)) {
      entry.use = {true, entry.use.matched + 1};
      covered = true;
    }
  }
  return covered;
}

bool KnownInCell::foresees_failure() const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return !has_answer(policy_.known[entry.index].fault);
  });
}

bool KnownInCell::foresees_failure(CaseClass case_class, std::uint64_t input) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return !has_answer(policy_.known[entry.index].fault) && in_scope(entry, case_class, input);
  });
}

void KnownInCell::note_conforming(CaseClass case_class, const Sample& answer, bool flags_checked) {
  for (Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    const bool of_flags =
        deviation.fault == Fault::flags || deviation.fault == Fault::accumulated_flags;
    if (entry.use.exercised || (of_flags && !flags_checked)) continue;
    if (deviation.example && *deviation.example != answer.input) continue;
    entry.use.exercised = in_scope(entry, case_class, answer.input) &&
                          (deviation.example || any_explanation_gives(false, entry, answer));
  }
}

void KnownInCell::add_uses_to(Results& results) const {
  for (const Entry& entry : entries_) {
    if (entry.use.exercised) results.deviations[entry.index] = entry.use;
  }
}

bool is_about(const Deviation& deviation, const FindingKey& key) {
  if (key.suite == Suite::conversion)
    return deviation.check.empty() && deviation.cells.matches(key.cell);
  return ::fnmatch(deviation.check.c_str(), key.check.c_str(), 0) == 0;
}

std::vector<std::size_t> deviations_covering(const Policy& policy, const FindingKey& key,
                                             Target& target, const TriedScenario& failing) {
  std::vector<std::size_t> covering;
  for (std::size_t index = 0; index < policy.known.size(); ++index) {
    const Deviation& deviation = policy.known[index];
    if (deviation.fault != key.fault || !is_about(deviation, key)) continue;
    if (deviation.cause.empty() ||
        (has_answer(key.fault) && cause_explains(deviation.cause, target, failing))) {
      covering.push_back(index);
    }
  }
  return covering;
}

bool is_wide(const Deviation& deviation) {
  return deviation.cause.empty() && deviation.inputs.empty();
}

std::vector<Deviation> deviations_for(const Report& report) {
  const std::vector<std::size_t> stale = stale_deviations(report);
  std::vector<Deviation> deviations;
  for (std::size_t index = 0; index < report.policy.known.size(); ++index) {
    if (std::count(stale.begin(), stale.end(), index) == 0)
      deviations.push_back(report.policy.known[index]);
  }
  // One entry serves the classes of a cell that share a cause.
  std::map<std::tuple<Conversion, Fault, std::string>, std::size_t> by_cause;
  for (const auto& [key, finding] : report.results.findings) {
    Deviation deviation = deviation_for(key, finding);
    if (key.suite == Suite::conversion && !deviation.cause.empty()) {
      const auto [entry, is_new] =
          by_cause.try_emplace({key.cell, key.fault, deviation.cause}, deviations.size());
      if (!is_new) {
        deviations[entry->second].classes.push_back(key.case_class);
        continue;
      }
    }
    deviations.push_back(std::move(deviation));
  }
  return deviations;
}

}  // namespace castcheck
