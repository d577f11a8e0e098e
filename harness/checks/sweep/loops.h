// The sweep's inner loops, compiled for each instruction set so that they keep pace with a kernel.
#pragma once

#include <cstddef>

#include "harness/checks/sweep/piece.h"
#include "harness/judge/judge.h"

namespace castcheck {

// What an answer is, beside the expected one.
inline constexpr std::uint8_t kRight = 0;
inline constexpr std::uint8_t kOtherValue = 1;
inline constexpr std::uint8_t kWrongFlags = 2;
inline constexpr std::uint8_t kOtherOpenFlags = 3;

// The answers to `count` inputs from `first` that have this subclass and this mark.
struct MarkedAnswers {
  std::uint32_t first;
  std::uint32_t count;
  const std::uint8_t* got;
  const Flags* flags;  // null if there are none
  const std::uint8_t* subclasses;
  const std::uint8_t* marks;
  std::uint8_t subclass;
  std::uint8_t mark;
};

// Each covers `count` inputs from `first`. Buffers of results are aligned to their elements.
struct SweepLoops {
  void (*enumerate)(std::uint32_t first, std::uint32_t count, std::uint32_t* inputs);
  // Writes the expected results, and their complements as the filling of any output.
  void (*expect)(const Piece& piece, std::uint32_t first, std::uint32_t count, void* expected,
                 void* output);
  // Writes that filling alone, for a constant piece whose expected results are still in place.
  void (*refill)(const Piece& piece, std::uint32_t count, void* output);
  bool (*equal)(const std::uint8_t* expected, const std::uint8_t* got, std::size_t bytes);
  // Writes each input's index into Piece::classes.
  void (*classify)(const Piece& piece, std::uint32_t first, std::uint32_t count,
                   std::uint8_t* subclasses);
  void (*expect_flags)(const Piece& piece, std::uint32_t first, std::uint32_t count,
                       Flags* expected);
  Flags (*union_of)(const Flags* flags, std::uint32_t count);
  // These two write kOtherValue or kRight.
  void (*mark_different)(const void* expected, const void* got, std::uint64_t ignored,
                         std::uint32_t count, std::uint8_t* wrong);
  void (*mark_outside)(const CodeRange& range, const void* got, std::uint32_t count,
                       std::uint8_t* wrong);
  // Adds the marks for flags to those. In an open case only the `bound` flags can be wrong.
  void (*mark_flags)(const Flags* expected, const Flags* got, std::uint32_t count, bool open,
                     Flags bound, std::uint8_t* marks);
  // How many inputs are of this subclass; with `marks`, how many of those have `mark`.
  std::uint32_t (*count)(const std::uint8_t* subclasses, std::uint8_t subclass,
                         const std::uint8_t* marks, std::uint8_t mark, std::uint32_t count);
  // Writes 1 for each of them, and 0 for any other input.
  void (*choose)(const MarkedAnswers& answers, std::uint8_t* chosen);
  // The sum of their answer_hash.
  std::uint32_t (*hash)(const MarkedAnswers& answers);
};

// For results of this many bytes.
const SweepLoops& sweep_loops(std::size_t result_size);

}  // namespace castcheck
