#include "harness/checks/elements/ways.h"

#include <algorithm>

#include "harness/cases/inputs.h"
#include "model/hash.h"

namespace castcheck {
Codes varied_inputs(Format from, Format to, std::span<const std::uint64_t> all) {
  Codes varied = probe_inputs(from, to);
  std::erase_if(varied, [&](std::uint64_t input) {
    return !std::binary_search(all.begin(), all.end(), input);
  });
  return varied;
}

Support judged_support(const Target& target, const Conversion& cell, const Policy& policy) {
  const Support offered = target.support(cell);
  return policy.ignore_flags ? Support{.values = true, .functions = offered.functions} : offered;
}

std::vector<Layout> ways_to_call(const Target& target, const Support& support) {
  std::vector<Layout> ways;
  const std::size_t variants = std::max(target.variants().size(), support.functions);
  for (std::size_t variant = 0; variant < variants; ++variant) {
    for (const FlagsMode mode : {FlagsMode::per_element, FlagsMode::none, FlagsMode::accumulated}) {
      if (support.has(mode)) ways.push_back({variant, mode});
    }
  }
  return ways;
}

void warm_up(Trial& trial, std::span<const std::uint32_t> harmless, std::span<const Layout> ways) {
  constexpr std::size_t kLength = 67;
  const AnswerKey key = trial.key_of(harmless);
  const AnswerKey padding = trial.key_of(std::array{trial.padding()});
  for (const Layout& way : ways) {
    if (way.variant != 0 && !trial.has_several_functions()) break;
    // An input's own flags must be known before they are judged among others'.
    const AnswerKey& sent = way.flags_mode == FlagsMode::accumulated ? padding : key;
    trial.check(sent, sent.cycled(kLength), way);
  }
}

void check_lone_input(Trial& trial, std::span<const Layout> ways, std::size_t offset) {
  constexpr std::size_t kLoopBodyLength = 128;
  warm_up(trial, std::array{trial.padding()}, ways);
  AnswerKey padded = trial.key_of(std::array{trial.padding()});
  padded.cycle_to(in_whole_blocks(1));
  for (std::uint32_t id = 0; id < trial.padding(); ++id) {
    const AnswerKey alone = trial.key_of({&id, 1});
    trial.put(padded, 1, id);
    for (const Layout& way : ways) {
      const auto live = [&](std::size_t index) {
        return way.flags_mode == FlagsMode::accumulated ? std::optional(index) : std::nullopt;
      };
      trial.check(alone, {0, 1}, {way.variant, way.flags_mode, offset, offset}, live(0));
      trial.check(padded, {0, padded.size()}, way, live(1));
      trial.check(alone, alone.cycled(kLoopBodyLength), way);
    }
  }
}

void conclude_trial(Trial& trial, const Policy& policy, const Support& support, Evidence evidence,
                    std::uint64_t inputs_hash, const BiasVerdict& bias, Results& results) {
  const Conversion& cell = trial.cell();
  trial.ask_other_functions(support.element_flags ? FlagsMode::per_element : FlagsMode::none);
  trial.separate_position_faults();
  Tally tally(cell, policy, support.element_flags || support.accumulated_flags);
  tally.note_inputs(inputs_hash);
  trial.count(tally);
  if (tally.has_wrong_answers() && evidence == Evidence::probe)
    trial.probe(probe_inputs(cell.from, cell.to), support.element_flags, tally);
  tally.judge_bias(bias);
  tally.finish(results);
}

std::uint64_t hash_of_inputs(std::span<const std::uint64_t> inputs) {
  std::uint64_t hash = 0;
  for (const std::uint64_t input : inputs) hash += mix(input);
  return hash;
}

}  // namespace castcheck
