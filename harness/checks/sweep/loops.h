// The sweep's inner loops, compiled for each instruction set so that they keep pace with a kernel.
#pragma once

#include <cstddef>

#include "harness/checks/sweep/piece.h"
#include "harness/judge/judge.h"

namespace castcheck {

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
  void (*classify)(const Piece& piece, std::uint32_t first, std::uint32_t count,
                   std::uint8_t* subclasses);
  // These two write 1 for a wrong result, and 0 for a right one.
  void (*mark_different)(const void* expected, const void* got, std::uint32_t count,
                         std::uint8_t* wrong);
  void (*mark_outside)(const CodeRange& range, const void* got, std::uint32_t count,
                       std::uint8_t* wrong);
  // How many inputs are of this subclass; with `wrong`, how many of those are marked.
  std::uint32_t (*count)(const std::uint8_t* subclasses, std::uint8_t subclass,
                         const std::uint8_t* wrong, std::uint32_t count);
};

// For results of this many bytes.
const SweepLoops& sweep_loops(std::size_t result_size);

}  // namespace castcheck
