#include "harness/campaign/unit_runner.h"

#include <algorithm>

#include "harness/campaign/worker.h"
#include "harness/cases/curated.h"
#include "harness/checks/blocks/checker.h"
#include "harness/checks/device/checker.h"
#include "harness/checks/elements/exercise.h"
#include "harness/checks/proof/prove.h"
#include "harness/checks/sweep/sweep.h"
#include "harness/os/clock.h"
#include "model/hash.h"
#include "reports/groups.h"
#include "reports/json.h"

namespace castcheck {
namespace {

std::uint64_t curated_vectors_in(const Exercise& work) {
  const auto& vectors = curated_vectors();
  return std::count_if(vectors.begin(), vectors.end(), [&](const CuratedVector& vector) {
    return std::binary_search(work.cells.begin(), work.cells.end(), vector.cell) &&
           std::binary_search(work.inputs.begin(), work.inputs.end(), vector.input);
  });
}

// A cell that gets the same inputs as the unit's. A pair's slices take the cells that no sweep
// does.
Conversion stand_in_for(const Plan& plan, const PairSlice& unit) {
  const Conversion plain{unit.from, unit.to};
  return is_swept(plan, plain) ? Conversion{unit.from, unit.to, Round::stochastic} : plain;
}

// The last pair's are kept.
const Codes& inputs_of(const Plan& plan, const Conversion& cell) {
  static std::optional<std::tuple<std::uint64_t, std::uint64_t, bool, Level, std::uint64_t>>
      kept_for;
  static Codes kept;
  if (!plan.inputs.empty()) return plan.inputs;
  const std::tuple wanted(stable_key(cell.from), stable_key(cell.to), is_swept(plan, cell),
                          plan.level, plan.seed);
  if (kept_for != wanted) kept = level_inputs(cell, plan.level, plan.seed);
  kept_for = wanted;
  return kept;
}

// A worker that the target kills in cell after cell must not start from the first each time.
Results exercise_what_is_left(Target& target, Exercise work) {
  const Legacy* const legacy = work.shapes.log == nullptr ? current_legacy() : nullptr;
  if (legacy == nullptr) return exercise(target, work);
  work.cells_done = legacy->parts.size();
  work.keep_cell = [](const Results& results) { save_part(results_to_json(results)); };
  Results results = exercise(target, work);
  for (const std::string& part : legacy->parts) merge(results, results_from_json(part));
  return results;
}

struct UnitRunner {
  // Consecutive units mostly belong to one pair, so its inputs are kept.
  struct Pair {
    Conversion like;
    std::vector<Conversion> cells;
    std::span<const std::uint64_t> inputs;
    Codes varied;  // once its first unit has run
  };

  const Plan& plan;
  CallPlan calls;
  const std::vector<Conversion>& cells;
  const TargetSpec& spec;
  CallLog* log;
  std::shared_ptr<Target> target;
  std::optional<Pair> last_pair;

  // With the cells that are swept, or are not, as this one is.
  Pair& pair_of(const Conversion& like) {
    const auto is_alike = [&](const Conversion& cell) {
      return cell.from == like.from && cell.to == like.to &&
             is_swept(plan, cell) == is_swept(plan, like);
    };
    if (last_pair && is_alike(last_pair->like)) return *last_pair;
    last_pair = {like};
    std::copy_if(cells.begin(), cells.end(), std::back_inserter(last_pair->cells), is_alike);
    last_pair->inputs = inputs_of(plan, like);
    return *last_pair;
  }

  // A pair's first unit makes the calls that need no more than a few of its inputs.
  ShapeWork shapes_for(Pair& pair, std::uint32_t slice) const {
    using Scope = ShapeWork::Scope;
    if (slice == 0 && pair.varied.empty() && plan.inputs.empty())
      pair.varied = varied_inputs(pair.like.from, pair.like.to, pair.inputs);
    return {slice == 0 ? Scope::pair : Scope::unit, calls,
            plan.level != Level::quick || !plan.inputs.empty(),
            slice == 0 ? std::span(pair.varied) : std::span<std::uint64_t>(), log};
  }

  Results run(const SweepSlice& unit) {
    Pair& pair = pair_of(unit.cell);
    const Sweep work{unit.cell, unit.first(), unit.count(),
                     plan.seed, pair.inputs,  shapes_for(pair, unit.slice)};
    Results results = sweep(*target, work, plan.policy);
    for (const CuratedVector& vector : curated_vectors()) {
      if (vector.cell == work.cell && unit.holds(vector.input)) ++results.curated_vectors;
    }
    return results;
  }

  Results run(const ProofWork& unit) {
    const Conversion& cell = unit.cell;
    Pair& pair = pair_of(cell);
    Random identity{plan.seed, stable_key(cell.from), stable_key(cell.to)};
    const Exercise sample{
        {&cell, 1}, pair.inputs, plan.policy, identity.next(), shapes_for(pair, 0)};
    Results results = prove(*target, *plan.circuit, sample);
    results.curated_vectors = curated_vectors_in(sample);
    return results;
  }

  Results run(const CheckGroup* group) {
    return check_scenarios(*target, plan.policy, group->suite, [&](ScenarioSink& sink) {
      group->run(sink, {plan.level, plan.seed});
    });
  }

  Results run(const BlockWork& unit) {
    return unit.slice ? sweep_blocks(*target, plan.policy, *unit.cell, *unit.slice)
                      : check_blocks(*target, plan.policy, *unit.cell, plan.level, plan.seed);
  }

  Results run(const Case* saved) {
    if (const auto* block = std::get_if<BlockCase>(saved))
      return check_block_case(*target, plan.policy, *block, Causes::sought);
    if (const auto* conversion = std::get_if<ConversionCase>(saved)) {
      if (plan.shrink) return exercise_and_shrink(*target, *conversion, plan.policy);
      return exercise_case(*target, *conversion, plan.policy, Evidence::probe);
    }
    if (const auto* parser = std::get_if<ParserCase>(saved)) return plan.replay_parser(*parser);
    return check_scenarios(*target, plan.policy, suite_of(*saved), [&](ScenarioSink& sink) {
      sink.begin(std::get<ScriptCase>(*saved).check);
      sink.run(std::get<ScriptCase>(*saved).scenario);
    });
  }

  Results run(const PairSlice& unit) {
    Pair& pair = pair_of(stand_in_for(plan, unit));
    const std::span<const std::uint64_t> inputs = unit.inputs_among(pair.inputs);
    const std::size_t first = inputs.data() - pair.inputs.data();
    Random identity{plan.seed, stable_key(unit.from), stable_key(unit.to), unit.slice};
    const Exercise work{pair.cells, inputs, plan.policy, identity.next(),
                        shapes_for(pair, unit.slice)};
    Results results = exercise_what_is_left(*target, work);
    // No input is tried between two units, so an interval may go on from the one before.
    for (auto* findings : {&results.findings, &results.excused}) {
      for (auto& entry : *findings) {
        if (entry.first.cell.round == Round::stochastic) continue;
        Interval& lowest = entry.second.intervals.front();
        if (first > 0 && lowest.first == work.inputs.front())
          lowest.first = pair.inputs[first - 1] + 1;
      }
    }
    results.curated_vectors = curated_vectors_in(work);
    return results;
  }

  Results operator()(const Unit& unit) {
    if (!target) target = open_target(spec);
    const Stopwatch watch;
    Results results = std::visit([this](const auto& work) { return run(work); }, unit.work);
    // The checks time themselves.
    if (!results.cells.empty())
      results.seconds[castcheck::pair_of(results.cells.begin()->first)] = watch.seconds();
    return results;
  }
};

}  // namespace

std::function<Results(const Unit&)> unit_runner(const Plan& plan, const CallPlan& calls,
                                                const std::vector<Conversion>& cells,
                                                const TargetSpec& spec, CallLog* log) {
  return UnitRunner{plan, calls, cells, spec, log};
}

bool share_inputs(const Unit& a, const Unit& b) {
  const auto formats_of = [](const Unit& unit) -> std::optional<std::pair<Format, Format>> {
    if (const auto* slice = std::get_if<PairSlice>(&unit.work))
      return std::pair(slice->from, slice->to);
    if (const auto* slice = std::get_if<SweepSlice>(&unit.work))
      return std::pair(slice->cell.from, slice->cell.to);
    return std::nullopt;
  };
  return formats_of(a) && formats_of(a) == formats_of(b);
}

void prepare_unit(const Plan& plan, const Unit& unit) {
  const auto prepare = [&](const Conversion& cell) {
    varied_inputs(cell.from, cell.to, inputs_of(plan, cell));
  };
  if (const auto* slice = std::get_if<PairSlice>(&unit.work)) prepare(stand_in_for(plan, *slice));
  if (const auto* slice = std::get_if<SweepSlice>(&unit.work)) prepare(slice->cell);
}

}  // namespace castcheck
