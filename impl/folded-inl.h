// f32 to a float of up to 8 bits in 16-bit lanes, where no flags are wanted. Rounding the input to
// odd at 16 bits changes no such result. Only AVX-512 shifts these lanes cheaply.
#if defined(CASTCHECK_IMPL_FOLDED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_FOLDED_INL_H
#undef CASTCHECK_IMPL_FOLDED_INL_H
#else
#define CASTCHECK_IMPL_FOLDED_INL_H
#endif

#include "impl/look_up-inl.h"
#include "impl/to_float-inl.h"
#include "impl/value_tables.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3

// One permute holds every binade, so this counts hif8's 128 magnitudes without gaps.
struct ToHif8ByTables {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const FloatTarget& target = step.to_float;
    // 49152 and 32768, which rounding leaves as they are.
    const auto value_of = [&](std::uint64_t rank) -> std::uint64_t {
      return rank > target.largest ? 0x4740 : 0x4700;
    };
    const Input<V> input = read_float(step.source, code);
    const BySign overflow{value_of(target.overflow.positive), value_of(target.overflow.negative)};
    const V clamped = hn::IfThenElse(less(input.magnitude, splat<V>(step.source.infinity)),
                                     least(input.magnitude, by_sign<V>(input.negative, overflow)),
                                     splat<V>(value_of(target.infinity)));

    const V exponent = greatest(hn::ShiftRight<7>(clamped), splat<V>(Hif8Order::kLowest));
    Split<V> parts = split(clamped, permute_table<64>(kHif8Order.dropped_bits.data(), exponent));
    parts.kept = hn::Add(parts.kept, permute_table<64>(kHif8Order.rank_offset.data(), exponent));
    const V rank = round_off(step.rounding, parts, input.negative);

    const V offset = permute_table<64>(kHif8Order.code_offset.data(), hn::ShiftRight<1>(rank));
    const V with_sign = hn::IfThenElse(hn::And(less(splat<V>(0), rank), input.negative),
                                       hn::Add(rank, splat<V>(0x80)), rank);
    return {hn::IfThenElse(less(input.magnitude, splat<V>(step.source.infinity + 1)),
                           hn::Add(with_sign, offset), splat<V>(target.nan.positive)),
            splat<V>(0)};
  }
};

template <class Rule>
HWY_FLATTEN void run_folded(const Step& shared_step, const std::uint8_t* input,
                            std::uint8_t* output, Flags* /*flags*/, std::size_t count) {
  using V = hn::Vec<Halves>;
  Step step = shared_step;
  step.source = {.sign_bit = 0x8000,
                 .value_mask = 0x7FFF,
                 .mantissa_bits = kLaneMantissaBits<V>,
                 .bias = kLaneBias<V>,
                 .infinity = 0x7F80};
  step.rounding = for_narrower_lanes(step.rounding, 16);
  for (std::size_t i = 0; i < count; i += hn::Lanes(Halves())) {
    prefetch_ahead(input, 4 * i, 4 * count);
    prefetch_ahead(input, 4 * i + sizeof(V), 4 * count);
    const Split<V> halves = load_halves(input + 4 * i);
    const V folded = hn::Or(halves.kept, hn::Min(halves.discarded, splat<V>(1)));
    store_as<std::uint8_t>(Rule::convert(step, folded).code, output + i);
  }
}

// Null for any other step.
inline KernelFunction select_folded(const Step& step) {
  if (step.source.mantissa_bits != 23 || step.target_size != 1) return nullptr;
  if (step.rounding.mode == Round::hybrid) return nullptr;  // it reads the low bits
  switch (step.kernel) {
    case Kernel::narrow: return run_folded<Narrow>;
    case Kernel::to_e8m0: return run_folded<ToE8m0>;
    case Kernel::to_hif8: return run_folded<ToHif8ByTables>;
    default: return nullptr;
  }
}

#endif  // HWY_AVX3

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
