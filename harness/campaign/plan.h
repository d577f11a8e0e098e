// What a campaign checks, and its division into work units.
#pragma once

#include "harness/cases/case.h"
#include "harness/cases/inputs.h"
#include "harness/cases/scenarios/groups.h"
#include "harness/targets/offers.h"
#include "harness/targets/spec.h"
#include "reports/report.h"

namespace castcheck {

class Circuit;

struct Plan {
  std::vector<Conversion> cells;  // ascending
  Level level = Level::standard;
  std::uint64_t seed = kDefaultSeed;
  Policy policy;
  Codes inputs;  // if any, these replace the level's
  std::set<ExtraCall> extra_calls;
  bool device_suite = false;
  bool scalar_suite = false;
  std::vector<BlockCell> block_cells;  // as the target serves them
  std::vector<Case> cases;             // if any, only these run; `cells` lists theirs
  bool shrink = false;                 // the cases that fail
  std::function<Results(const ParserCase&)> replay_parser;  // needed only for such cases
  std::shared_ptr<const Circuit> circuit;                   // if any, each cell is proved
};

// The plan that replays these cases.
Plan plan_of_cases(std::vector<Case> cases, Policy policy);

// Of the inputs that the level gives a pair, in all of its cells.
struct PairSlice {
  Format from = Format::f32;
  Format to = Format::f32;
  std::uint32_t slice = 0;
  std::uint32_t slices = 1;

  std::span<const std::uint64_t> inputs_among(std::span<const std::uint64_t> all) const {
    const std::size_t first = all.size() * slice / slices;
    return all.subspan(first, all.size() * (slice + 1) / slices - first);
  }
};

// Whether the cell's units are slices of a sweep, and not of its pair's inputs.
bool is_swept(const Plan& plan, const Conversion& cell);

// Of all inputs of one cell.
struct SweepSlice {
  static constexpr std::uint32_t kFewest = 64;
  Conversion cell;
  std::uint32_t slice = 0;
  std::uint32_t slices = kFewest;  // a power of two

  static SweepSlice holding(const Conversion& cell, std::uint32_t slices, std::uint64_t input) {
    return {cell, static_cast<std::uint32_t>(input / (code_mask(cell.from) / slices + 1)), slices};
  }
  std::uint32_t count() const { return code_mask(cell.from) / slices + 1; }
  std::uint32_t first() const { return slice * count(); }
  bool holds(std::uint64_t input) const { return input - first() < count(); }
};

// Into how many slices the cell's sweep divides; see CallPlan.
std::uint32_t sweep_slices(const Conversion& cell, std::uint64_t finer_slices);

// A block cell's boundaries, or one slice of its exhaustive pass.
struct BlockWork {
  const BlockCell* cell = nullptr;
  std::optional<std::uint32_t> slice;
};

// All of one cell: its proof, and the simulation of the level's inputs.
struct ProofWork {
  Conversion cell;
};

// A part of the plan. Its result depends on nothing but its identity and the plan.
struct Unit {
  std::variant<PairSlice, SweepSlice, const CheckGroup*, const Case*, BlockWork, ProofWork> work;
  double weight = 1;  // a rough cost, for the shards and the time left
};

// Only what the target offers.
std::vector<Unit> divide_into_units(const Plan& plan, const Offers& offers,
                                    std::uint64_t shards = 1);

// The more cells and ways to call them, the more the long calls are shared out.
CallPlan plan_calls(const Plan& plan, const Offers& offers, std::size_t variants,
                    const TargetSpec& target, std::uint64_t shards = 1);

// The indices of the shard's units, ascending. The shards' weights are as even as the units allow.
std::vector<std::size_t> units_of_shard(const std::vector<Unit>& units, const Shard& shard);

}  // namespace castcheck
