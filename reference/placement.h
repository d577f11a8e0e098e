// A conversion in two steps. `place` does the exact arithmetic once for a pair of formats;
// `conclude` then applies any mode, saturation and profile to it.
#pragma once

#include <cstdint>

#include "castcheck/reference.h"
#include "model/rules.h"
#include "reference/round.h"

namespace castcheck::reference {

struct Value;

struct Neighbour {
  std::uint64_t code = 0;  // with the input's sign; the low bits of an out-of-range integer
  bool out_of_range = false;
  bool out_of_i32 = false;  // of an integer

  friend bool operator==(const Neighbour&, const Neighbour&) = default;
};

enum class HybridRule : std::uint8_t { flush, as_round, threshold };

struct Placement {
  enum class Kind : std::uint8_t { number, zero, infinity, quiet_nan, signalling_nan };

  Neighbour lower;
  Neighbour upper;
  std::uint64_t fraction = 0;  // see fraction_of_step; only for a pair with stochastic modes
  std::uint64_t payload = 0;   // of a NaN, as in Value
  // For the caller to set: R, of which N bits count. Under `stochastic`, 0 takes the lower
  // neighbour and anything else the upper.
  std::uint32_t random = 0;
  Kind kind = Kind::number;
  bool negative = false;
  Position position = Position::on_lower;
  bool lower_rank_is_odd = false;
  HybridRule hybrid_rule = HybridRule::flush;
  bool hybrid_takes_upper = false;
  bool subnormal_input = false;
  bool below_least_normal = false;
  // Between the least normal and its lower neighbour under an unbounded exponent; `on_lower` for
  // a magnitude below that neighbour too.
  Position approach_to_normal = Position::on_lower;

  friend bool operator==(const Placement&, const Placement&) = default;
};

Placement place(Format from, Format to, std::uint64_t input);

// For a value that belongs to no format, such as a sum. Conclude it with a conversion whose source
// is not `to`.
Placement place(const Value& value, Format to);

// Such a value's code, by the `ieee` profile.
std::uint64_t round_into(Format to, const Value& value, Round round, bool saturate);

struct Conclusion {
  Result result;
  const char* rule;  // the rule that decided, in words
};

// `rules` stand in for the conversion's profile. It may pass a neighbour's code on, but never looks
// at one, and only a stochastic mode looks at the fraction.
Conclusion conclude(const Conversion& conversion, const Rules& rules, const Placement& input);

inline Conclusion conclude(const Conversion& conversion, const Placement& input) {
  return conclude(conversion, rules_of(conversion), input);
}

}  // namespace castcheck::reference
