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
  int step_exponent;   // the next listed value is 2^step_exponent higher
  Position position;
};

// e8m0 lists nothing below 2^-127; such a magnitude is put on rank 0.
Bracket bracket(Format format, const Exact& magnitude);

Exact value_at_rank(Format format, const Integer& rank);

// Where x stands between two multiples of 2^step_exponent.
Position position_in_step(const Exact& x, int step_exponent);

// These two are for float formats.
int least_normal_exponent(Format format);
int mantissa_bits_in_binade(Format format, int exponent);

}  // namespace castcheck::reference
