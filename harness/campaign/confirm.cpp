#include "harness/campaign/confirm.h"

#include <fmt/format.h>

#include "harness/campaign/earlier_calls.h"
#include "harness/findings/describe.h"
#include "harness/findings/replay_commands.h"
#include "model/format.h"
#include "model/text.h"
#include "reports/prominent.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostReruns = 20;

class Confirmation {
 public:
  Confirmation(Report& report, const Plan& plan, const TargetSpec& target, unsigned jobs,
               bool saves_cases)
      : report_(report),
        plan_(plan),
        target_(target),
        jobs_(jobs),
        saves_cases_(saves_cases),
        earlier_calls_(plan, report.calls, offered_, target) {
    for (const auto& [cell, result] : report.results.cells) {
      if (result.supported) offered_.push_back(cell);
    }
  }

  void run() {
    const std::vector<std::pair<FindingKey, Witness>> chosen = choose();
    const std::vector<bool> shown = cases_show(chosen, plan_.policy, target_, jobs_);
    try_each_call_twice(chosen, shown);
    look_for_chance(chosen, shown);
    for (std::size_t i = 0; i < chosen.size(); ++i) settle(chosen[i].first, shown[i]);
    for (auto& [key, finding] : report_.results.findings) {
      if (finding.parts.empty()) continue;
      finding.witness = finding.parts.front().witness;
      finding.replay = finding.parts.front().replay;
      finding.cause = joined_cause(finding.parts);
    }
  }

 private:
  // Those that are printed come first. Each takes a new process, and a hang a timeout too.
  std::vector<std::pair<FindingKey, Witness>> choose() const {
    const std::size_t most = target_.shares_our_memory() ? 256 : 32;
    int hangs_left = 2;
    std::vector<std::pair<FindingKey, Witness>> chosen;
    for (const FindingKey& key : findings_to_save(report_.results)) {
      if (chosen.size() == most) break;
      if (key.suite == Suite::parser || (key.fault == Fault::hang && hangs_left-- <= 0)) continue;
      chosen.emplace_back(key, report_.results.at(key).witness);
    }
    return chosen;
  }

  // A fault of a target's first call is none of position.
  void try_each_call_twice(const std::vector<std::pair<FindingKey, Witness>>& chosen,
                           const std::vector<bool>& shown) {
    std::vector<std::pair<FindingKey, Witness>> twice;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const auto& [key, witness] = chosen[i];
      if (!shown[i] || key.fault != Fault::position || !witness.call || !witness.earlier.empty())
        continue;
      twice.push_back(chosen[i]);
      twice.back().second.earlier = {*witness.call};
    }
    const std::vector<bool> again = cases_show(twice, plan_.policy, target_, jobs_);
    for (std::size_t i = 0; i < twice.size(); ++i)
      report_.results.at(twice[i].first).witness.right_when_repeated = !again[i];
  }

  // Nor is a random one, though its call may fail whenever it is made.
  void look_for_chance(const std::vector<std::pair<FindingKey, Witness>>& chosen,
                       const std::vector<bool>& shown) {
    std::vector<std::pair<FindingKey, Witness>> doubtful;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const auto& [key, witness] = chosen[i];
      const bool blames_calls = key.fault == Fault::position || !witness.earlier.empty();
      if (shown[i] && blames_calls && witness.call && has_wrong_value(key.fault, witness))
        doubtful.push_back(chosen[i]);
    }
    const std::vector<bool> repeated = cases_repeat(doubtful, plan_.policy, target_, jobs_);
    for (std::size_t i = 0; i < doubtful.size(); ++i) {
      if (!repeated[i]) report_.results.at(doubtful[i].first).witness.right_when_repeated = true;
    }
  }

  void settle(const FindingKey& key, bool case_fails) {
    Finding& finding = report_.results.at(key);
    Witness& witness = finding.witness;
    witness.replayed = case_fails ? Replayed::confirmed : Replayed::not_reproduced;
    if (key.suite != Suite::conversion) return;
    const bool is_drawn = key.cell.round == Round::stochastic && has_answer(key.fault);
    if (!case_fails && !is_drawn && key.fault != Fault::hang && searches_left_-- > 0) {
      if (std::optional<Witness> whole = earlier_calls_.complete(whole_of(key), witness)) {
        witness = std::move(*whole);
        witness.replayed = Replayed::confirmed;
        case_fails = true;
        look_for_chance({{key, witness}}, {true});
      }
    }
    const bool is_left_over = case_fails && follows_from_the_run(key, witness);
    if (is_left_over) witness.replayed = Replayed::not_reproduced;
    describe_witnesses(report_, replays_, key, finding);
    if (is_left_over) return;
    if (case_fails && (saves_cases_ || !witness.call)) return;
    if (const std::optional<Rerun> rerun = failing_rerun(key, witness, !case_fails)) {
      finding.replay = rerun_command(report_, key, *rerun);
      witness.replayed = case_fails ? Replayed::confirmed : Replayed::command_only;
    } else if (case_fails) {
      witness.replayed = Replayed::case_only;
    }
  }

  // The caller's interpreter is never started anew, so a saved call may fail by the state that the
  // run has left there. That is no fault of position, and another run does not show it as one.
  bool follows_from_the_run(const FindingKey& key, const Witness& witness) {
    return target_.in_caller && key.fault == Fault::position && plan_.cases.empty() &&
           !failing_rerun(key, witness, false) && faults_.size() < kMostReruns;
  }

  // The shortest first.
  std::optional<Rerun> failing_rerun(const FindingKey& key, const Witness& witness,
                                     bool unrepeatable) {
    if (!plan_.cases.empty()) return std::nullopt;
    Rerun rerun{.level = plan_.level,
                .inputs = plan_.inputs,
                .one_job = unrepeatable || !witness.earlier.empty()};
    if (is_swept(plan_, key.cell)) {
      rerun.level = Level::standard;
      if (fails(key, rerun)) return rerun;
      rerun.level = Level::exhaustive;
      const std::uint32_t slices = sweep_slices(key.cell, report_.calls.finer_slices);
      rerun.shard = {SweepSlice::holding(key.cell, slices, witness.answer.input).slice, slices};
    }
    return fails(key, rerun) ? std::optional(rerun) : std::nullopt;
  }

  bool fails(const FindingKey& key, const Rerun& rerun) {
    const std::string command = rerun_command(report_, key, rerun);
    if (!faults_.contains(command) && faults_.size() < kMostReruns) {
      const Policy& policy = plan_.policy;
      const Plan plan{.cells = {key.cell},
                      .level = rerun.level,
                      .seed = plan_.seed,
                      .policy = without_deviations(policy),
                      .inputs = rerun.inputs,
                      .extra_calls = plan_.extra_calls};
      const Report again =
          run_undescribed(plan, target_, {.jobs = rerun.one_job ? 1 : jobs_, .shard = rerun.shard});
      if (!again.complete) throw Interrupted();
      std::set<Fault>& faults = faults_[command];
      for (const auto& entry : again.results.findings) faults.insert(entry.first.fault);
    }
    return faults_.contains(command) && faults_.at(command).contains(key.fault);
  }

  Report& report_;
  const Plan& plan_;
  const TargetSpec& target_;
  unsigned jobs_;
  bool saves_cases_;
  std::vector<Conversion> offered_;
  EarlierCalls earlier_calls_;
  ReplayReader replays_{report_.results};
  int searches_left_ = 32;
  std::map<std::string, std::set<Fault>> faults_;  // that each command finds
};

}  // namespace

void confirm_replays(Report& report, const Plan& plan, const TargetSpec& target, unsigned jobs,
                     bool saves_cases) {
  for (auto& [key, finding] : report.results.findings) {
    if (key.suite == Suite::parser) continue;
    finding.witness.replayed = Replayed::not_tried;
    for (Finding& part : finding.parts) part.witness.replayed = Replayed::not_tried;
  }
  try {
    if (report.complete) Confirmation(report, plan, target, jobs, saves_cases).run();
  } catch (const Interrupted&) {
    // The findings stand, and the rest say that they were not tried.
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "castcheck: not every replay could be tried: {}\n", printable(error.what()));
  }
}

}  // namespace castcheck
