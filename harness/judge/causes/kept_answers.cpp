#include "harness/judge/causes/kept_answers.h"

#include <algorithm>

#include "harness/cases/inputs.h"
#include "harness/judge/judge.h"
#include "model/hash.h"

namespace castcheck {
namespace {

constexpr std::uint32_t kWidestVector = 64;

std::uint64_t lot_of(const CountedAnswer& counted) { return mix(counted.index.value_or(0)); }

// Inputs that have two answers, of which one is wrong. Several put every answer in doubt.
UnsteadyInputs with_two_answers(const CellEvidence& evidence) {
  constexpr std::size_t kSeveral = 4;
  const auto is_wrong = [&](const Row& row) {
    return judge(evidence.policy, evidence.cell, row.right, row.answer).has_value();
  };
  UnsteadyInputs unsteady;
  if (evidence.cell.round == Round::stochastic) return unsteady;
  for (std::size_t i = 1; i < evidence.rows.size(); ++i) {
    const Row& last = evidence.rows[i - 1];
    const Row& row = evidence.rows[i];
    if (last.answer.input == row.answer.input && last.answer.random == row.answer.random &&
        last.answer != row.answer && (is_wrong(last) || is_wrong(row))) {
      unsteady.inputs.insert(row.answer.input);
    }
  }
  if (unsteady.inputs.size() >= kSeveral) unsteady.classes.set();
  return unsteady;
}

}  // namespace

void KeptAnswers::add(const reference::Result& expected, const Sample& answer) {
  const bool wrong =
      judge(first_answers_.policy, first_answers_.cell, expected, answer).has_value();
  latest_.push_back({{answer, 1, 0, count_++},
                     2 * static_cast<std::size_t>(expected.case_class) + (wrong ? 1 : 0)});
  if (latest_.size() < kWidestVector) return;
  const Latest oldest = latest_.front();
  latest_.pop_front();
  shelve(oldest);
}

void KeptAnswers::shelve(const Latest& latest) {
  const bool wrong = latest.shelf % 2 == 1;
  constexpr std::size_t kRoom = 1 << 16;
  Shelf& shelf = shelves_[latest.shelf];
  std::vector<CountedAnswer>& answers = shelf.answers;
  if ((wrong && sets_aside(latest.counted)) || lot_of(latest.counted) > shelf.highest_hash) return;
  answers.push_back(latest.counted);
  if (answers.size() < 2 * kRoom) return;
  if (wrong && !first_diagnosis_) form_first_theory();
  if (answers.size() <= kRoom) return;
  const auto cut = answers.begin() + static_cast<std::ptrdiff_t>(kRoom);
  std::nth_element(answers.begin(), cut, answers.end(),
                   [](const auto& a, const auto& b) { return lot_of(a) < lot_of(b); });
  shelf.highest_hash = lot_of(*cut) - 1;
  answers.resize(kRoom);
}

void KeptAnswers::form_first_theory() {
  first_answers_.add(rows());
  SearchBudget budget;
  first_diagnosis_.emplace(first_answers_, budget);
  for (std::size_t i = 1; i < shelves_.size(); i += 2)
    std::erase_if(shelves_[i].answers,
                  [&](const CountedAnswer& wrong) { return sets_aside(wrong); });
}

bool KeptAnswers::sets_aside(const CountedAnswer& wrong) {
  constexpr std::size_t kMostSurprises = 1 << 16;
  if (!first_diagnosis_ || surprises_.size() == kMostSurprises) return false;
  const Row row = first_answers_.row_of(wrong);
  const bool of_values = first_diagnosis_->theory(Aspect::values).is_wrong(row);
  const Theory& theory = first_diagnosis_->theory(of_values ? Aspect::values : Aspect::flags);
  const std::optional<Theory::Blame> blame = theory.blame(row);
  // A scope that was cut to the first answers cannot speak for later ones.
  if (blame && !theory.terms[blame->term].scope.is_tailored()) return false;
  surprises_.push_back(wrong);
  return true;
}

std::vector<Row> KeptAnswers::rows() const {
  constexpr std::uint32_t kNarrowestVector = 4;
  const bool has_places =
      order_ == Order::of_one_call && count_ >= 4 * std::uint64_t{kWidestVector};
  std::vector<Row> all;
  const auto take = [&](CountedAnswer counted) {
    for (std::uint32_t width = kWidestVector; has_places && width >= kNarrowestVector; width /= 2) {
      if (counted.index >= count_ / width * width) counted.tail_width = width;
    }
    if (!has_places) counted.index.reset();
    all.push_back(first_answers_.row_of(counted));
  };
  for (const Latest& latest : latest_) take(latest.counted);
  for (const Shelf& shelf : shelves_)
    std::for_each(shelf.answers.begin(), shelf.answers.end(), take);
  std::for_each(surprises_.begin(), surprises_.end(), take);
  return all;
}

CellFindings KeptAnswers::diagnose(Results& results, SearchBudget& budget) {
  const Conversion& cell = first_answers_.cell;
  CellFindings findings;
  for (auto entry = results.findings.lower_bound({.cell = cell, .case_class = CaseClass::nan});
       entry != results.findings.end() && entry->first.suite == Suite::conversion &&
       entry->first.cell == cell;
       ++entry) {
    if (has_answer(entry->first.fault) && entry->first.fault != Fault::bias)
      findings.emplace_back(entry->first, &entry->second);
  }
  if (findings.empty()) return findings;
  CellEvidence evidence{cell, first_answers_.policy, {}, false};
  evidence.add(rows());
  uncount_known(evidence, evidence.rows, Fault::flags);
  Unsteadiness unsteady;
  unsteady.between_calls = with_two_answers(evidence);
  Diagnosis(evidence, budget).explain(findings, {true, unsteady, probe_inputs(cell.from, cell.to)});
  return findings;
}

}  // namespace castcheck
