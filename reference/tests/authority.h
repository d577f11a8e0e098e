// Holds the reference to an outside authority on rounding.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <ostream>
#include <vector>

#include "castcheck/reference.h"
#include "reference/tests/host_values.h"

namespace castcheck::reference {

void PrintTo(const Result& result, std::ostream* out);

inline constexpr Round kGeneralModes[] = {Round::rint, Round::round, Round::floor,
                                          Round::ceil, Round::trunc, Round::odd};

// What an authority says of a finite, non-zero input.
struct Verdict {
  host::Real value = 0;  // rounded as if the target had no upper limit
  bool tie = false;
  bool tiny = false;  // after rounding
};

// Into an unsigned float, x comes without its sign.
using Authority = std::function<Verdict(Round, host::Real x)>;

// Every code of a source of up to 8 bits; otherwise `count` hard inputs, the same in every run.
std::vector<std::uint64_t> sample_inputs(Format from, Format to, int count);

// Checks bits, flags, class and openness in every cell of the pair that has this mode.
testing::AssertionResult agrees_with(const Authority& authority, Format from, Format to,
                                     Round round, const std::vector<std::uint64_t>& inputs);

}  // namespace castcheck::reference
