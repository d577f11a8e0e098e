// The sweep's inner loops, compiled for each instruction set so that they keep pace with a kernel.
#pragma once

#include <cstddef>

#include "harness/checks/sweep/piece.h"

namespace castcheck {

// The codes that count as right: those whose bits under `mask` lie from `least` to `most`.
struct CodeRange {
  std::uint64_t mask = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

// Each covers `count` inputs from `first`. Buffers of results are aligned to their elements.
struct SweepLoops {
  void (*enumerate)(std::uint32_t first, std::uint32_t count, std::uint32_t* inputs);
  // Writes the expected results, and their complements as the output's filling.
  void (*expect)(const Piece& piece, std::uint32_t first, std::uint32_t count, void* expected,
                 void* output);
  // Writes that filling alone, for a constant piece whose expected results are still in place.
  void (*refill)(const Piece& piece, std::uint32_t count, void* output);
  bool (*equal)(const std::uint8_t* expected, const std::uint8_t* got, std::size_t bytes);
  // Writes each input's index into Piece::classes.
  void (*sort)(const Piece& piece, std::uint32_t first, std::uint32_t count, std::uint8_t* sorts);
  // These two write 1 for a wrong result, and 0 for a right one.
  void (*mark_different)(const void* expected, const void* got, std::uint32_t count,
                         std::uint8_t* wrong);
  void (*mark_outside)(const CodeRange& range, const void* got, std::uint32_t count,
                       std::uint8_t* wrong);
  // How many inputs are of this sort; with `wrong`, how many of those are marked.
  std::uint32_t (*count)(const std::uint8_t* sorts, std::uint8_t sort, const std::uint8_t* wrong,
                         std::uint32_t count);
};

// For results of this many bytes.
const SweepLoops& sweep_loops(std::size_t result_size);

}  // namespace castcheck
