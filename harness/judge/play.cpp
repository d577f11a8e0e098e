#include "harness/judge/play.h"

#include <algorithm>
#include <utility>

#include "harness/targets/guard.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

void play_steps(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
                const ExpectedOutcome& expected, Playback& playback) {
  const auto needs_device = [](const Step& step) { return !is_scalar_helper(step.operation); };
  if (std::any_of(scenario.steps.begin(), scenario.steps.end(), needs_device)) {
    const CallGuard guard;
    playback.supported = target.start_device(scenario.setup, variant);
  }
  for (; playback.supported && playback.step < scenario.steps.size(); ++playback.step) {
    const Step& step = scenario.steps[playback.step];
    const std::optional<Outcome> got = [&] {
      const CallGuard guard;
      return target.execute(step);
    }();
    if (!got) {
      playback.supported = only_reads(step.operation);
      continue;
    }
    Comparison comparison = compare(policy, expected(playback.step), *got);
    playback.counts += comparison.counts;
    if (comparison.difference.empty()) continue;
    playback.fault = Fault::value;
    playback.detail = std::move(comparison.difference);
    return;
  }
}

// The operation with elements [first, end) of its operands dropped, or zeroed in a register.
std::optional<Operation> without_elements(Operation operation, std::size_t first, std::size_t end) {
  const auto erase = [&](std::vector<std::uint64_t>& codes) {
    codes.erase(codes.begin() + static_cast<std::ptrdiff_t>(first),
                codes.begin() + static_cast<std::ptrdiff_t>(std::min(end, codes.size())));
  };
  if (auto* cast = std::get_if<Astype>(&operation)) {
    bool changed = false;
    for (std::size_t i = first; i < std::min(end, cast->source.size()); ++i) {
      changed = std::exchange(cast->source[i], 0) != 0 || changed;
    }
    if (changed) return operation;
  } else if (auto* tensor = std::get_if<Vcast>(&operation)) {
    const std::vector<std::size_t> flat = {tensor->source.codes.size()};
    if (tensor->shape != flat || tensor->source.shape != flat || first >= flat[0]) return {};
    erase(tensor->source.codes);
    tensor->shape = tensor->source.shape = {tensor->source.codes.size()};
    return operation;
  } else if (auto* math = std::get_if<Arithmetic>(&operation)) {
    if (first >= math->left.size() || first >= math->right.size()) return {};
    erase(math->left);
    erase(math->right);
    return operation;
  }
  return std::nullopt;
}

}  // namespace

bool only_reads(const Operation& operation) {
  return std::holds_alternative<GetSaturationFlag>(operation) ||
         std::holds_alternative<GetCtrl>(operation) ||
         std::holds_alternative<GetFloatStatus>(operation) ||
         std::holds_alternative<PeekStatus>(operation);
}

std::vector<Outcome> expected_outcomes(const Scenario& scenario) {
  reference::Device device(scenario.setup);
  std::vector<Outcome> outcomes;
  for (const Step& step : scenario.steps) outcomes.push_back(device.execute(step));
  return outcomes;
}

Playback play(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
              const std::vector<Outcome>& expected) {
  return play(target, variant, policy, scenario,
              [&](std::size_t step) -> const Outcome& { return expected[step]; });
}

Playback play(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
              const ExpectedOutcome& expected) {
  Playback playback;
  try {
    play_steps(target, variant, policy, scenario, expected, playback);
  } catch (const TargetFailure& failure) {
    ++playback.counts.mismatched;
    playback.fault = failure.fault;
    playback.detail = failure.what();
  }
  return playback;
}

Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& fails) {
  constexpr std::size_t kMostElements = 512;
  for (std::size_t i = scenario.steps.size(); i-- > 0;) {
    Scenario shorter = scenario;
    shorter.steps.erase(shorter.steps.begin() + static_cast<std::ptrdiff_t>(i));
    if (fails(shorter)) scenario = std::move(shorter);
  }
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    for (std::size_t span = kMostElements / 2; span > 0; span /= 2) {
      for (std::size_t end = kMostElements; end > 0; end -= span) {
        auto operation = without_elements(scenario.steps[i].operation, end - span, end);
        if (!operation) continue;
        Scenario smaller = scenario;
        smaller.steps[i].operation = std::move(*operation);
        if (fails(smaller)) scenario = std::move(smaller);
      }
    }
  }
  return scenario;
}

}  // namespace castcheck
