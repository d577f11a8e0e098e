// The worker's side of a campaign: cases, target and judge for one unit.
#pragma once

#include <optional>

#include "harness/campaign/plan.h"
#include "harness/targets/target.h"

namespace castcheck {

class UnitRunner {
 public:
  // `cells` are those of the plan that the target supports.
  UnitRunner(const Plan& plan, const std::vector<Conversion>& cells, const TargetSource& source)
      : plan_(plan), cells_(cells), source_(source) {}

  Results run(const Unit& unit);

 private:
  // Consecutive units mostly belong to one pair, so its inputs are kept.
  struct Pair {
    Format from;
    Format to;
    std::vector<Conversion> cells;
    Codes inputs;
  };

  Pair& pair_of(const Unit& unit);
  Results run_sweep(const Unit& unit, const Pair& pair);

  const Plan& plan_;
  const std::vector<Conversion>& cells_;
  const TargetSource& source_;
  std::unique_ptr<Target> target_;
  std::optional<Pair> pair_;
};

}  // namespace castcheck
