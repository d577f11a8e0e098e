#include "harness/fuzzing/campaign.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <limits>
#include <thread>

#include "harness/campaign/progress.h"
#include "harness/fuzzing/decode.h"
#include "harness/fuzzing/triage.h"
#include "harness/os/file.h"
#include "harness/os/interrupt.h"
#include "harness/os/machine.h"
#include "model/hash.h"
#include "model/text.h"

namespace castcheck {
namespace {

// Of the campaign's core time.
constexpr std::array<double, kSuiteCount> kShares = {10, 4, 1, 5, 5};
// A fault that every start meets again would otherwise take all of a fuzzer's time.
constexpr std::size_t kMostCrashesOfAFuzzer = 30;

struct FuzzerTurn {
  Suite suite;
  double until = 0;  // seconds into the campaign
};

// One core's turns.
struct Lane {
  std::deque<FuzzerTurn> turns;
  std::unique_ptr<FuzzerProcess> process;
  std::optional<std::uint64_t> runs;  // that the process was asked for
  int failed_starts = 0;              // in a row
  bool warm = false;                  // a fuzzer of this turn has got past loading and a first call
  double waited = 0;                  // for that, in all its turns; it is not fuzzing time
};

// The suites' shares are laid end to end across the lanes.
std::vector<Lane> schedule(const FuzzPlan& plan, const std::vector<Suite>& suites, unsigned jobs) {
  std::vector<Lane> lanes(jobs);
  double total = 0;
  for (const Suite suite : suites) total += kShares[static_cast<std::size_t>(suite)];
  double start = 0;
  for (std::size_t i = 0; i < suites.size(); ++i) {
    if (plan.runs) {
      lanes[i % jobs].turns.push_back({suites[i], std::numeric_limits<double>::infinity()});
      continue;
    }
    const double end = start + jobs * kShares[static_cast<std::size_t>(suites[i])] / total;
    for (auto lane = static_cast<std::size_t>(start + 1e-6); lane + 1e-6 < end && lane < jobs;
         ++lane) {
      lanes[lane].turns.push_back({suites[i], std::min(end - lane, 1.0) * plan.seconds});
    }
    start = end;
  }
  return lanes;
}

class FuzzCampaign {
 public:
  FuzzCampaign(const FuzzPlan& plan, const FuzzStage& stage, unsigned jobs)
      : plan_(plan), stage_(stage), lanes_(schedule(plan, stage.suites(), jobs)) {
    for (const Suite suite : stage.suites()) rows_[suite].suite = suite;
  }

  // False if it was interrupted, or a fuzzer would not start.
  bool run(bool show_progress) {
    const InterruptScope interrupt;
    std::optional<Progress> progress;
    if (show_progress) progress.emplace();
    const auto has_work = [](const Lane& lane) { return !lane.turns.empty(); };
    for (int tick = 0;
         std::any_of(lanes_.begin(), lanes_.end(), has_work) && !interrupt.requested(); ++tick) {
      const double before = std::exchange(now_, watch_.seconds());
      for (Lane& lane : lanes_) attend(lane, now_ - before, interrupt);
      if (findings() > 0 && !first_finding_) first_finding_ = now_;
      if ((first_finding_ && plan_.stop_at_first) || !failure_.empty()) break;
      if (progress && tick % 10 == 0) progress->update(fraction_done(), status());
      std::this_thread::sleep_for(kTick);
    }
    for (Lane& lane : lanes_) stop(lane);
    if (failure_.empty()) return !interrupt.requested();
    // What the others found is still worth a report.
    if (findings() == 0) throw std::runtime_error(failure_);
    progress.reset();
    fmt::print(stderr, "castcheck: {}\n", printable(failure_));
    return false;
  }

  const std::vector<FuzzCrash>& crashes() const { return crashes_; }

  FuzzStatistics statistics() {
    FuzzStatistics statistics{stage_.shared_cells().reach(), first_finding_};
    for (auto& [suite, row] : rows_) {
      row.executions = executions(suite);
      row.corpus_files = files_in(stage_.corpus_folder(suite));
      statistics.fuzzers.push_back(row);
    }
    return statistics;
  }

 private:
  std::uint64_t executions(Suite suite) const {
    return stage_.board().executions[static_cast<std::size_t>(suite)];
  }
  std::uint64_t findings() const { return stage_.board().saved_cases + crashes_.size(); }

  std::uint64_t all_executions() const {
    std::uint64_t total = 0;
    for (const auto& entry : rows_) total += executions(entry.first);
    return total;
  }

  double fraction_done() const {
    return plan_.runs ? 1.0 * all_executions() / (*plan_.runs * rows_.size())
                      : std::min((now_ - lanes_[0].waited) / plan_.seconds, 1.0);
  }

  std::string status() {
    for (const Lane& lane : lanes_) note_edges(lane);
    std::uint64_t edges = 0;
    for (const auto& entry : rows_) edges += entry.second.edges;
    const FuzzReach reach = stage_.shared_cells().reach();
    return fmt::format("{} found, {:.0f}/s, {} edges, {} cells, {} classes", findings(),
                       all_executions() / std::max(now_, 0.1), edges, reach.cells,
                       reach.cell_classes);
  }

  void note_edges(const Lane& lane) {
    if (!lane.process) return;
    std::uint64_t& edges = rows_[lane.turns.front().suite].edges;
    edges = std::max(edges, lane.process->edges());
  }

  void stop(Lane& lane) {
    note_edges(lane);
    lane.process.reset();
  }

  void start(Lane& lane) {
    const Suite suite = lane.turns.front().suite;
    // libFuzzer takes 0 to mean a seed from the clock.
    const std::uint64_t seed =
        1 + Random{plan_.seed, static_cast<std::uint64_t>(suite), starts_[suite]++}.below(1U << 30);
    std::vector<std::string> arguments = {fmt::format("-seed={}", seed)};
    if (plan_.runs) {
      lane.runs = *plan_.runs - std::min(*plan_.runs - 1, executions(suite));
      arguments.push_back(fmt::format("-runs={}", *lane.runs));
      arguments.emplace_back("-reload=0");
    }
    arguments.push_back(stage_.corpus_folder(suite));
    const auto seeds = find_shipped(fmt::format("corpus/seeds/{}s", name(suite)));
    if (plan_.use_seeds && seeds) arguments.push_back(*seeds);
    lane.process = stage_.start(suite, started_++, arguments);
  }

  void attend(Lane& lane, double elapsed, const InterruptScope& interrupt) {
    if (lane.turns.empty()) return;
    const FuzzerTurn turn = lane.turns.front();
    bool over = false;
    if (lane.process) {
      rows_[turn.suite].seconds += elapsed;
      if (!lane.warm) lane.waited += elapsed;
      // A fuzzer always gets to start, however short its turn. It also finishes the execution that
      // it is in, which may be a hang.
      const bool due = lane.warm && now_ - lane.waited >= turn.until;
      lane.warm = lane.warm || lane.process->has_finished_an_execution();
      if (const auto end = lane.process->end()) {
        if (end->exit.was_terminated() && interrupt.requested()) return;
        over = note_end(lane, turn.suite, *end) || due;
        stop(lane);
      } else if (due) {
        lane.process->dismiss();
      }
    }
    if (over || rows_[turn.suite].crashes >= kMostCrashesOfAFuzzer) {
      stop(lane);
      lane.turns.pop_front();
      lane.warm = false;
      lane.failed_starts = 0;
    }
    if (!lane.process && !lane.turns.empty()) start(lane);
  }

  // True if the fuzzer did all that it was asked to. Its exit status cannot tell.
  bool note_end(Lane& lane, Suite suite, const FuzzerEnd& end) {
    if (end.dismissed) return true;
    if (end.executions == 0) {
      lane.failed_starts += end.failed_starts();
      if (lane.failed_starts >= kMostFailedStarts)
        failure_ = fmt::format("the {} fuzzer does not start: {}", name(suite), end.words);
      return false;
    }
    lane.failed_starts = 0;
    lane.warm = true;
    // Our own leaks are reported at exit. A user's exit handlers are not judged, as in `run`.
    if (!end.in_execution && lane.runs && end.executions >= *lane.runs &&
        (end.exit.is_clean() || !stage_.target().is_builtin())) {
      return true;
    }
    note_crash(lane, suite, end);
    return false;
  }

  void note_crash(const Lane& lane, Suite suite, const FuzzerEnd& end) {
    crashes_.push_back(
        {decode_case(suite, end.input, stage_.shared_cells().cells()), suite, end.fault, end.words,
         lane.process->log_tail() + "castcheck: " + end.words + '\n', end.sanitizer_spoke});
    ++rows_[suite].crashes;
    if (const auto* conversion = std::get_if<ConversionCase>(&crashes_.back().input)) {
      stage_.shared_cells()[conversion->cell].abandoned = true;
    } else if (const auto* block = std::get_if<BlockCase>(&crashes_.back().input)) {
      stage_.shared_cells().abandon(block->cell);
    }
  }

  const FuzzPlan& plan_;
  const FuzzStage& stage_;
  std::vector<Lane> lanes_;
  std::map<Suite, FuzzerRow> rows_;
  std::map<Suite, std::uint64_t> starts_;
  std::vector<FuzzCrash> crashes_;
  std::size_t started_ = 0;
  std::string failure_;  // why the campaign cannot go on
  Stopwatch watch_;
  double now_ = 0;
  std::optional<double> first_finding_;
};

}  // namespace

Report run_fuzz_campaign(const FuzzPlan& plan, const TargetSpec& target,
                         const CampaignOptions& options) {
  const Stopwatch watch;
  const FuzzStage stage(plan, target);
  Report started = new_report();
  started.level = kFuzzedInputs;
  started.target = stage.survey().description;
  write_started_report(started, options);

  FuzzCampaign campaign(plan, stage, options.jobs);
  const bool finished = campaign.run(options.show_progress);
  Report report = triage(stage, campaign.crashes(), plan, target, options);
  report.complete = report.complete && finished;
  report.fuzz = campaign.statistics();
  report.started = started.started;
  report.seconds = watch.seconds();
  return report;
}

}  // namespace castcheck
