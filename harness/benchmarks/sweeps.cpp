// The exhaustive sweep: against MPFR, with flags, around a plug-in, and on a wrong target.
#include <sys/resource.h>

#include <cstdlib>
#include <map>
#include <numeric>

#include "harness/benchmarks/mpfr_peer.h"
#include "harness/benchmarks/suite.h"
#include "harness/campaign/pool.h"
#include "harness/cases/inputs.h"
#include "harness/checks/sweep/sweep.h"
#include "harness/targets/builtin.h"
#include "harness/targets/plugin/plugin.h"
#include "model/elements.h"

namespace castcheck {
namespace {

using enum Format;

// Every fifth of a campaign's 64 slices. That gives the binades where results change most often
// about the share that they have of all inputs.
constexpr std::uint32_t kSlice = 1 << 26;
constexpr std::uint32_t kSliceStride = 5;
constexpr std::uint32_t kSampledSlices = 13;

// As MPFR and the plug-in alone give no flags either.
const Policy kValuesOnly{.ignore_flags = true};

constexpr std::uint32_t first_of_slice(std::uint32_t index) {
  return index * kSliceStride * kSlice;
}

// clang-format off
constexpr Conversion kToSmallFloats[] = {
    {f32, f16}, {f32, f16, Round::odd}, {f32, bf16}, {f32, bf16, Round::floor}, {f32, e4m3fn},
    {f32, e8m0}, {f32, hif8, Round::round}};
constexpr Conversion kOtherSweeps[] = {
    {f32, hif8, Round::hybrid, false, Profile::ascend}, {f32, i16, Round::floor},
    {f32, i64, Round::round}, {f32, f64}, {f32, f32, Round::floor}, {i32, f32}, {i32, f64}, {i32, hif8}};
// clang-format on

// The built-in implementation as a machine has it whose best instruction set is `set`.
class LimitedTarget : public BuiltinTarget {
 public:
  explicit LimitedTarget(InstructionSet set, std::optional<Round> mode_instead = std::nullopt)
      : mode_instead_(mode_instead) {
    while (supported_instruction_sets()[hidden_] != set) ++hidden_;
  }

  std::vector<std::string> variants() const override {
    const std::vector<std::string> all = BuiltinTarget::variants();
    return {all.begin() + hidden_, all.end()};
  }

  void convert(const Call& call) override {
    Call limited = call;
    limited.variant += hidden_;
    limited.cell.round = mode_instead_.value_or(call.cell.round);
    BuiltinTarget::convert(limited);
  }

 private:
  std::size_t hidden_ = 0;
  std::optional<Round> mode_instead_;
};

const Codes& boundary_inputs(const Conversion& cell) {
  static std::map<std::pair<Format, Format>, Codes> by_pair;
  Codes& inputs = by_pair[{cell.from, cell.to}];
  if (inputs.empty()) inputs = level_inputs(cell.from, cell.to, Level::exhaustive, kDefaultSeed);
  return inputs;
}

// As in a campaign, boundary inputs get their whole exercise too.
void time_slice(benchmark::State& state, Target& target, const Conversion& cell,
                const Policy& policy, bool wrong, std::uint32_t count = kSlice) {
  const Sweep work{cell, first_of_slice(state.range()), count, kDefaultSeed, boundary_inputs(cell)};
  while (state.KeepRunning()) {
    const std::uint64_t mismatches = sweep(target, work, policy).cells.at(cell).counts().mismatched;
    if (wrong ? mismatches < count / 2 : mismatches > 0) {
      throw std::logic_error("the sweep of " + short_name(cell) + " gave an unexpected verdict");
    }
  }
  state.SetItemsProcessed(state.iterations() * count);
}

void add_slices(const std::string& workload, InstructionSet set,
                const std::function<void(benchmark::State&)>& run) {
  add_workload(workload, set, run)
      ->DenseRange(0, kSampledSlices - 1)
      ->Iterations(1)
      ->Repetitions(3);
}

void time_mpfr(benchmark::State& state) {
  std::int64_t items = 0;
  while (state.KeepRunning()) items += round_by_mpfr();
  state.SetItemsProcessed(items);
}

// Each cell is also swept with its flags, for the other goal.
Goal against_mpfr(Goal goal, InstructionSet set, std::span<const Conversion> cells,
                  Goal& with_flags) {
  for (const Conversion& cell : cells) {
    const auto add = [&](const std::string& kind, const Policy& policy) {
      add_slices(kind + short_name(cell), set, [=](benchmark::State& state) {
        LimitedTarget target(set);
        time_slice(state, target, cell, policy, false);
      });
      return kind + short_name(cell);
    };
    goal.comparisons.push_back({add("sweep/", kValuesOnly), "peer/mpfr_f16"});
    with_flags.comparisons.push_back({add("sweep_flags/", {}), goal.comparisons.back().subject});
  }
  return goal;
}

Goal around_a_plugin(InstructionSet set) {
  static constexpr Conversion kCell{f32, e2m1};
  static constexpr std::uint32_t kCount = 1 << 21;
  const char* const path = std::getenv("CASTCHECK_SCALAR_PLUGIN");
  if (path == nullptr)
    throw std::runtime_error("CASTCHECK_SCALAR_PLUGIN is unset; use ./dev bench");
  const auto swept = [=](benchmark::State& state) {
    time_slice(state, *open_plugin(path), kCell, kValuesOnly, false, kCount);
  };
  const auto alone = [=](benchmark::State& state) {
    const auto plugin = open_plugin(path);
    std::vector<std::uint32_t> inputs(1 << 16);
    Bytes results(inputs.size());
    std::iota(inputs.begin(), inputs.end(), first_of_slice(state.range()));
    while (state.KeepRunning()) {
      for (std::uint32_t done = 0; done < kCount; done += inputs.size()) {
        plugin->convert({kCell, 0, inputs.data(), results.data(), inputs.size()});
      }
    }
    state.SetItemsProcessed(state.iterations() * kCount);
  };
  add_slices("plugin/swept", set, swept);
  add_slices("plugin/scalar.c", set, alone);
  return {"time to sweep a scalar plug-in",
          "the plug-in alone in a loop",
          1.3,
          true,
          {{"plugin/scalar.c", "plugin/swept"}}};
}

// Rounding up where the cell says down runs the same kernel, and is wrong on nearly every input.
std::vector<Goal> on_a_wrong_target(InstructionSet set) {
  static constexpr Conversion kCell{f32, bf16, Round::floor};
  const auto time = [=](benchmark::State& state) {
    LimitedTarget target(set, Round::ceil);
    time_slice(state, target, kCell, kValuesOnly, true);
  };
  add_slices("sweep/wrong", set, time);

  for (const Round mode : {Round::floor, Round::ceil}) {
    const auto peak_of_worker = [=](std::size_t /*unit*/) {
      LimitedTarget target(set, mode);
      for (std::uint32_t i = 0; i < kSampledSlices; ++i) {
        sweep(target, {kCell, first_of_slice(i), kSlice, kDefaultSeed, boundary_inputs(kCell)},
              kValuesOnly);
      }
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return std::to_string(usage.ru_maxrss * 1024);
    };
    // Measured now, before other workloads grow the heap that a worker inherits.
    double bytes = 0;
    run_in_workers(std::array<std::size_t, 1>{}, {}, peak_of_worker,
                   [&](auto, auto text) { bytes = std::stod(text); });
    const auto report = [=](benchmark::State& state) {
      while (state.KeepRunning()) state.counters[kBytesCounter] = bytes;
    };
    add_workload(mode == kCell.round ? "peak/right" : "peak/wrong", set, report)->Iterations(1);
  }
  return {{"time to sweep a target that is wrong nearly everywhere",
           "a right one",
           1.5,
           true,
           {{"sweep/" + short_name(kCell), "sweep/wrong"}}},
          {"peak memory of the worker that does so",
           "a right one",
           1.05,
           true,
           {{"peak/wrong", "peak/right"}}}};
}

}  // namespace

std::vector<Goal> add_sweep_workloads(InstructionSet set) {
  add_workload("peer/mpfr_f16", set, time_mpfr)->Iterations(1)->Repetitions(40);
  const std::string mpfr = "MPFR rounding `f32` to `f16`";
  Goal with_flags{"a sweep with flags", "the same without", 0.5};
  std::vector<Goal> goals = {
      against_mpfr({"sweep of `f32` to a float of up to 16 bits", mpfr, 170, false, {}, 100}, set,
                   kToSmallFloats, with_flags),
      against_mpfr({"sweep of any other cell with a 32-bit source", mpfr, 70, false, {}, 45}, set,
                   kOtherSweeps, with_flags)};
  goals.push_back(with_flags);
  goals.push_back(around_a_plugin(set));
  for (Goal& goal : on_a_wrong_target(set)) goals.push_back(std::move(goal));
  return goals;
}

}  // namespace castcheck
