#include "harness/campaign/plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "harness/campaign/revisions.h"
#include "harness/cases/blocks/calls.h"
#include "harness/cases/call_shapes.h"
#include "model/format.h"
#include "model/sweeps.h"

namespace castcheck {
namespace {

constexpr double kWeightOfACheckGroup = 200000;

// Only the size class matters: the parent does not generate inputs.
double rough_input_count(const Plan& plan, Format from, Format to) {
  constexpr double kCostOfTheCalls = 2000;
  if (!plan.inputs.empty() || info(from).bits <= 11) return kCostOfTheCalls;
  const double codes = static_cast<double>(code_mask(from)) + 1;
  if (plan.level == Level::quick) return std::min(codes, 16000.0);
  if (info(from).bits <= 16) return codes;
  if (plan.level == Level::exhaustive) return 2500000;
  const int target_bits = info(to).bits - info(to).padding_bits;
  return std::min(codes, target_bits == 15 || target_bits == 16 ? 400000.0 : 140000.0);
}

std::uint32_t slice_count(const Plan& plan, Format from) {
  if (!plan.inputs.empty() || info(from).bits <= 13) return 1;
  if (plan.level == Level::exhaustive && info(from).bits > 16) return 32;
  return plan.level == Level::quick ? 4 : 8;
}

// Nothing finer where the usual slices give each shard work. Stored shards rely on that.
std::uint64_t finer_slices_for(const Plan& plan, const Offers& offers, std::uint64_t shards) {
  constexpr std::uint64_t kUnitsForAnEvenShare = 8;
  constexpr std::uint64_t kMostSlices = (std::uint64_t{1} << 32) / kLeastFineSlice;
  if (plan.circuit) return 0;
  const std::uint64_t cells =
      std::count_if(offers.cells.begin(), offers.cells.end(),
                    [&](const Conversion& cell) { return is_swept(plan, cell); });
  if (cells == 0 || cells * SweepSlice::kFewest >= shards) return 0;
  std::uint64_t slices = SweepSlice::kFewest;
  while (slices < kMostSlices && cells * slices % shards != 0 &&
         cells * slices / kUnitsForAnEvenShare < shards)
    slices *= 2;
  return slices;
}

void add_sweep_units(const Conversion& cell, std::uint32_t slices, std::vector<Unit>& units) {
  // The end of each slice may cut an interval, and a merge must have room for those pieces.
  static_assert(kReportedIntervals + SweepSlice::kFewest <= kIntervalPieces);
  constexpr double kWeightOfTheLongest = 600000;
  constexpr double kWeightOfBoundaryInputs = 4000;
  const double weight = std::max(
      std::ldexp(kWeightOfTheLongest, info(cell.from).bits - 32) * SweepSlice::kFewest / slices,
      kWeightOfBoundaryInputs);
  for (std::uint32_t slice = 0; slice < slices; ++slice)
    units.push_back({SweepSlice{cell, slice, slices}, weight});
}

void add_block_units(const BlockCell& cell, Level level, std::vector<Unit>& units) {
  constexpr double kWeightOfBoundaries = 400000;
  constexpr double kWeightOfASlice = 1000000;
  units.push_back({BlockWork{&cell}, kWeightOfBoundaries / (level == Level::quick ? 10 : 1)});
  if (level != Level::exhaustive || !can_be_swept(cell)) return;
  for (std::uint32_t slice = 0; slice < kBlockSweepSlices; ++slice)
    units.push_back({BlockWork{&cell, slice}, kWeightOfASlice});
}

std::vector<Unit> units_of_cases(const Plan& plan, const std::vector<Conversion>& cells) {
  std::vector<Unit> units;
  for (const Case& saved : plan.cases) {
    const auto* const conversion = std::get_if<ConversionCase>(&saved);
    if (conversion == nullptr || std::binary_search(cells.begin(), cells.end(), conversion->cell)) {
      units.push_back({&saved});
    }
  }
  return units;
}

}  // namespace

bool is_swept(const Plan& plan, const Conversion& cell) {
  return plan.level == Level::exhaustive && plan.inputs.empty() && can_be_swept(cell);
}

std::uint32_t sweep_slices(const Conversion& cell, std::uint64_t finer_slices) {
  const std::uint64_t most = (code_mask(cell.from) + 1) / kLeastFineSlice;
  return std::max<std::uint64_t>(std::min(finer_slices, most), SweepSlice::kFewest);
}

Plan plan_of_cases(std::vector<Case> cases, Policy policy) {
  std::set<Conversion> cells;
  for (const Case& saved : cases) {
    if (const auto* conversion = std::get_if<ConversionCase>(&saved))
      cells.insert(conversion->cell);
  }
  return {.cells = {cells.begin(), cells.end()},
          .policy = std::move(policy),
          .cases = std::move(cases)};
}

std::vector<Unit> divide_into_units(const Plan& plan, const Offers& offers, std::uint64_t shards) {
  const std::vector<Conversion>& cells = offers.cells;
  if (!plan.cases.empty()) return units_of_cases(plan, cells);
  std::map<Conversion, unsigned> cells_by_pair;  // a cell's order is the same in every process
  const std::uint64_t finer = finer_slices_for(plan, offers, shards);
  std::vector<Unit> units;
  for (const Conversion& cell : cells) {
    if (plan.circuit) {
      units.push_back({ProofWork{cell}});
    } else if (is_swept(plan, cell)) {
      add_sweep_units(cell, sweep_slices(cell, finer), units);
    } else {
      ++cells_by_pair[{cell.from, cell.to}];
    }
  }
  for (const auto& [pair, cell_count] : cells_by_pair) {
    const std::uint32_t slices = slice_count(plan, pair.from);
    const double weight = rough_input_count(plan, pair.from, pair.to) * cell_count / slices;
    for (std::uint32_t slice = 0; slice < slices; ++slice) {
      units.push_back({PairSlice{pair.from, pair.to, slice, slices}, weight});
    }
  }
  for (const CheckGroup& group : check_groups()) {
    const bool wanted = group.suite == Suite::device ? plan.device_suite : plan.scalar_suite;
    if (wanted && offers.has(group.suite)) units.push_back({&group, kWeightOfACheckGroup});
  }
  for (const BlockCell& cell : plan.block_cells) add_block_units(cell, plan.level, units);
  return units;
}

CallPlan plan_calls(const Plan& plan, const Offers& offers, std::size_t variants,
                    const TargetSpec& target, std::uint64_t shards) {
  // In elements over the whole campaign, by kind of target and level. The built-in's cells share a
  // few loops, and an element costs another process or a simulation far more than a plug-in.
  constexpr std::array<std::array<double, 3>, 4> kBudgets = {
      {{4e7, 1e9, 4e12}, {4e8, 8e9, 4e12}, {2e7, 5e8, 1e11}, {4e6, 4e7, 1e10}}};
  ShapeRounds rounds{};
  for (const Support& support : offers.support) {
    for (std::size_t mode = 0; mode < rounds.size(); ++mode) {
      const bool judged =
          mode == 0 || (!plan.policy.ignore_flags && support.has(static_cast<FlagsMode>(mode)));
      if (judged) rounds[mode] += std::max(target.is_builtin() ? variants : 0, support.functions);
    }
  }
  double budget =
      kBudgets[static_cast<std::size_t>(target.kind)][static_cast<std::size_t>(plan.level)];
  // The sanitizers slow every element, and the built-in's portable kernels most.
  if (CASTCHECK_SANITIZED) budget /= target.is_builtin() ? 50 : 5;
  budget = target.call_budget.value_or(budget);
  const bool shares_memory = target.shares_our_memory();
  return {kRevision, plan.cases.empty() ? sharing_limit(rounds, shares_memory, budget) : 0,
          plan.extra_calls, finer_slices_for(plan, offers, shards)};
}

std::vector<std::size_t> units_of_shard(const std::vector<Unit>& units, const Shard& shard) {
  std::vector<std::size_t> heaviest_first(units.size());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  std::stable_sort(heaviest_first.begin(), heaviest_first.end(),
                   [&](std::size_t a, std::size_t b) { return units[a].weight > units[b].weight; });
  // Each goes to the shard with the least so far. Whole numbers keep that the same on any machine.
  std::set<std::pair<std::uint64_t, std::uint64_t>> loads;
  for (std::uint64_t index = 0; index < std::min<std::uint64_t>(shard.count, units.size()); ++index)
    loads.emplace(0, index);
  std::vector<std::size_t> own;
  for (const std::size_t unit : heaviest_first) {
    const auto [load, index] = loads.extract(loads.begin()).value();
    loads.emplace(load + static_cast<std::uint64_t>(units[unit].weight), index);
    if (index == shard.index) own.push_back(unit);
  }
  std::sort(own.begin(), own.end());
  return own;
}

}  // namespace castcheck
