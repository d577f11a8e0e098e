// Explanations that name no mechanism, but say exactly what the answers are. Their numbers are
// fitted to the answers.
#pragma once

#include "harness/judge/causes/evidence.h"

namespace castcheck {

// A row, and what the explanations so far make of it.
struct Miss {
  const Row* row;
  reference::Result predicted;
};

// `others` are rows that are predicted rightly.
Explanations descriptions_of(const CellEvidence& evidence, Aspect aspect,
                             std::span<const Miss> misses, std::span<const Miss> others);

bool is_constant(const Explanation& explanation);
// A factor or a bias with many digits, of which some value fits any short stretch of inputs.
bool is_fitted_amount(const Explanation& explanation);
// Faults of bits and codes may keep to a pattern of bits. Arithmetic does not.
bool can_follow_a_pattern(const Explanation& explanation);

// Whether only a description or a fault of calls has this id.
bool is_id_without_prediction(std::string_view id);

// amounts.cpp
void add_scales_and_biases(const Conversion& cell, std::span<const Miss> misses,
                           std::span<const Miss> others, Explanations& list);

inline constexpr int kFittedCost = 26;

Explanation description(std::string id, std::string text, std::function<bool(Trace&)> apply,
                        int cost);

}  // namespace castcheck
