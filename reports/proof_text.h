// What the reports say of proofs.
#pragma once

#include "reports/summary.h"

namespace castcheck {

// "5 of 5 cells proved on every input; solver: Yosys 0.23 ...". Empty if no proof was tried.
std::string proof_text(const Report& report);

// Then the level and the calls of the simulation leave no gap.
bool is_all_proved(const Results& results);

void add_proof_gaps(const Results& results, std::vector<Gap>& gaps);

}  // namespace castcheck
