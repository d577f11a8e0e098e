// The fast oracle: the exact model, summarised by bisection. It shares no code with impl/.
#pragma once

#include <vector>

#include "harness/checks/sweep/piece.h"
#include "harness/judge/judge.h"

namespace castcheck {

// Covers `count` inputs from `first`, in order. `count` is a power of two, at most half of the
// source's codes, that divides `first`. The exact model has confirmed both edges of every piece.
std::vector<Piece> find_pieces(const Conversion& cell, const Expectation& expectation,
                               std::uint32_t first, std::uint32_t count);

// Throws std::logic_error unless the exact model gives these bits, and the piece's class, flags and
// openness.
void confirm(const Conversion& cell, const Expectation& expectation, const Piece& piece,
             std::uint32_t input, std::uint64_t bits);

}  // namespace castcheck
