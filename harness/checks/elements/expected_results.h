// What a cell expects of each of a trial's inputs. The exact model is asked once for each kind.
#pragma once

#include "harness/checks/elements/trial_inputs.h"
#include "harness/judge/judge.h"

namespace castcheck {

class ExpectedResults {
  struct OfKind {
    reference::Result result;  // with no bits where a neighbour's are passed on
    std::uint64_t passed_on = 0;
    std::size_t neighbour = 0;
  };

 public:
  // Two pointers, which a loop can keep in registers.
  struct Lookup {
    const TrialInputs::Placed* placed;
    const OfKind* of_kinds;

    [[gnu::always_inline]] reference::Result operator[](std::uint32_t id) const {
      const OfKind& of_kind = of_kinds[placed[id].kind];
      reference::Result result = of_kind.result;
      result.bits |= placed[id].neighbours[of_kind.neighbour] & of_kind.passed_on;
      return result;
    }
  };

  // Under `stochastic`, of the nearer neighbour or of the farther. Throws std::logic_error if the
  // exact model does more with a neighbour's code than to pass it on.
  ExpectedResults(const Conversion& cell, const Expectation& expectation, const TrialInputs& inputs,
                  bool of_nearer = true);

  Lookup lookup() const { return {placed_, of_kinds_.data()}; }
  reference::Result operator[](std::uint32_t id) const { return lookup()[id]; }

 private:
  const TrialInputs::Placed* placed_;
  std::vector<OfKind> of_kinds_;
};

}  // namespace castcheck
