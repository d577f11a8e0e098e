#include "harness/campaign/recheck.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/hash.h"
#include "model/text.h"
#include "reports/json.h"

namespace castcheck {
namespace {

template <class Map, class Same>
bool same_entries(const Map& a, const Map& b, Same same) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const auto& x, const auto& y) {
    return x.first == y.first && same(x.second, y.second);
  });
}

// Times, messages and instruction sets may differ between two starts.
bool same_answers(const Results& a, const Results& b) {
  const auto same_counts = [](const auto& x, const auto& y) {
    return x.counts == y.counts && x.open_hash == y.open_hash;
  };
  const auto same_cell = [&](const CellResult& x, const CellResult& y) {
    return x.flags_checked == y.flags_checked &&
           std::equal(x.classes.begin(), x.classes.end(), y.classes.begin(), same_counts);
  };
  const auto same_finding = [](const Finding& x, const Finding& y) { return x.digest == y.digest; };
  return same_entries(a.cells, b.cells, same_cell) &&
         same_entries(a.checks, b.checks, same_counts) &&
         same_entries(a.findings, b.findings, same_finding) &&
         same_entries(a.excused, b.excused, same_finding);
}

}  // namespace

void Recheck::offer(std::size_t unit, const Results& results) {
  constexpr std::size_t kUnits = 8;
  // Wrong answers that chance decides are not the same twice.
  const auto is_drawn = [](const auto& entry) {
    return entry.first.cell.round == Round::stochastic;
  };
  if (std::any_of(results.findings.begin(), results.findings.end(), is_drawn) ||
      std::any_of(results.excused.begin(), results.excused.end(), is_drawn)) {
    return;
  }
  if (kept_.size() == kUnits && mix(unit) > kept_.rbegin()->first) return;
  kept_[mix(unit)] = {unit, results};
  if (kept_.size() > kUnits) kept_.erase(std::prev(kept_.end()));
}

std::size_t Recheck::run(const PoolOptions& options,
                         const std::function<std::string(std::size_t)>& work,
                         const std::string& folder) const {
  std::vector<std::size_t> units;
  for (const auto& entry : kept_) units.push_back(entry.second.first);
  const auto compare = [&](std::size_t unit, const std::string& json) {
    if (same_answers(kept_.at(mix(unit)).second, results_from_json(json))) return;
    throw std::runtime_error(
        fmt::format("cannot resume: the target's answers in work unit {} are no longer those of "
                    "the journal in {}; "
                    "run without --resume",
                    unit, in_quotes(folder)));
  };
  if (!run_in_workers(units, options, work, compare)) throw std::runtime_error("interrupted");
  return units.size();
}

}  // namespace castcheck
