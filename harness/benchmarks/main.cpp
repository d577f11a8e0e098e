// Runs the workloads in a shuffled order, and prints the figures and the targets as Markdown.
#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <optional>
#include <utility>

#include "harness/benchmarks/loops.h"

namespace castcheck {
namespace {

constexpr std::array kMeasuredSets = {InstructionSet::avx512, InstructionSet::avx2};

std::string name_in_set(const std::string& workload, InstructionSet set) {
  return fmt::format("{}/{}", workload, name(set));
}

// Keeps the highest figure of each part of a workload: other load only ever lowers a rate.
class Figures : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& workload = run.run_name.function_name;
      const std::string counter = run.counters.contains(kBytesCounter)   ? kBytesCounter
                                  : run.counters.contains(kRatioCounter) ? kRatioCounter
                                                                         : "items_per_second";
      const double figure = run.counters.at(counter) / (counter == kRatioCounter ? 1 : 1e6);
      double& best = best_[workload][run.run_name.args];
      best = std::max(best, figure);
    }
  }

  void print() const {
    fmt::print("| workload | AVX-512 | AVX2 |\n|---|--:|--:|\n");
    std::string previous;
    for (const auto& entry : best_) {
      const std::string workload = entry.first.substr(0, entry.first.rfind('/'));
      if (workload == std::exchange(previous, workload)) continue;
      fmt::print("| `{}` |", workload);
      for (const InstructionSet set : kMeasuredSets) {
        const std::optional<double> figure = find(workload, set);
        fmt::print(" {} |", figure ? fmt::format("{:.1f}", *figure) : "");
      }
      fmt::print("\n");
    }
  }

  std::string verdict(const Goal& goal, InstructionSet set) const {
    std::vector<std::pair<double, std::string>> ratios;
    for (const Comparison& comparison : goal.comparisons) {
      const std::optional<double> subject = find(comparison.subject, set);
      const std::optional<double> baseline =
          comparison.baseline.empty() ? 1.0 : find(comparison.baseline, set);
      if (!subject || !baseline) return "not measured";
      ratios.emplace_back(*subject / *baseline, comparison.subject);
    }
    std::sort(ratios.begin(), ratios.end());
    const auto& [ratio, subject] = goal.at_most ? ratios.back() : ratios.front();
    const double target =
        set == InstructionSet::avx2 ? goal.ratio_on_avx2.value_or(goal.ratio) : goal.ratio;
    const bool holds = goal.at_most ? ratio <= target : ratio >= target;
    return fmt::format("{:.{}f}× {} (`{}`)", ratio, ratio < 10 ? 2 : 0,
                       holds ? "holds" : "**misses**", subject.substr(subject.rfind('/') + 1));
  }

 private:
  std::optional<double> find(const std::string& workload, InstructionSet set) const {
    const auto found = best_.find(name_in_set(workload, set));
    if (found == best_.end()) return std::nullopt;
    double reciprocals = 0;
    for (const auto& part : found->second) reciprocals += 1 / part.second;
    return found->second.size() / reciprocals;
  }

  std::map<std::string, std::map<std::string, double>> best_;
};

void print_goals(const std::vector<Goal>& goals, const Figures& figures) {
  fmt::print("| what | against | target | AVX-512 | AVX2 |\n|---|---|---|---|---|\n");
  for (const Goal& goal : goals) {
    fmt::print("| {} | {} | {}{}×{} |", goal.what, goal.against, goal.at_most ? "at most " : "",
               goal.ratio,
               goal.ratio_on_avx2 ? fmt::format("; AVX2 {}×", *goal.ratio_on_avx2) : "");
    for (const InstructionSet set : kMeasuredSets) fmt::print(" {} |", figures.verdict(goal, set));
    fmt::print("\n");
  }
}

int run_benchmarks(std::vector<char*> arguments) {
  std::string shuffled = "--benchmark_enable_random_interleaving=true";
  arguments.insert(arguments.begin() + 1, shuffled.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  std::vector<Goal> goals;
  for (const InstructionSet set : supported_instruction_sets()) {
    if (std::find(kMeasuredSets.begin(), kMeasuredSets.end(), set) == kMeasuredSets.end()) continue;
    goals = add_sweep_workloads(set);
    Loops loops(set);
    for (Goal& goal : add_kernel_workloads(loops)) goals.push_back(std::move(goal));
    for (Goal& goal : add_block_workloads(loops)) goals.push_back(std::move(goal));
  }
  if (goals.empty()) throw std::runtime_error("this machine has neither AVX2 nor AVX-512");
  for (Goal& goal : add_campaign_workloads()) goals.push_back(std::move(goal));

  Figures figures;
  if (benchmark::RunSpecifiedBenchmarks(&figures) == 0) return 2;
  fmt::print(
      "Millions of elements a second, megabytes for `peak`, and a ratio for `campaign`:\n\n");
  figures.print();
  fmt::print("\n");
  print_goals(goals, figures);
  return 0;
}

}  // namespace

benchmark::internal::Benchmark* add_workload(const std::string& name, InstructionSet set,
                                             const std::function<void(benchmark::State&)>& run) {
  return benchmark::RegisterBenchmark(name_in_set(name, set).c_str(), [=](benchmark::State& state) {
    hwy::SetSupportedTargetsForTest(set == InstructionSet::avx2 ? HWY_AVX2 : 0);
    run(state);
  });
}

std::string short_name(const Conversion& cell) {
  std::string text = fmt::format("{}>{}", name(cell.from), name(cell.to));
  if (cell.round != Round::rint) text += fmt::format(",{}", name(cell.round));
  return cell.saturate ? text + ",sat" : text;
}

}  // namespace castcheck

int main(int argc, char** argv) {
  try {
    return castcheck::run_benchmarks({argv, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchmarks: %s\n", error.what());
    return 2;
  }
}
