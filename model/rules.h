// What a profile says about one cell. docs/profiles.md defines each field and value.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck {

// `open` gives the result of the value after it, and marks that result open.
enum class NanToInt : std::uint8_t { open, zero, max, msb };
enum class IntOverflow : std::uint8_t { open, wrap, clamp, indefinite, via_i32 };
enum class NanRule : std::uint8_t { any, positive, ones, payload, zero, signed_canonical };
enum class NanMissing : std::uint8_t { open, zero, max };
enum class OverflowRule : std::uint8_t { usual, inward_open, largest };
enum class InfinityRule : std::uint8_t { usual, largest, beyond };
enum class NegativeRule : std::uint8_t { open, abs };
enum class BelowLeast : std::uint8_t { open, least, nan };
enum class Tininess : std::uint8_t { after, before };
enum class FlushOut : std::uint8_t { off, underflow, underflow_inexact };

struct Rules {
  NanToInt nan_to_int = NanToInt::open;
  IntOverflow int_overflow = IntOverflow::open;
  NanRule nan = NanRule::any;
  NanMissing nan_missing = NanMissing::open;
  OverflowRule overflow = OverflowRule::usual;
  InfinityRule infinity = InfinityRule::usual;
  NegativeRule negative = NegativeRule::open;
  BelowLeast below_least = BelowLeast::open;
  Tininess tininess = Tininess::after;
  bool flush_in = false;
  FlushOut flush_out = FlushOut::off;
  bool flags = true;

  friend bool operator==(const Rules&, const Rules&) = default;
};

struct RuleField {
  std::string_view name;
  std::string_view values;  // separated by spaces, in the order of their numbers
};

// In the order of the members above.
inline constexpr auto kRuleFields = std::to_array<RuleField>({
    {"nan_to_int", "open zero max msb"},
    {"int_overflow", "open wrap clamp indefinite via_i32"},
    {"nan", "any positive ones payload zero signed"},
    {"nan_missing", "open zero max"},
    {"overflow", "usual inward_open largest"},
    {"infinity", "usual largest beyond"},
    {"negative", "open abs"},
    {"below_least", "open least nan"},
    {"tininess", "after before"},
    {"flush_in", "false true"},
    {"flush_out", "off underflow underflow_inexact"},
    {"flags", "false true"},
});

// The number of each field's value; std::bit_cast turns it into Rules and back.
using RuleValues = std::array<std::uint8_t, kRuleFields.size()>;
static_assert(sizeof(RuleValues) == sizeof(Rules));

// It goes through the profile's rules, so a loop over inputs should call it once.
Rules rules_of(const Conversion& cell);

}  // namespace castcheck
