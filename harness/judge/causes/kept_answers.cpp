#include "harness/judge/causes/kept_answers.h"

#include <algorithm>

#include "harness/cases/inputs.h"
#include "harness/judge/judge.h"
#include "model/hash.h"

namespace castcheck {
namespace {

constexpr std::uint32_t kWidestVector = 64;

// Inputs that have two answers outside the tail, of which one is wrong.
UnsteadyInputs with_two_answers(const CellEvidence& evidence) {
  UnsteadyInputs unsteady;
  const auto is_wrong = [&](const Row& row) {
    return judge(evidence.policy, evidence.cell, row.right, row.answer).has_value();
  };
  const Row* last = nullptr;
  std::array<std::ptrdiff_t, kCaseClassCount> lead{};  // of the unsteady, among repeated inputs
  for (const Row& row : evidence.rows) {
    if (row.tail_width > 0) continue;
    std::ptrdiff_t& of_class = lead[static_cast<std::size_t>(row.right.case_class)];
    if (last != nullptr && last->answer.input == row.answer.input &&
        (is_wrong(*last) || is_wrong(row))) {
      of_class += unsteady.inputs.insert(row.answer.input).second ? 2 : 0;
    } else if (row.times > 1 && is_wrong(row)) {
      --of_class;
    }
    last = &row;
  }
  constexpr std::ptrdiff_t kClearLead = 8;
  for (std::size_t i = 0; i < kCaseClassCount; ++i) unsteady.classes[i] = lead[i] >= kClearLead;
  return unsteady;
}

}  // namespace

void KeptAnswers::add(const reference::Result& expected, const Sample& answer) {
  const bool wrong = judge(policy_, cell_, expected, answer).has_value();
  latest_.push_back({answer, 2 * static_cast<std::size_t>(expected.case_class) + (wrong ? 1 : 0)});
  ++count_;
  if (latest_.size() < kWidestVector) return;
  shelve(latest_.front());
  latest_.pop_front();
}

void KeptAnswers::shelve(const Latest& latest) {
  const std::size_t room = latest.shelf % 2 == 1 ? 1 << 17 : 1 << 14;
  Shelf& shelf = shelves_[latest.shelf];
  std::vector<CountedAnswer>& answers = shelf.answers;
  if (mix(latest.answer.input) > shelf.highest_hash) return;
  answers.push_back({latest.answer, 1});
  if (answers.size() < 2 * room) return;
  std::sort(answers.begin(), answers.end(), [](const CountedAnswer& a, const CountedAnswer& b) {
    return std::pair(mix(a.answer.input), a.answer) < std::pair(mix(b.answer.input), b.answer);
  });
  std::size_t kept = 0;
  for (std::size_t i = 1; i < answers.size(); ++i) {
    if (answers[i].answer == answers[kept].answer) {
      answers[kept].times += answers[i].times;
    } else {
      answers[++kept] = answers[i];
    }
  }
  answers.resize(std::min(kept + 1, room));
  if (kept >= room) shelf.highest_hash = mix(answers.back().answer.input) - 1;
}

std::vector<Row> KeptAnswers::take_rows(const CellEvidence& evidence) {
  constexpr std::uint32_t kNarrowestVector = 4;
  const bool has_tail = order_ == Order::of_one_call && count_ >= 4 * std::uint64_t{kWidestVector};
  std::vector<Row> rows;
  std::uint64_t index = count_ - latest_.size();
  for (const Latest& latest : latest_) {
    CountedAnswer observed{latest.answer, 1};
    for (std::uint32_t width = kWidestVector; has_tail && width >= kNarrowestVector; width /= 2) {
      if (index >= count_ / width * width) observed.tail_width = width;
    }
    rows.push_back(evidence.row_of(observed));
    ++index;
  }
  for (const Shelf& shelf : shelves_) {
    for (const CountedAnswer& observed : shelf.answers) rows.push_back(evidence.row_of(observed));
  }
  return rows;
}

CellFindings KeptAnswers::diagnose(Results& results, SearchBudget& budget) {
  CellFindings findings;
  for (auto entry = results.findings.lower_bound({.cell = cell_, .case_class = CaseClass::nan});
       entry != results.findings.end() && entry->first.suite == Suite::conversion &&
       entry->first.cell == cell_;
       ++entry) {
    if (has_answer(entry->first.fault)) findings.emplace_back(entry->first, &entry->second);
  }
  if (findings.empty()) return findings;
  CellEvidence evidence{cell_, policy_};
  evidence.add(take_rows(evidence));
  Unsteadiness unsteady;
  unsteady.between_calls = with_two_answers(evidence);
  unsteady.follows_the_call = false;
  std::erase_if(evidence.rows, [&](const Row& row) { return unsteady.between_calls.has(row); });
  uncount_known(evidence, evidence.rows, Fault::flags);
  Diagnosis(evidence, budget)
      .explain(findings, {true, unsteady, probe_inputs(cell_.from, cell_.to)});
  return findings;
}

}  // namespace castcheck
