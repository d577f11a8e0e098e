// Looks for the causes of one cell's wrong scales, or of its wrong elements or values.
#pragma once

#include "harness/judge/causes/blocks/theory.h"

namespace castcheck {

struct AnswerAt {
  const KeptBlock* kept = nullptr;
  JudgedAnswer answer;
};

// The wrong answers that have one cause. Its counts of them are left to the caller.
struct BlockClaim {
  Cause cause;
  std::vector<AnswerAt> answers;
};

// Each wrong answer of that fault is in one claim. Those that nothing explains come last, with no
// id.
std::vector<BlockClaim> explain_blocks(const BlockEvidence& evidence, Fault fault);

// traits.cpp: "each is in a short block, and is in lane 5". Empty if they share nothing.
std::string common_traits(const BlockCell& cell, std::span<const AnswerAt> answers);

// cast_scopes.cpp: the same for a quantizer's elements, by the search for a plain cast's causes,
// which also finds those that hold only for some inputs.
std::vector<BlockClaim> explain_as_casts(const BlockEvidence& evidence);

}  // namespace castcheck
