// The ascending list of a format's non-negative values, continued upward as if the exponent had no
// limit. For an integer format it is 0, 1, 2, ...
#pragma once

#include "castcheck/types.h"
#include "reference/exact.h"
#include "reference/round.h"

namespace castcheck::reference {

// Where a magnitude stands in the list.
struct Bracket {
  Integer lower_rank;  // of the listed value at or below it
  int step_exponent;   // the next listed value is 2^step_exponent higher; but see in_first_gap
  Position position;
};

// A magnitude below the least value of a format with no zero is put on rank 0.
Bracket bracket(Format format, const Exact& magnitude);

Exact value_at_rank(Format format, const Integer& rank);

// Where x stands between two multiples of 2^step_exponent.
Position position_in_step(const Exact& x, int step_exponent);

// Whether it lies below rank 1 of a format with low=zero. That one step is no power of two: it is
// longer than 2^step_exponent, and shorter than twice that.
bool in_first_gap(Format format, const Exact& magnitude);

// How much of its step the magnitude has covered, in units of 2^-64 and rounded to odd.
std::uint64_t fraction_of_step(Format format, const Exact& magnitude, const Bracket& around);

// These are for float formats.
Exact least_normal(Format format);
bool is_below_least_normal(Format format, const Exact& magnitude);
int least_normal_exponent(Format format);  // its binade
int mantissa_bits_in_binade(Format format, int exponent);

}  // namespace castcheck::reference
