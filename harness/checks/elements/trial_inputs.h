// What a trial asks. In a mode with given bits, an input with each of its R is a question of its
// own.
#pragma once

#include <span>
#include <vector>

#include "harness/cases/inputs.h"
#include "model/elements.h"
#include "reference/placement.h"
#include "reports/results.h"

namespace castcheck {

// An input's id is its index.
struct TrialInputs {
  // Both lists ascend, and share no input. For a cell without given bits, the result suits every
  // such cell of the pair.
  TrialInputs(const Conversion& cell, std::span<const std::uint64_t> own_inputs,
              std::span<const std::uint64_t> borrowed = {});
  // The call's distinct elements, or a zero if it has none.
  explicit TrialInputs(const SavedCall& call);

  Sample question(std::uint32_t id) const {
    return {.input = codes[id], .random = placements[id].random};
  }
  // Of the call's period.
  std::vector<std::uint32_t> ids_in(const SavedCall& call) const;

  // The trial's own, ascending; then the padding, a harmless input; then those borrowed from other
  // work units, which count only where those could not see the fault.
  Codes codes;
  std::vector<reference::Placement> placements;
  std::uint32_t own = 0;

 private:
  void add(const Conversion& cell, std::uint64_t input, std::uint32_t random);
  void add_with_each_random(const Conversion& cell, std::span<const std::uint64_t> inputs);
  void add_padding(const Conversion& cell);
};

}  // namespace castcheck
