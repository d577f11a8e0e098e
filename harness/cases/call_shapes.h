// The calls in which kernels go wrong although each input alone would be right: their lengths,
// contents and places in memory.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "reports/calls.h"

namespace castcheck {

// Past the sizes from which libraries commonly use blocks or tables.
inline constexpr std::size_t kLongCall = 70001;
// Past those from which they use threads. A prime, so that no number of them divides it.
inline constexpr std::size_t kThreadedCall = (1 << 20) + 7;

enum class Filling : std::uint8_t {
  shuffled,   // all of the work unit's inputs
  ascending,  // the same, in order
  descending,
  mixed,      // inputs of every kind from the whole pair of formats
  of_class,   // those of one case class and sign
  one_value,  // one of those
  runs,       // of one value of each class and sign, one after another
  zeros,      // by one of the ZeroPatterns
  outliers,   // ordinary inputs, and now and then one of a case class
  raising,    // a few of each class that raises flags, in one of several orders
  sparse,     // padding, but for one or two live elements
};

enum class Signs : std::uint8_t { positive, negative, both };

enum class ZeroPattern : std::uint8_t {
  positive,
  negative,
  alternating,
  rare_negative,
  rare_positive,
  rare_number,
  runs,
};

inline constexpr std::array<CaseClass, 5> kRaisingClasses = {
    CaseClass::nan, CaseClass::infinity, CaseClass::overflow, CaseClass::tiny, CaseClass::rounded};

struct LiveElement {
  CaseClass case_class = CaseClass::exact;
  std::size_t index = 0;
};

struct Offsets {
  std::size_t input = 0;
  std::size_t output = 0;
};

struct CallShape {
  Filling filling = Filling::mixed;
  std::size_t length = 0;          // 0 for as long as the filling is
  std::optional<Offsets> offsets;  // by the seed, if none
  Edge edge = Edge::none;
  bool tests_memory = false;        // so it tells nothing new of a target in another process
  bool tests_accumulation = false;  // the same, of a call without accumulated flags
  bool in_every_pair = false;       // at `standard`, however the calls are shared out
  CaseClass case_class = CaseClass::exact;
  Signs signs = Signs::both;
  std::size_t pattern = 0;  // a ZeroPattern, or the number of an order
  std::vector<LiveElement> live;

  bool suits(FlagsMode mode, bool shares_memory) const {
    return (shares_memory || !tests_memory) &&
           (mode == FlagsMode::accumulated || !tests_accumulation);
  }
  // In the time that an element takes.
  std::size_t cost() const;
};

// Those that each work unit makes, and those that one unit of each pair of formats adds.
std::span<const CallShape> shapes_of_a_unit();
std::span<const CallShape> shapes_of_a_pair();

// How many times a campaign goes through the shapes, for each FlagsMode.
using ShapeRounds = std::array<std::size_t, 3>;

// The cost above which shapes must be shared out to keep within `budget`: one that costs n times as
// much goes to one cell in n. 0 if every cell can have every shape.
std::size_t sharing_limit(const ShapeRounds& rounds, bool shares_memory, double budget);

}  // namespace castcheck
