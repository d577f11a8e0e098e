// One pass of a kernel over a buffer. Formats, round mode, saturation and profile reach the kernels
// only as the numbers below, so a kernel is compiled once per lane width and instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "castcheck/convert.h"

namespace castcheck::impl {

// An "IEEE source" is a float whose top exponent holds the infinities and NaNs.
enum class Kernel : std::uint8_t {
  look_up,           // a source of one byte, through a table
  widen,             // any fixed-field float to f32 or f64, exactly
  from_e8m0,         // to f32
  narrow,            // IEEE source to a fixed-field float with fewer bits and no lower exponents
  to_integral,       // IEEE source to itself
  to_hif8,           // from f32
  fold_f64,          // to an f32 that gives the same hif8
  clamp_integer,     // to f32, exactly wherever hif8 does not overflow
  clamp_word,        // a 32-bit integer to f32, exactly below 2^24
  fold_word,         // the same for any range, rounded to odd at 16 bits or more
  to_e8m0,           // from f32 or f64
  float_to_integer,  // from an IEEE source
  integer_to_float,  // to a fixed-field float or e8m0
  integer_to_integer,
  to_bool,
  // These three take any source but hif8, and any profile and mode but `hybrid`.
  general_to_float,
  general_to_integer,
  general_to_bool,
};

// Cheaper code for the most used cells. It gives no flags, and not every instruction set has it.
// plan_shortcut.cpp states what each one needs.
enum class Shortcut : std::uint8_t {
  none,
  narrow,                 // the kernel, for a target whose flags it does not know
  narrow_by_carry,        // f32 to a float that has its subnormals, or none
  narrow_by_normalizing,  // f32 to a float in which all its values are normal
  narrow_by_addition,     // f32 or f64 to a float with fewer exponents, by `rint`
  integer_to_f64,         // from up to 32 bits
  f32_to_f64,
  f32_to_f16,
  f32_to_plain_f16,  // by `rint`, without saturation
  f32_to_bf16,
  f32_to_plain_bf16,  // by `rint`, without saturation
  f16_to_f32,
  bf16_to_f32,
  byte_to_f32,  // from a fixed-field float of up to 8 bits, unless infinity is clamped
};

// Code that takes four vectors of a 32-bit source at a time. It gives flags too, unless the step's
// kernel is a general one. plan_shortcut.cpp states what each one needs.
enum class Batched : std::uint8_t {
  none,
  to_byte_float,  // from f32, which may be rounded to odd at 16 bits
  to_16_bits,     // the flags for a shortcut from f32 to the fields of f16 or bf16
  to_f64,         // the flags for the shortcut from f32
  to_integral,    // from f32
  to_integer,     // from f32
  word_to_f32,
  word_to_integer,
  to_bool,
};

struct BySign {
  std::uint64_t positive;
  std::uint64_t negative;
};

struct Source {
  std::size_t size;
  std::uint64_t sign_bit;    // 0 if unsigned
  std::uint64_t value_mask;  // all of an integer's bits; those of a float below its sign
  int bits;
  int mantissa_bits;
  int bias;
  std::uint64_t infinity;  // a magnitude; unreachable where there is no infinity
};

// Every mode is one comparison. The discarded bits, moved to the top of the lane, round the
// magnitude up when they exceed `threshold - (kept & parity_mask)`, in unsigned lane arithmetic.
struct Rounding {
  BySign threshold;
  std::uint64_t parity_mask;
  Round mode;
  std::uint64_t hybrid_offset;  // set in the threshold that `hybrid` takes from the input
};

// Magnitudes are ranks in the target's list of values: its codes, except in hif8.
struct FloatTarget {
  int mantissa_bits;
  int bias;
  int padding_bits;
  std::uint64_t sign_bit;
  std::uint64_t unsigned_below;  // 1 where zero has no sign, else 0
  std::uint64_t largest;
  BySign overflow;    // what an overflow becomes: `largest` or the next rank
  BySign tiny_below;  // the least source magnitude that is not tiny after rounding
  std::uint64_t infinity;
  std::uint64_t infinity_flags;
  BySign nan;
  std::uint64_t quiet_mask;  // a NaN with none of these source bits raises invalid
};

struct IntegerTarget {
  std::uint64_t code_mask;
  BySign limit;  // magnitudes
  bool saturate;
};

struct Widening {
  // The input is NaN when ((code & nan_mask) ^ nan_flip) > nan_above.
  std::uint64_t nan_mask;
  std::uint64_t nan_flip;
  std::uint64_t nan_above;
  std::uint64_t payload_mask;  // result bits that a NaN keeps, so that it signals in the next step
};

// For `narrow_by_carry`. All are f32 magnitudes.
struct Carrying {
  std::uint64_t rank_zero;
  std::uint64_t least;  // lesser inputs are raised to it
  BySign zero_below;
};

// From here on, the general kernels.
struct Unpacking {
  bool is_integer;
  int padding_bits;
  int least_binade;          // 1 where exponent field 0 holds subnormals, else 0
  std::uint64_t zero_below;  // magnitudes below it are read as zero
};

struct Packing {
  bool tapered;
  bool integral;        // rounds to an integral value
  bool gap_above_zero;  // low=zero
  bool keeps_payload;
  int least_exponent;  // of the least binade that has a hidden bit
  int overflowing_exponent;
  std::uint64_t rank_of_least_binade;
  int last_tiny_exponent;
  BySign last_tiny_significand;
  // Unless these flags are 0, a tiny result gives way to the rank. A zero gets that rank anyway.
  Flags replaced_flags;
  Flags zero_flags;
  std::uint64_t replaced_rank;
};

struct OutOfRange {
  bool wraps;         // every finite input keeps its low bits
  BySign kept_up_to;  // else these magnitudes do
  BySign code;        // for all others, and for infinity
  std::uint64_t nan;
};

struct Chance {
  int bits;  // N, or 0 for a mode that takes none
  Rounding fraction_rounding;
  const std::uint32_t* random;  // for the first element of the pass
};

struct Step {
  Kernel kernel;
  Shortcut shortcut;
  Batched batched;
  bool wide;  // 64-bit lanes, not 32-bit ones
  Source source;
  std::size_t target_size;
  Rounding rounding;
  FloatTarget to_float;
  IntegerTarget to_integer;
  Widening widening;
  const void* table;          // for look_up: 256 lanes
  std::uint64_t always_true;  // for to_bool: 1 if the source has no zero
  Carrying carrying;
  Unpacking unpacking;
  Packing packing;
  OutOfRange out_of_range;
  Chance chance;
};

// hif8 ranks are spaced as if every binade had eight values: rank / 8 is 1 at 2^-22.
inline constexpr int kHif8Bias = 23;
inline constexpr int kHif8RankBits = 3;

// Defined apart from the kernels, to keep constants from their compiler.
extern const std::uint8_t kUnseenZero;

// `flags` may be null. A kernel rounds `count` up, to a granule at most.
using KernelFunction = void (*)(const Step& step, const std::uint8_t* input, std::uint8_t* output,
                                Flags* flags, std::size_t count);

}  // namespace castcheck::impl
