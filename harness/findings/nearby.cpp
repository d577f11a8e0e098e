// The target's answers around a witness, which report.html plots.
#include "harness/findings/describe.h"

#include "harness/judge/judge.h"
#include "harness/text/values.h"
#include "model/stochastic.h"
#include "reports/prominent.h"

namespace castcheck {
namespace {

constexpr std::size_t kPlottedFindings = 1000;

std::vector<NearbyAnswer> nearest_evidence(const Report& report, const Conversion& cell,
                                           const Sample& witness) {
  // Of two answers to one input, the first stays: a wrong one before a right one.
  std::map<std::uint64_t, std::uint64_t> answers = {{witness.input, witness.got}};
  const auto add = [&](const std::vector<Sample>& samples) {
    for (const Sample& sample : samples) answers.emplace(sample.input, sample.got);
  };
  const Results& results = report.results;
  for (auto it = results.findings.lower_bound({.cell = cell, .case_class = CaseClass::nan});
       it != results.findings.end() && it->first.suite == Suite::conversion &&
       it->first.cell == cell;
       ++it) {
    if (has_answer(it->first.fault)) add(it->second.mismatches);
  }
  if (results.cells.contains(cell)) add(results.cells.at(cell).matches);

  auto first = answers.find(witness.input);
  auto end = std::next(first);
  for (std::size_t i = 0; i < kNearbyEachSide; ++i) {
    if (first != answers.begin()) --first;
    if (end != answers.end()) ++end;
  }
  std::vector<NearbyAnswer> nearby;
  for (; first != end; ++first) {
    const auto [input, got] = *first;
    nearby.push_back({input, expected_result(report.policy, cell, input).bits, got});
  }
  return nearby;
}

}  // namespace

void describe_nearby_answers(Report& report) {
  std::size_t plotted = 0;
  for (const FindingEntry& entry : by_prominence(group_findings(report.results))) {
    const FindingKey& key = entry.key;
    Witness& witness = report.results.at(key).witness;
    std::vector<NearbyAnswer>& nearby = witness.nearby;
    // A plot has one answer for each input.
    if (key.suite != Suite::conversion || is_stochastic(key.cell.round) ||
        !has_wrong_value(key.fault, witness) || plotted++ >= kPlottedFindings) {
      if (!report.shard) nearby.clear();
      continue;
    }
    if (nearby.size() < 2 && !report.shard)
      nearby = nearest_evidence(report, key.cell, witness.answer);
    for (NearbyAnswer& answer : nearby) {
      answer.input_text = value_text(key.cell.from, answer.input);
      answer.expected_text = value_text(key.cell.to, answer.expected);
      answer.got_text = value_text(key.cell.to, answer.got);
    }
  }
}

}  // namespace castcheck
