#include "harness/campaign/unit_runner.h"

#include <algorithm>

#include "harness/cases/curated.h"
#include "harness/checks/device/checker.h"
#include "harness/checks/elements/exercise.h"
#include "harness/checks/sweep/sweep.h"
#include "harness/os/clock.h"
#include "model/hash.h"
#include "reports/groups.h"

namespace castcheck {
namespace {

std::uint64_t curated_vectors_in(const Exercise& work) {
  const auto& vectors = curated_vectors();
  return std::count_if(vectors.begin(), vectors.end(), [&](const CuratedVector& vector) {
    return std::binary_search(work.cells.begin(), work.cells.end(), vector.cell) &&
           std::binary_search(work.inputs.begin(), work.inputs.end(), vector.input);
  });
}

struct UnitRunner {
  // Consecutive units mostly belong to one pair, so its inputs are kept.
  struct Pair {
    Format from;
    Format to;
    std::vector<Conversion> cells;
    Codes inputs;
    Codes varied;  // once its first unit has run
  };

  const Plan& plan;
  CallPlan calls;
  const std::vector<Conversion>& cells;
  const TargetSpec& spec;
  CallLog* log;
  std::shared_ptr<Target> target;
  std::optional<Pair> last_pair;

  Pair& pair_of(Format from, Format to) {
    if (last_pair && last_pair->from == from && last_pair->to == to) return *last_pair;
    last_pair = {from, to};
    for (const Conversion& cell : cells) {
      if (cell.from == from && cell.to == to) last_pair->cells.push_back(cell);
    }
    last_pair->inputs =
        plan.inputs.empty() ? level_inputs(from, to, plan.level, plan.seed) : plan.inputs;
    return *last_pair;
  }

  // A pair's first unit makes the calls that need no more than a few of its inputs.
  ShapeWork shapes_for(Pair& pair, std::uint32_t slice) const {
    using Scope = ShapeWork::Scope;
    if (slice == 0 && pair.varied.empty() && plan.inputs.empty())
      pair.varied = varied_inputs(pair.from, pair.to, pair.inputs);
    return {slice == 0 ? Scope::pair : Scope::unit, calls,
            plan.level != Level::quick || !plan.inputs.empty(),
            slice == 0 ? std::span(pair.varied) : std::span<std::uint64_t>(), log};
  }

  Results run(const SweepSlice& unit) {
    constexpr std::uint32_t kCount = SweepSlice::kInputs;
    Pair& pair = pair_of(unit.cell.from, unit.cell.to);
    const Sweep work{unit.cell, unit.slice * kCount, kCount,
                     plan.seed, pair.inputs,         shapes_for(pair, unit.slice)};
    Results results = sweep(*target, work, plan.policy);
    for (const CuratedVector& vector : curated_vectors()) {
      if (vector.cell == work.cell && vector.input / kCount == unit.slice)
        ++results.curated_vectors;
    }
    return results;
  }

  Results run(const CheckGroup* group) {
    return check_scenarios(*target, plan.policy, group->suite, [&](ScenarioSink& sink) {
      group->run(sink, {plan.level, plan.seed});
    });
  }

  Results run(const Case* saved) {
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
    Pair& pair = pair_of(unit.from, unit.to);
    const std::size_t first = pair.inputs.size() * unit.slice / unit.slices;
    const std::size_t end = pair.inputs.size() * (unit.slice + 1) / unit.slices;
    Random identity{plan.seed, static_cast<std::uint64_t>(unit.from),
                    static_cast<std::uint64_t>(unit.to), unit.slice};
    const Exercise work{pair.cells, std::span(pair.inputs).subspan(first, end - first), plan.policy,
                        identity.next(), shapes_for(pair, unit.slice)};
    Results results = exercise(*target, work);
    // No input is tried between two units, so an interval may go on from the one before.
    for (auto* findings : {&results.findings, &results.excused}) {
      for (auto& entry : *findings) {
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

}  // namespace castcheck
