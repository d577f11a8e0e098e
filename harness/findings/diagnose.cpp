#include "harness/findings/diagnose.h"

#include "reports/report.h"

namespace castcheck {
namespace {

void diagnose_samples(const Conversion& cell, const Policy& policy, const CellFindings& findings,
                      const std::vector<Sample>& matches, SearchBudget& budget) {
  if (findings.empty()) return;
  CellEvidence evidence{cell, policy};
  std::vector<Row> rows;
  for (const Sample& match : matches) rows.push_back(evidence.row_of({match}));
  for (const auto& [key, finding] : findings) {
    // Nothing says where in a call such an answer was given.
    if (key.fault == Fault::position) continue;
    rows.push_back(evidence.row_of({finding->witness.answer}));
    for (const Sample& wrong : finding->mismatches) rows.push_back(evidence.row_of({wrong}));
  }
  evidence.add(rows);
  Diagnosis(evidence, budget).explain(findings, {});
}

}  // namespace

std::map<Conversion, CellFindings> undiagnosed_findings(Results& results) {
  std::map<Conversion, CellFindings> by_cell;
  for (auto& [key, finding] : results.findings) {
    if (key.suite == Suite::conversion && has_answer(key.fault) && !finding.mismatches.empty() &&
        !finding.cause.examined) {
      by_cell[key.cell].emplace_back(key, &finding);
    }
  }
  return by_cell;
}

std::vector<Conversion> in_turns(const std::map<Conversion, CellFindings>& cells) {
  std::map<std::pair<Format, Format>, std::size_t> turns;
  std::multimap<std::size_t, Conversion> by_turn;
  for (const auto& entry : cells)
    by_turn.emplace(turns[{entry.first.from, entry.first.to}]++, entry.first);
  std::vector<Conversion> order;
  for (const auto& entry : by_turn) order.push_back(entry.second);
  return order;
}

void diagnose(Results& results, const Policy& policy) {
  SearchBudget budget;
  for (const auto& entry : results.findings) budget.found.insert(entry.second.cause.id);
  const std::map<Conversion, CellFindings> by_cell = undiagnosed_findings(results);
  for (const Conversion& cell : in_turns(by_cell)) {
    CellFindings of_elements;
    CellFindings of_unions;
    for (const auto& entry : by_cell.at(cell))
      (entry.first.fault == Fault::accumulated_flags ? of_unions : of_elements).push_back(entry);
    diagnose_samples(cell, policy, of_elements, results.cells[cell].matches, budget);
    // Answers with one flag byte each say nothing about accumulated flags.
    diagnose_samples(cell, policy, of_unions, {}, budget);
  }
}

}  // namespace castcheck
