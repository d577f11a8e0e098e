// What a list of inputs and a saved case both need around their trial.
#pragma once

#include "harness/checks/elements/exercise.h"
#include "harness/checks/elements/trial.h"

namespace castcheck {

// What the target offers, less what the policy ignores.
Support judged_support(const Target& target, const Conversion& cell, const Policy& policy);

// Each variant with each kind of flags. A target may well take another path for each.
std::vector<Layout> ways_to_call(const Target& target, const Support& support);

// The first call of a kind may take long, so it gets inputs on which a target is unlikely to hang.
void warm_up(Trial& trial, std::span<const std::uint32_t> harmless, std::span<const Layout> ways);

// The trial's one input, with each of its R: in a loop's tail, in its body, and among padding.
void check_lone_input(Trial& trial, std::span<const Layout> ways, std::size_t offset = 0);

// Counts the trial into `results`.
void conclude_trial(Trial& trial, const Policy& policy, const Support& support, Evidence evidence,
                    std::uint64_t inputs_hash, const BiasVerdict& bias, Results& results);

std::uint64_t hash_of_inputs(std::span<const std::uint64_t> inputs);

}  // namespace castcheck
