#include "harness/checks/elements/expected_results.h"

#include "model/names.h"

namespace castcheck {

ExpectedResults::ExpectedResults(const Conversion& cell, const Expectation& expectation,
                                 const TrialInputs& inputs, bool of_nearer)
    : placed_(inputs.placed.data()) {
  of_kinds_.reserve(inputs.kinds.size());
  for (const TrialInputs::Kind& kind : inputs.kinds) {
    reference::Placement x =
        cell.round == Round::stochastic ? drawn(kind.example, of_nearer) : kind.example;
    const reference::Result exact = expectation.result(cell, x);
    OfKind& of_kind = of_kinds_.emplace_back(OfKind{exact});
    if (is_stochastic(cell.round)) continue;
    // The bits that change in the result tell which neighbour it took, if any.
    x.lower.code ^= 1;
    x.upper.code ^= 2;
    reference::Result moved = expectation.result(cell, x);
    const std::uint64_t change = std::exchange(moved.bits, exact.bits) ^ exact.bits;
    if (change != 0) {
      of_kind.result.bits = 0;
      of_kind.passed_on = ~std::uint64_t{0};
      of_kind.neighbour = change == 1 ? 0 : 1;
    }
    if (change > 2 || moved != exact || (*this)[kind.example_id] != exact) {
      throw std::logic_error("the exact model treats inputs of one kind differently in " +
                             describe(cell) + "; this is a bug in castcheck");
    }
  }
}

}  // namespace castcheck
