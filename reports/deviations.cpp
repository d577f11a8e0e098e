#include "reports/deviations.h"

#include <algorithm>
#include <tuple>

#include "model/text.h"

namespace castcheck {
namespace {

Deviation deviation_for(const FindingKey& key, const Finding& finding) {
  Deviation deviation{.reason = "not yet explained", .fault = key.fault, .check = key.check};
  if (finding.cause.fits()) deviation.reason = finding.cause.text;
  if (finding.cause.fits() && key.fault != Fault::position) deviation.cause = finding.cause.id;
  if (!has_answer(key.fault)) deviation.reason = printable(finding.witness.detail);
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
