// RapidCheck generators of cells and inputs. They shrink toward simple cases and print readably.
#pragma once

#include <rapidcheck.h>

#include <cstdint>
#include <functional>
#include <ostream>
#include <vector>

#include "castcheck/types.h"
#include "reference/tests/host_values.h"

namespace castcheck {

// RapidCheck finds its printers by this name.
void showValue(const Conversion& cell, std::ostream& out);

}  // namespace castcheck

namespace castcheck::properties {

struct Code {
  Format format = Format::f32;
  std::uint64_t bits = 0;

  host::Real value() const { return host::value_of(format, bits); }

  friend bool operator==(const Code&, const Code&) = default;
};

// "3FC0 (bf16 1.5)"
std::ostream& operator<<(std::ostream& out, const Code& code);

// Uniform in [0, count) whatever the test's size; shrinks toward 0.
rc::Gen<std::size_t> any_index(std::size_t count);

// Any cell that the domain admits. The rare `hybrid` cells get a tenth of the draws.
// It lists the domain's cells, so a property should keep the generator in a static.
rc::Gen<Conversion> cells_where(const std::function<bool(const Conversion&)>& in_domain);
rc::Gen<Conversion> any_cell();

// Favours the pair's ties, thresholds, subnormals and NaNs; shrinks by clearing bits.
rc::Gen<Code> any_input(Format from, Format to);

// `into_domain` moves each input into a property's domain. Unlike a filter it never gives up,
// however narrow the domain is for this pair, and shrinking cannot leave the domain.
rc::Gen<std::vector<Code>> inputs_for(
    const Conversion& cell, const std::function<Code(Code)>& into_domain = std::identity{});

// The code itself if it lies in [low, high], else the source's nearest that does; NaN becomes 1.
// The range must contain 1, which every format holds.
Code clamped(Code code, host::Real low, host::Real high);

}  // namespace castcheck::properties
