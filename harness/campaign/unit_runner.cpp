#include "harness/campaign/unit_runner.h"

#include <algorithm>

#include "harness/campaign/run_case.h"
#include "harness/cases/curated.h"
#include "harness/checks/device/checker.h"
#include "harness/checks/elements/exercise.h"
#include "harness/checks/sweep/sweep.h"
#include "model/hash.h"

namespace castcheck {
namespace {

std::uint64_t curated_vectors_in(const Exercise& work) {
  const auto& vectors = curated_vectors();
  return std::count_if(vectors.begin(), vectors.end(), [&](const CuratedVector& vector) {
    return std::binary_search(work.cells.begin(), work.cells.end(), vector.cell) &&
           std::binary_search(work.inputs.begin(), work.inputs.end(), vector.input);
  });
}

}  // namespace

UnitRunner::Pair& UnitRunner::pair_of(const Unit& unit) {
  if (pair_ && pair_->from == unit.from && pair_->to == unit.to) return *pair_;
  pair_ = {unit.from, unit.to};
  for (const Conversion& cell : cells_) {
    if (cell.from == unit.from && cell.to == unit.to) pair_->cells.push_back(cell);
  }
  pair_->inputs = plan_.inputs.empty() ? level_inputs(unit.from, unit.to, plan_.level, plan_.seed)
                                       : plan_.inputs;
  return *pair_;
}

Results UnitRunner::run_sweep(const Unit& unit, const Pair& pair) {
  // A round trip to another process costs as much as thousands of conversions.
  constexpr std::uint32_t kBatchForAProcess = 1 << 16;
  const auto count = static_cast<std::uint32_t>((std::uint64_t{1} << 32) / unit.slices);
  Sweep work{*unit.swept, unit.slice * count, count, plan_.seed, pair.inputs};
  if (source_.times_itself) work.batch = kBatchForAProcess;
  Results results = sweep(*target_, work, plan_.policy);
  for (const CuratedVector& vector : curated_vectors()) {
    if (vector.cell == work.cell && vector.input / count == unit.slice) ++results.curated_vectors;
  }
  return results;
}

Results UnitRunner::run(const Unit& unit) {
  if (!target_) target_ = source_.open();
  if (unit.saved != nullptr) return run_case(*target_, *unit.saved, plan_.policy, plan_.shrink);
  if (unit.group != nullptr) {
    Checker checker(*target_, plan_.policy, unit.group->suite);
    unit.group->run(checker, {plan_.level, plan_.seed});
    return checker.take_results();
  }
  const Pair& pair = pair_of(unit);
  if (unit.swept) return run_sweep(unit, pair);
  const std::size_t first = pair.inputs.size() * unit.slice / unit.slices;
  const std::size_t end = pair.inputs.size() * (unit.slice + 1) / unit.slices;
  Random identity{plan_.seed, static_cast<std::uint64_t>(unit.from),
                  static_cast<std::uint64_t>(unit.to), unit.slice};
  const Exercise work{pair.cells, std::span(pair.inputs).subspan(first, end - first), plan_.policy,
                      identity.next(), plan_.level != Level::quick || !plan_.inputs.empty()};
  Results results = exercise(*target_, work);
  // No input is tried between two units, so an interval may go on from the one before.
  for (auto& entry : results.findings) {
    Interval& lowest = entry.second.intervals.front();
    if (first > 0 && lowest.first == work.inputs.front()) lowest.first = pair.inputs[first - 1] + 1;
  }
  results.curated_vectors = curated_vectors_in(work);
  return results;
}

}  // namespace castcheck
