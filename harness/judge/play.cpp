#include "harness/judge/play.h"

#include <algorithm>

#include "harness/targets/guard.h"
#include "harness/targets/start.h"
#include "reference/device/device.h"

namespace castcheck {

Turn Player::ask_target(const Step& step) {
  if (!started_ && !is_scalar_helper(step.operation)) {
    started_ = bring_to_start(*target_, setup_, variant_);
    if (!started_) return {Turn::Kind::lacks_product};
  }
  const CallGuard guard;
  Turn turn{.got = target_->execute(step)};
  if (turn.got) return turn;
  const bool only_reads =
      is_one_of<GetSaturationFlag, GetCtrl, GetFloatStatus, PeekStatus>(step.operation);
  return {only_reads ? Turn::Kind::passed_over : Turn::Kind::lacks_operation};
}

Turn Player::read_line(const ScriptLine& line, Outcome expected) const {
  const Observed& observed = *line.observed;
  Outcome got = observed.refused ? refused("the script says so") : Outcome{};
  if (observed.result) got.result.codes = *observed.result;
  if (observed.addr) got.addr = *observed.addr;

  std::vector<std::uint64_t>& codes = expected.result.codes;
  const std::size_t given = got.result.codes.size();
  const bool whole =
      observed.refused || (given >= codes.size() && got.addr.size() >= expected.addr.size());
  if (!whole && lines_ == Lines::whole) return {Turn::Kind::passed_over};
  const bool leading_part = is_one_of<Astype>(line.step.operation) && given > 0;
  if (!observed.result || leading_part) codes.resize(std::min(codes.size(), given));
  if (!observed.addr) expected.addr.clear();
  return {.comparison = compare(policy_, expected, got), .got = got};
}

Turn Player::play(const Step& step, const ExpectedOutcome& expected) {
  const std::size_t index = next_++;
  if (log_ != nullptr) {
    const ScriptLine& line = log_->lines[index];
    if (!line.observed) return {Turn::Kind::passed_over};
    return read_line(line, expected(index, line.observed->refused));
  }
  try {
    Turn turn = ask_target(step);
    if (!turn.got) return turn;
    const bool was_refused = turn.got->refusal && target_->may_refuse_disputed();
    turn.comparison = compare(policy_, expected(index, was_refused), *turn.got);
    return turn;
  } catch (const TargetFailure& failure) {
    return {.comparison = {{.mismatched = 1}, failure.fault, failure.what()}};
  }
}

Playback play(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
              const ExpectedOutcome& expected) {
  Player player(policy, scenario.setup, target, variant);
  Playback playback;
  for (; playback.supported && playback.step < scenario.steps.size(); ++playback.step) {
    Turn turn = player.play(scenario.steps[playback.step], expected);
    playback.supported = turn.kind <= Turn::Kind::passed_over;
    playback.counts += turn.comparison.counts;
    playback.open_hash += turn.comparison.open_hash;
    if (!turn.comparison.fault) continue;
    playback.wrong_hash = turn.comparison.wrong_hash;
    playback.fault = turn.comparison.fault;
    playback.difference = std::move(turn.comparison.difference);
    break;
  }
  return playback;
}

std::vector<Comparison> compare_log(const Policy& policy, const Script& log) {
  reference::Device device(log.setup);
  Player player(policy, log, Player::Lines::partial);
  std::vector<Comparison> comparisons;
  for (const ScriptLine& line : log.lines) {
    const Outcome outcome = follow_line(device, line);
    const auto expected = [&](std::size_t /*step*/, bool /*was_refused*/) -> const Outcome& {
      return outcome;
    };
    comparisons.push_back(player.play(line.step, expected).comparison);
  }
  return comparisons;
}

ExpectedOutcome reference_outcomes(const Scenario& scenario) {
  return outcomes_by(scenario, scenario.setup, &reference::Device::execute);
}

ExpectedOutcome outcomes_by(const Scenario& scenario, const DeviceSetup& setup,
                            std::function<Outcome(reference::Device&, const Step&)> execute) {
  return [&scenario, setup, execute = std::move(execute),
          device = std::optional<reference::Device>(), outcomes = std::vector<Outcome>()](
             std::size_t step, bool was_refused) mutable -> const Outcome& {
    if (!device) {
      // Millions of scenarios are one scalar helper, which needs no core.
      const bool is_scalar =
          scenario.steps.size() == 1 && is_scalar_helper(scenario.steps[0].operation);
      device.emplace(is_scalar ? DeviceSetup{.cores = 0} : setup);
      outcomes.reserve(scenario.steps.size());
    }
    while (outcomes.size() <= step) {
      device->refuse_disputed(was_refused && outcomes.size() == step);
      outcomes.push_back(execute(*device, scenario.steps[outcomes.size()]));
    }
    return outcomes[step];
  };
}

std::vector<Outcome> expected_outcomes(const Scenario& scenario) {
  reference::Device device(scenario.setup);
  std::vector<Outcome> outcomes;
  for (const Step& step : scenario.steps) outcomes.push_back(device.execute(step));
  return outcomes;
}

}  // namespace castcheck
