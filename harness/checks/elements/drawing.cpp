#include "harness/checks/elements/drawing.h"

#include <algorithm>

#include "model/hash.h"

namespace castcheck {
namespace {

// A prime, so that no short period of a generator divides it, with the longest tail for any vector.
constexpr std::size_t kDrawsInACall = 16447;
constexpr std::size_t kTail = kDrawsInACall % 64;

// Each input stays in its places from call to call. So a generator that starts afresh shows.
std::vector<std::uint32_t> drawn_ids(const Trial& trial, std::span<const std::uint64_t> inputs) {
  std::vector<std::uint32_t> chosen;
  for (std::uint32_t id = 0; id < trial.padding(); ++id) {
    if (std::binary_search(inputs.begin(), inputs.end(), trial.input(id))) chosen.push_back(id);
  }
  std::vector<std::uint32_t> ids(kDrawsInACall - kTail);
  const std::size_t most = std::max(ids.size(), chosen.size());
  for (std::size_t i = 0; i < ids.size(); ++i)
    ids[i] = chosen[i * most / ids.size() % chosen.size()];
  Random random{inputs.size()};
  for (std::size_t i = ids.size(); i > 1; --i) std::swap(ids[i - 1], ids[random.below(i)]);

  // A tail has few draws, which say most at even odds.
  const auto unevenness = [&](std::uint32_t id) {
    const std::uint64_t fraction = trial.placement(id).fraction;
    return std::pair(trial.expected(id).case_class < CaseClass::tie, std::max(fraction, ~fraction));
  };
  std::stable_sort(chosen.begin(), chosen.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return unevenness(a) < unevenness(b); });
  for (std::size_t i = kTail; i-- > 0;) ids.push_back(chosen[i % chosen.size()]);
  return ids;
}

// Nothing after a failure, since the trial then leaves inputs and calls out.
std::optional<BiasVerdict> measure(Trial& trial, const Policy& policy, const Layout& way,
                                   std::span<const std::uint32_t> ids, std::size_t calls) {
  const AnswerKey key = trial.key_of(ids);
  BiasMeter meter(trial.cell(), policy);
  for (const std::uint32_t id : ids) meter.add_element(trial.placement(id), trial.input(id));
  for (std::size_t call = 0; call < calls; ++call) {
    trial.check(key, {0, key.size()}, way);
    if (trial.has_failed_call() || trial.has_stopped()) return std::nullopt;
    meter.add_call(CallBuffers::of_this_thread().output());
  }
  return meter.verdict();
}

}  // namespace

BiasVerdict measure_bias(Trial& trial, const Target& target, const Policy& policy,
                         std::span<const Layout> ways, std::span<const std::uint64_t> inputs,
                         Drawing drawing) {
  constexpr std::size_t kShortCall = 127;
  if (inputs.empty()) return {};
  constexpr std::size_t kFewestCalls = 256;
  const std::size_t calls =
      std::max(kFewestCalls, drawing == Drawing::brief ? 0 : 4 * kFewestCalls / ways.size());
  const std::vector<std::uint32_t> ids = drawn_ids(trial, inputs);
  BiasReach weakest{0, 0, 0};
  for (const Layout& way : ways) {
    std::optional<BiasVerdict> verdict = measure(trial, policy, way, ids, calls);
    // Where the elements of a call share their random bits, only more calls are more draws.
    if (verdict && !verdict->witness && verdict->dispersion > 2 * kShortCall)
      verdict = measure(trial, policy, way, std::span(ids).first(kShortCall), calls * kShortCall);
    if (!verdict) return {};
    if (verdict->witness) {
      const std::vector<std::string> variants = target.variants_in(trial.cell());
      if (!variants.empty()) verdict->witness->variant = variants[way.variant];
      return *verdict;
    }
    const BiasReach& reach = verdict->reach;
    weakest = {weakest.draws + reach.draws, std::max(weakest.overall, reach.overall),
               std::max(weakest.regional, reach.regional)};
  }
  return {weakest};
}

}  // namespace castcheck
