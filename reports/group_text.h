// What every form of a report says of one bug. A lone finding is a group of one.
#pragma once

#include "reports/groups.h"

namespace castcheck {

// One line: how many inputs were wrong in the whole group, or what happened.
std::string headline(const Results& results, const FindingGroup& group);

// "rounds twice, through f32 (explains all 3,877 wrong and 990 right answers)", or that the cause
// is unknown. Empty for a fault with no answer.
std::string cause_text(const Results& results, const FindingGroup& group);

// The other forms that the cause takes in the group; empty if there are none.
std::string variants_text(const FindingGroup& group);

// What the answers cannot tell from that cause; empty if there is nothing.
std::string rivals_text(const FindingGroup& group);

// The cause alone if there is one, and otherwise the headline.
std::string title_of(const Results& results, const FindingGroup& group);

// "5 more findings; 3 cells affected: f64 -> bf16, f64 -> f16". Empty for a group of one.
std::string rest_of_group_text(const FindingGroup& group);

// "the larger magnitude in 25.01% of 4,210,432 draws, where 50.02% is due, over all inputs"
std::string bias_text(const Bias& bias);

}  // namespace castcheck
