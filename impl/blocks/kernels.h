// The passes from which quantizing and dequantizing are built. A format reaches them only as the
// numbers below.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace castcheck::impl {

// No pass has a loop tail. Unless a group's width is a multiple of this, its last vector reads and
// writes less than this many elements past its end.
inline constexpr std::size_t kGroupGranule = 16;

// The passes that take groups four at a time need a multiple of this.
inline constexpr std::size_t kGroupsAtOnce = 4;

// Values in consecutive groups, each of which has one scale.
struct Groups {
  const std::uint8_t* values;
  std::size_t size;  // of a value: 1 for an element, 2 for bf16, 4 for f32, 8 for f64
  std::size_t width;
  std::size_t count;
};

// max(x·factor/divisor, lowest), with a divisor for each group.
template <class Float>
struct Division {
  Float factor = 1;
  const Float* divisors;
  Float lowest;
};

// (x - zero_point)·factor, with a factor for each group; then times or over the tensor's scale.
template <class Float>
struct Multiplication {
  Float zero_point = 0;
  const Float* factors;
  Float tensor_scale = 1;
  bool divides = false;
};

// Every mx rule is the exponent field of a magnitude, after adding a constant to its mantissa.
struct MxScaleRule {
  std::uint32_t least;  // the bits of an f32
  std::uint32_t carry;
  std::int32_t exponent_of_one;  // the exponent that gets the scale 1
  // From this scale code on, an f32 subnormal is less than half the least element.
  std::uint32_t first_plain_code;
};

// A float element of up to three mantissa bits, rounded to the nearest.
struct MxElement {
  int mantissa_bits;
  std::uint16_t largest_rank;
  std::uint8_t sign_bit;
  bool ties_to_even;
};

// Under one nvfp4 scale, the greatest f32 that is given each e2m1 magnitude, in two halves.
struct alignas(16) Nvfp4Thresholds {
  std::array<std::uint16_t, 8> upper;
  std::array<std::uint16_t, 8> lower;
  // Twice over: the upper half at which the half binades start, of which each has one threshold.
  std::uint32_t origin;
};

struct IntegerElement {
  std::uint8_t mask;
  std::uint8_t sign_bit;  // 0 if unsigned
};

// A float element whose fields, moved to the places of f16's, give its value over `factor`.
struct FloatElement {
  int bits;
  int exponent_bits;
  std::uint16_t nan;  // the magnitude of a NaN that f16 would take for a number, once moved
  float factor;
};

struct BlockKernels {
  // The bits of each group's largest magnitude as an f32; the canonical NaN if that is not finite.
  // It takes bf16 or f32, four groups at a time.
  void (*find_largest)(const Groups& groups, std::uint32_t* largest);

  // Takes a multiple of kGroupGranule. Returns whether the blocks are all plain: finite, and zero
  // or with a plain code. Then `origins` are what quantize_mx needs.
  bool (*choose_mx_scales)(const MxScaleRule& rule, const std::uint32_t* largest, std::size_t count,
                           std::uint8_t* codes, std::uint32_t* origins);

  void (*divide_f32)(const Groups& groups, const Division<float>& division, std::uint8_t* output);
  void (*divide_f64)(const Groups& groups, const Division<double>& division, std::uint8_t* output);

  // Rounds to integers and adds the zero point, in either order. It goes on to a whole granule.
  void (*add_zero_point)(std::uint8_t* floats, std::size_t count, float zero_point, bool first);

  // Every NaN that these write is the positive canonical one.
  void (*multiply_f32)(const Groups& groups, const Multiplication<float>& by, std::uint8_t* output);
  void (*multiply_f64)(const Groups& groups, const Multiplication<double>& by,
                       std::uint8_t* output);

  // These two take any number of pairs, and stay within them.
  void (*pack_nibbles)(const std::uint8_t* codes, std::size_t pairs, std::uint8_t* packed);
  void (*unpack_nibbles)(const std::uint8_t* packed, std::size_t pairs, std::uint8_t* codes);

  // From finite bf16 or f32 straight to elements, four groups at a time; null in the portable set.
  // They prefetch as many bytes at `next` as they read. A width is a power of two from 32 for mx.
  void (*quantize_mx)(const Groups& groups, const MxElement& element, const std::uint32_t* origins,
                      const std::uint8_t* next, std::uint8_t* codes);
  void (*quantize_nvfp4)(const Groups& groups, const Nvfp4Thresholds* by_scale,
                         const std::uint8_t* scales, const std::uint8_t* next, std::uint8_t* codes);

  // From elements straight to their products, in groups of whole granules. The second is null
  // unless the processor widens f16.
  void (*dequantize_integers)(const Groups& groups, const IntegerElement& element,
                              const Multiplication<float>& by, std::uint8_t* output);
  void (*dequantize_floats)(const Groups& groups, const FloatElement& element,
                            const Multiplication<float>& by, std::uint8_t* output);
};

}  // namespace castcheck::impl
