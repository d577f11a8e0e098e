// The batch kernels that read 32-bit integers, or that round f32 to an integer.
#if defined(CASTCHECK_IMPL_BATCH_INTEGERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BATCH_INTEGERS_INL_H
#undef CASTCHECK_IMPL_BATCH_INTEGERS_INL_H
#else
#define CASTCHECK_IMPL_BATCH_INTEGERS_INL_H
#endif

#include <algorithm>
#include <bit>

#include "impl/batch_fields-inl.h"
#include "impl/shortcuts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if CASTCHECK_HAS_BATCHES

using FloatVector = hn::Vec<Floats>;

HWY_INLINE FloatVector as_floats(WordVector words) { return hn::BitCast(Floats(), words); }
HWY_INLINE WordVector as_words(FloatVector floats) { return hn::BitCast(Words(), floats); }
HWY_INLINE WordVector mask_as_words(Mask<FloatVector> mask) {
  return as_words(hn::VecFromMask(Floats(), mask));
}

// The low 32 bits of an integral value whose magnitude is at most 2^31.
HWY_INLINE WordVector to_word(FloatVector value) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_cvttps_epi32(value.raw)};  // Highway's ConvertTo adds steps to saturate
#elif HWY_TARGET == HWY_SSE4
  return {_mm_cvttps_epi32(value.raw)};
#else
  const auto saturated = hn::ConvertTo(hn::RebindToSigned<Words>(), value);
  return hn::Sub(hn::BitCast(Words(), saturated),
                 mask_as_words(hn::Ge(value, hn::Set(Floats(), 0x1p31F))));
#endif
}

// The same for any integral value. Every step is exact.
HWY_INLINE WordVector low_word(FloatVector value) {
  const FloatVector above = hn::Round(hn::Mul(value, hn::Set(Floats(), 0x1p-32F)));
  return to_word(hn::NegMulAdd(above, hn::Set(Floats(), 0x1p32F), value));
}

HWY_INLINE Batch round_to_integral(Round mode, const Batch& batch) {
  using F = FloatVector;
  const auto each = [&](auto round) HWY_ATTR {
    return for_each_vector([=](WordVector x) HWY_ATTR { return as_words(round(as_floats(x))); },
                           batch);
  };
  switch (mode) {
    case Round::floor: return each([](F x) HWY_ATTR { return hn::Floor(x); });
    case Round::ceil: return each([](F x) HWY_ATTR { return hn::Ceil(x); });
    case Round::trunc: return each([](F x) HWY_ATTR { return hn::Trunc(x); });
    case Round::round:
      // With a whole half, the sum for the value just below one half would round up to 1.
      return each([](F x) HWY_ATTR {
        return hn::Trunc(hn::Add(x, hn::CopySignToAbs(hn::Set(Floats(), 0x1.fffffep-2F), x)));
      });
    case Round::odd:
      // Where `to_word` is out of range, both choices are the same.
      return each([](F x) HWY_ATTR {
        const F down = hn::Floor(x);
        const auto even = is_zero(hn::And(to_word(down), splat<WordVector>(1)));
        return hn::IfThenElse(hn::RebindMask(Floats(), even), hn::Ceil(x), down);
      });
    default: return each([](F x) HWY_ATTR { return hn::Round(x); });
  }
}

HWY_INLINE ByteVector inexact_flags(const Batch& inputs, const Batch& rounded) {
  const auto exact = [](WordVector x, WordVector r)
                         HWY_ATTR { return mask_as_words(hn::Eq(as_floats(x), as_floats(r))); };
  return hn::AndNot(to_bytes(for_each_vector(exact, inputs, rounded)), splat<ByteVector>(kInexact));
}

struct BatchToIntegral {
  using V = WordVector;

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    const Batch rounded = round_to_integral(step.rounding.mode, batch);
    const auto finish = [&](V code) HWY_ATTR {
      const V magnitude = hn::And(code, splat<V>(0x7FFFFFFF));
      return finish_ieee(step.to_float, magnitude, code, less(splat<V>(0x7F800000), magnitude));
    };
    store_batch(for_each_vector(finish, rounded), output);
    if (!with_flags) return no_flags();
    return with_special_flags(step.to_float, read_fields(batch), inexact_flags(batch, rounded));
  }

  const Step& step;
};

// `kSize` is that of the results, and 2 stands for 1 as well.
template <std::size_t kSize>
class BatchToInteger {
  using V = WordVector;
  using F = FloatVector;

 public:
  HWY_INLINE explicit BatchToInteger(const Step& step) : step_(step) {
    const BySign& limit = step.to_integer.limit;
    const int dropped_bits = std::max(40 - std::countl_zero(limit.positive), 0);
    greatest_ = static_cast<float>(limit.positive >> dropped_bits << dropped_bits);
    least_ = -static_cast<float>(limit.negative);
  }

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    const Batch rounded = round_to_integral(step_.rounding.mode, batch);
    const Batch lower = for_each_vector(
        [&](V r) HWY_ATTR { return finish(as_floats(r), low_word(as_floats(r)), 0); }, rounded);
    if constexpr (kSize == 8) {
      const auto upper = [&](V r) HWY_ATTR {
        const F above = hn::Floor(hn::Mul(as_floats(r), hn::Set(Floats(), 0x1p-32F)));
        return finish(as_floats(r), low_word(above), 32);
      };
      store_wide_batch(lower, for_each_vector(upper, rounded), output);
    } else {
      store_batch(lower, output, kSize == 2 && step_.target_size == 1 ? 1 : kSize);
    }
    if (!with_flags) return no_flags();
    const auto in_range = [&](V r) HWY_ATTR {
      return mask_as_words(hn::And(hn::Ge(as_floats(r), hn::Set(Floats(), least_)),
                                   hn::Le(as_floats(r), hn::Set(Floats(), greatest_))));
    };
    return hn::IfThenElse(hn::MaskFromVec(to_bytes(for_each_vector(in_range, rounded))),
                          inexact_flags(batch, rounded), splat<ByteVector>(kInvalid));
  }

 private:
  // The word of the result that starts at bit `low`, given that of the wrapped value.
  HWY_INLINE V finish(F rounded, V wrapped, int low) const {
    constexpr float kFinite = 0x1.fffffep127F;
    const IntegerTarget& target = step_.to_integer;
    const auto holds = [](Mask<F> mask) HWY_ATTR { return hn::RebindMask(Words(), mask); };
    const F least = hn::Set(Floats(), target.saturate ? least_ : -kFinite);
    const auto above =
        holds(hn::Gt(rounded, hn::Set(Floats(), target.saturate ? greatest_ : kFinite)));
    // What NaN wraps to can only have its top bit set.
    if constexpr (kSize > 2) wrapped = hn::IfThenElseZero(holds(hn::Ge(rounded, least)), wrapped);
    // The lower word of a wide limit is all ones or zero.
    if (kSize == 8 && low == 0) return hn::Or(wrapped, hn::VecFromMask(Words(), above));
    const V kept =
        hn::IfThenElse(holds(hn::Lt(rounded, least)), splat<V>(target.limit.negative >> low),
                       hn::And(wrapped, splat<V>(target.code_mask >> low)));
    return hn::IfThenElse(above, splat<V>(target.limit.positive >> low), kept);
  }

  const Step& step_;
  float greatest_;  // the last f32 values in range
  float least_;
};

struct BatchOfWordsToF32 {
  using V = WordVector;

  static HWY_INLINE V to_float(V small) {
    return as_words(hn::ConvertTo(Floats(), as_signed(small)));
  }

  HWY_INLINE V sign_of(V code) const { return hn::And(code, splat<V>(step.source.sign_bit)); }

  HWY_INLINE V magnitude_of(V code) const {
    // An unsigned source always takes the first.
    return hn::Min(
        code, hn::Or(hn::Sub(splat<V>(0), code), splat<V>(step.source.sign_bit == 0 ? ~0U : 0)));
  }

  // How many bits lie below the top 24. The conversion is exact.
  static HWY_INLINE V excess_of(V magnitude) {
    const V exponent = hn::ShiftRight<23>(to_float(hn::ShiftRight<24>(magnitude)));
    return hn::BitCast(Words(), hn::SaturatedSub(hn::BitCast(Halves(), exponent),
                                                 hn::BitCast(Halves(), splat<V>(126))));
  }

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    Batch discarded = batch;  // g++ cannot default-construct one for NEON
    const auto round = [&](V code, V& lost) HWY_ATTR {
      const V magnitude = magnitude_of(code);
      const V excess = excess_of(magnitude);
      const Split<V> parts = split_or_keep(magnitude, excess);
      lost = parts.discarded;
      const V rounded = round_off(step.rounding, parts, less(sign_of(code), splat<V>(0)));
      return hn::Add(hn::Or(to_float(rounded), sign_of(code)), hn::ShiftLeft<23>(excess));
    };
    store_batch({round(batch.a, discarded.a), round(batch.b, discarded.b),
                 round(batch.c, discarded.c), round(batch.d, discarded.d)},
                output);
    if (!with_flags) return no_flags();
    return any_bit(to_bytes(discarded));
  }

  const Step& step;
};

struct BatchOfWordsToInteger {
  using V = WordVector;

  // Of the signed and the unsigned limits, those that do not suit the source let everything pass.
  HWY_INLINE V clamp(V code, BySign limit) const {
    constexpr std::uint64_t kTop = 0x80000000;
    const bool is_signed = step.source.sign_bit != 0;
    const V lowest = splat<V>(is_signed ? -std::min(limit.negative, kTop) : kTop);
    const V highest = splat<V>(is_signed ? std::min(limit.positive, kTop - 1) : kTop - 1);
    return hn::Min(least(greatest(code, lowest), highest),
                   splat<V>(is_signed ? 2 * kTop - 1 : std::min(limit.positive, 2 * kTop - 1)));
  }

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    const IntegerTarget& target = step.to_integer;
    const Batch clamped =
        for_each_vector([&](V code) HWY_ATTR { return clamp(code, target.limit); }, batch);
    const auto choose = [&](V code, V limited)
                            HWY_ATTR { return target.saturate ? limited : code; };
    const Batch kept = for_each_vector(choose, batch, clamped);
    if (step.target_size == 8) {
      const V extension = splat<V>(step.source.sign_bit == 0 ? 0 : target.code_mask >> 32);
      const auto upper = [&](V code) HWY_ATTR {
        return hn::IfThenElseZero(less(code, splat<V>(0)), extension);
      };
      store_wide_batch(kept, for_each_vector(upper, kept), output);
    } else {
      const auto mask = [&](V code) HWY_ATTR { return hn::And(code, splat<V>(target.code_mask)); };
      store_batch(for_each_vector(mask, kept), output, step.target_size);
    }
    if (!with_flags) return no_flags();
    const auto change = [](V a, V b) HWY_ATTR { return hn::Xor(a, b); };
    return hn::IfThenZeroElse(is_zero(to_bytes(for_each_vector(change, batch, clamped))),
                              splat<ByteVector>(kInvalid));
  }

  const Step& step;
};

struct BatchToBool {
  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    const auto value = [&](WordVector code) HWY_ATTR {
      return hn::And(code, splat<WordVector>(step.source.value_mask));
    };
    store_bytes(in_order(any_bit(to_bytes(for_each_vector(value, batch)))), output);
    if (!with_flags) return no_flags();
    return splat<ByteVector>(0);
  }

  const Step& step;
};

#endif  // CASTCHECK_HAS_BATCHES

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
