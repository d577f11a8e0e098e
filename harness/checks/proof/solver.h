// Puts questions about one cell to Yosys, within the time that a cell has.
#pragma once

#include "harness/cases/boundary.h"
#include "harness/checks/proof/circuit.h"
#include "harness/checks/proof/question.h"

namespace castcheck {

class Solver {
 public:
  Solver(const Circuit& circuit, const Conversion& cell, const Policy& policy)
      : circuit_(circuit), cell_(cell), policy_(policy) {}

  // Each solution is the inputs of the cycles from the one that was looked for until its answer.
  // With fewer than `most`, there are no others. Throws an Obstacle if the solver does not finish.
  std::vector<Codes> solve(const Question& question, std::size_t most = 1);

 private:
  const Circuit& circuit_;
  Conversion cell_;
  const Policy& policy_;
  double seconds_used_ = 0;
};

}  // namespace castcheck
