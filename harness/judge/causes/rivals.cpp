// Tells a term from the others that fit the same answers.
#include <algorithm>

#include "harness/cases/inputs.h"
#include "harness/judge/causes/diagnosis.h"

namespace castcheck {

Codes inputs_near(const Theory& theory, std::size_t term) {
  constexpr std::size_t kChosen = 12;
  const CellEvidence& evidence = *theory.evidence;
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < evidence.rows.size(); ++i) {
    const Row& row = evidence.rows[i];
    if (theory.is_wrong(row) && theory.agrees(row, theory.predict_by(theory.terms[term], row)))
      wrong.push_back(i);
  }
  const Format from = evidence.cell.from;
  Codes codes;
  for (const std::size_t i : spread_of(evidence, wrong, kChosen)) {
    const std::uint64_t input = evidence.rows[i].answer.input;
    codes.insert(codes.end(), {(input - 1) & code_mask(from), (input + 1) & code_mask(from)});
    for (int bit = 0; bit < info(from).bits; ++bit)
      codes.push_back(input ^ std::uint64_t{1} << bit);
  }
  sort_distinct(codes);
  return codes;
}

std::vector<Rival> rivals_of(const Theory& theory, std::size_t term,
                             std::span<const std::uint64_t> pool) {
  constexpr int kAsPlain = 5;
  const CellEvidence& evidence = *theory.evidence;
  const Term& chosen = theory.terms[term];
  std::vector<Row> unasked;
  std::set<std::string> seen = {chosen.explanation.id};
  std::vector<Rival> rivals;
  for (const Term& other : chosen.alike) {
    const Explanation& explanation = other.explanation;
    const bool has_one_answer = explanation.names_one_answer() && !other.scope.patchy &&
                                chosen.explanation.names_one_answer() && !chosen.scope.patchy;
    if (other.cost > chosen.cost + kAsPlain || !has_one_answer ||
        explanation.reach == Explanation::Reach::description || !seen.insert(explanation.id).second)
      continue;
    if (unasked.empty()) {
      Codes inputs = inputs_near(theory, term);
      inputs.insert(inputs.end(), pool.begin(), pool.end());
      for (const std::uint64_t input : inputs) {
        for (const Row& row : evidence.rows_asking(input)) unasked.push_back(row);
      }
    }
    const auto differ = [&](Row row) {
      const reference::Result ours = theory.predict(row);
      row.answer = {row.answer.input, ours.bits, ours.flags, row.answer.random};
      return evidence.binds(theory.aspect, row) &&
             !theory.agrees(row, theory.predict(row, &other, &chosen));
    };
    const auto refutes = [&](const Row& row) {
      return evidence.binds(theory.aspect, row) &&
             !theory.agrees(row, theory.predict(row, &other, &chosen)) &&
             theory.agrees(row, theory.predict(row));
    };
    const auto telling = std::find_if(unasked.begin(), unasked.end(), differ);
    if (telling != unasked.end() &&
        std::none_of(evidence.rows.begin(), evidence.rows.end(), refutes))
      rivals.push_back({&other, telling->answer.input});
  }
  return rivals;
}

}  // namespace castcheck
