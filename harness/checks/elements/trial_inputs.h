// What a trial asks. In a mode with given bits, an input with each of its R is a question of its
// own.
#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "harness/cases/inputs.h"
#include "model/elements.h"
#include "reference/placement.h"
#include "reports/results.h"

namespace castcheck {

// An input's id is its index.
struct TrialInputs {
  // Inputs whose placements differ only in their neighbours' codes and their fraction. Each cell
  // treats them alike. In a stochastic mode every input is a kind of its own.
  struct Kind {
    reference::Placement example;
    std::uint32_t example_id = 0;
    std::uint32_t own = 0;  // how many of the trial's own inputs it has
  };

  struct Placed {
    std::array<std::uint64_t, 2> neighbours{};
    std::uint32_t kind = 0;
    std::uint32_t random = 0;
  };

  // Both lists ascend, and share no input. For a cell that is not stochastic, the result suits
  // every such cell of the pair.
  TrialInputs(const Conversion& cell, std::span<const std::uint64_t> own_inputs,
              std::span<const std::uint64_t> borrowed = {});
  // The call's distinct elements, or a zero if it has none.
  explicit TrialInputs(const SavedCall& call);

  Sample question(std::uint32_t id) const {
    return {.input = codes[id], .random = placed[id].random};
  }
  // Of the call's period.
  std::vector<std::uint32_t> ids_in(const SavedCall& call) const;

  // The trial's own, ascending; then the padding, a harmless input; then those borrowed from other
  // work units, which count only where those could not see the fault.
  Codes codes;
  std::vector<Placed> placed;
  std::vector<Kind> kinds;
  std::uint32_t own = 0;

 private:
  struct KindHash {
    std::size_t operator()(const reference::Placement& x) const;
  };

  void add(const Conversion& cell, std::uint64_t input, const reference::Placement& x);
  void add_with_each_random(const Conversion& cell, std::span<const std::uint64_t> inputs);
  void add_padding(const Conversion& cell);

  std::unordered_map<reference::Placement, std::uint32_t, KindHash> kind_numbers_;
};

}  // namespace castcheck
