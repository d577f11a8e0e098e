// The parts of the list of explanations, by where in a converter they lie.
#pragma once

#include "harness/judge/causes/explanations.h"
#include "model/format.h"

namespace castcheck {

// input_faults.cpp
void add_misread_inputs(const Conversion& cell, Explanations& list);
void add_detours(const Conversion& cell, Explanations& list);
void add_lost_sticky_bits(const Conversion& cell, Explanations& list);

// rounding_faults.cpp. `distance` is the number of settings that differ.
void add_other_cells(const Conversion& cell, int distance, Explanations& list);
void add_ties(const Conversion& cell, Explanations& list);
void add_subnormal_results(const Conversion& cell, Explanations& list);
void add_range_faults(const Conversion& cell, Explanations& list);

// platforms.cpp
void add_platforms(const Conversion& cell, Explanations& list);

// random_bit_faults.cpp
void add_random_bit_faults(const Conversion& cell, Explanations& list);

// shortcuts.cpp
void add_shortcuts(const Conversion& cell, Explanations& list);

// result_faults.cpp
void add_special_values(const Conversion& cell, Explanations& list);
void add_wiring(const Conversion& cell, Explanations& list);
void add_flags(const Conversion& cell, const Policy& policy, Explanations& list);

inline std::uint64_t top_bit(Format format) { return std::uint64_t{1} << (info(format).bits - 1); }

inline std::uint64_t bytes_swapped(Format format, std::uint64_t code) {
  return __builtin_bswap64(code) >> (64 - 8 * element_size(format));
}

// The modes that a converter may have used in place of the cell's.
std::vector<Round> modes_like(const Conversion& cell);

// Whether the cell's result follows from the input's value, so that Trace::read can take one.
bool rounds_plain_values(const Conversion& cell);

// The other formats with as many bits and the same kind of numbers, which people mix up.
std::vector<Format> lookalikes(Format format);

}  // namespace castcheck
