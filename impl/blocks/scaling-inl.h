// Dividing and multiplying groups of floats by their scales.
#if defined(CASTCHECK_IMPL_BLOCKS_SCALING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BLOCKS_SCALING_INL_H
#undef CASTCHECK_IMPL_BLOCKS_SCALING_INL_H
#else
#define CASTCHECK_IMPL_BLOCKS_SCALING_INL_H
#endif

#include "impl/blocks/loads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

template <class Float>
HWY_FLATTEN void divide(const Groups& shared_groups, const Division<Float>& division,
                        std::uint8_t* output) {
  const hn::ScalableTag<Float> d;
  const Groups groups = shared_groups;
  const Float* const divisors = division.divisors;
  const auto factor = hn::Set(d, division.factor);
  const auto lowest = hn::Set(d, division.lowest);
  for (std::size_t group = 0; group < groups.count; ++group) {
    const auto divisor = hn::Set(d, divisors[group]);
    const std::size_t first = group * groups.width;
    for (std::size_t i = first; i < first + groups.width; i += hn::Lanes(d)) {
      const auto x = load_floats(d, groups.values + i * groups.size, groups.size);
      // Not every processor's arithmetic keeps the sign of a NaN.
      const auto quotient = hn::CopySign(hn::Div(hn::Mul(x, factor), divisor), x);
      store_bytes(hn::IfThenElse(hn::Lt(quotient, lowest), lowest, quotient),
                  output + i * sizeof(Float));
    }
  }
}

// A sum near 1.5·2^23 is rounded to an integer. A value too large for that is clamped later.
HWY_FLATTEN inline void add_zero_point(std::uint8_t* floats, std::size_t count, float zero_point,
                                       bool first) {
  constexpr float kRounder = 0x1.8p23F;
  const hn::ScalableTag<float> d;
  const auto added = hn::Set(d, first ? kRounder + zero_point : kRounder);
  const auto taken = hn::Set(d, first ? kRounder : kRounder - zero_point);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d))
    store_bytes(hn::Sub(hn::Add(load_bytes(d, floats + 4 * i), added), taken), floats + 4 * i);
}

template <class V, class Float>
HWY_INLINE V multiplied(V x, V factor, const Multiplication<Float>& by) {
  const hn::DFromV<V> d;
  const V product = hn::Mul(x, factor);
  const V tensor_scale = hn::Set(d, by.tensor_scale);
  const V value = by.divides ? hn::Div(product, tensor_scale) : hn::Mul(product, tensor_scale);
  return hn::IfThenElse(hn::Eq(value, value), value,
                        hn::Set(d, std::numeric_limits<Float>::quiet_NaN()));
}

template <class Float>
HWY_FLATTEN void multiply(const Groups& shared_groups, const Multiplication<Float>& shared_by,
                          std::uint8_t* output) {
  const hn::ScalableTag<Float> d;
  const Groups groups = shared_groups;
  const Multiplication<Float> by = shared_by;
  for (std::size_t group = 0; group < groups.count; ++group) {
    const auto factor = hn::Set(d, by.factors[group]);
    const std::size_t first = group * groups.width;
    for (std::size_t i = first; i < first + groups.width; i += hn::Lanes(d)) {
      const auto x = load_floats(d, groups.values + i * groups.size, groups.size);
      store_bytes(multiplied(hn::Sub(x, hn::Set(d, by.zero_point)), factor, by),
                  output + i * sizeof(Float));
    }
  }
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
