// The layout that the batch kernels share. A batch is four vectors of 32-bit elements, so that its
// flags, and any field of up to 8 bits, fill one vector of bytes.
//
// AVX2 shuffles cheaply only within 128 bits. Narrower lanes therefore hold their elements in the
// order that its packs leave, and `in_order` mends that just before a store.
#if defined(CASTCHECK_IMPL_BATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BATCH_INL_H
#undef CASTCHECK_IMPL_BATCH_INL_H
#else
#define CASTCHECK_IMPL_BATCH_INL_H
#endif

#include "impl/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

// AVX-512 borrows those of AVX2.
#define CASTCHECK_HAS_BATCHES (HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_NEON))
#if CASTCHECK_HAS_BATCHES

using Octets = hn::ScalableTag<std::uint8_t>;
using ByteVector = hn::Vec<Octets>;
using HalfVector = hn::Vec<Halves>;
using WordVector = hn::Vec<Words>;

struct Batch {
  WordVector a, b, c, d;
};

HWY_INLINE Batch load_batch(const std::uint8_t* input) {
  constexpr std::size_t kSize = sizeof(WordVector);
  return {load_bytes(Words(), input), load_bytes(Words(), input + kSize),
          load_bytes(Words(), input + 2 * kSize), load_bytes(Words(), input + 3 * kSize)};
}

template <class Function, class... Batches>
HWY_INLINE Batch for_each_vector(Function function, const Batches&... batches) {
  return {function(batches.a...), function(batches.b...), function(batches.c...),
          function(batches.d...)};
}

// Two vectors of signed lanes as one of half the width, saturated to the range of `Lane`.
template <class Lane, class V>
HWY_INLINE auto pack(V first, V second) {
  using Packed = hn::Vec<hn::ScalableTag<hwy::MakeUnsigned<Lane>>>;
#if HWY_TARGET == HWY_NEON
  const hn::ScalableTag<Lane> d;
  const hn::Half<decltype(d)> half;
  return hn::BitCast(hn::DFromV<Packed>(), hn::Combine(d, hn::DemoteTo(half, as_signed(second)),
                                                       hn::DemoteTo(half, as_signed(first))));
#else
  // Highway 1.0 has only the first of these.
#if HWY_TARGET == HWY_AVX2
#define CASTCHECK_PACK(name) \
  Packed { _mm256_##name(first.raw, second.raw) }
#else
#define CASTCHECK_PACK(name) \
  Packed { _mm_##name(first.raw, second.raw) }
#endif
  if constexpr (sizeof(Lane) == 2) {
    return hwy::IsSigned<Lane>() ? CASTCHECK_PACK(packs_epi32) : CASTCHECK_PACK(packus_epi32);
  } else {
    return hwy::IsSigned<Lane>() ? CASTCHECK_PACK(packs_epi16) : CASTCHECK_PACK(packus_epi16);
  }
#undef CASTCHECK_PACK
#endif
}

// By default a mask stays a mask, and only zero becomes zero.
template <class Lane = std::int8_t>
HWY_INLINE ByteVector to_bytes(const Batch& batch) {
  return pack<Lane>(pack<std::int16_t>(batch.a, batch.b), pack<std::int16_t>(batch.c, batch.d));
}

HWY_INLINE ByteVector in_order(ByteVector bytes) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_permutevar8x32_epi32(bytes.raw, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
#else
  return bytes;
#endif
}

// Each lane must fit in `size` bytes, which is at most 4.
HWY_INLINE void store_batch(const Batch& codes, std::uint8_t* output, std::size_t size = 4) {
  constexpr std::size_t kSize = sizeof(WordVector);
  if (size == 1) {
    store_bytes(in_order(to_bytes<std::uint8_t>(codes)), output);
  } else if (size == 2) {
    store_bytes(in_order(pack<std::uint16_t>(codes.a, codes.b)), output);
    store_bytes(in_order(pack<std::uint16_t>(codes.c, codes.d)), output + kSize);
  } else {
    store_bytes(codes.a, output);
    store_bytes(codes.b, output + kSize);
    store_bytes(codes.c, output + 2 * kSize);
    store_bytes(codes.d, output + 3 * kSize);
  }
}

// Stores 64-bit elements, given their lower and upper words.
HWY_INLINE void store_wide_batch(const Batch& lower, const Batch& upper, std::uint8_t* output) {
  constexpr std::size_t kSize = 2 * sizeof(WordVector);
  store_pairs(lower.a, upper.a, output);
  store_pairs(lower.b, upper.b, output + kSize);
  store_pairs(lower.c, upper.c, output + 2 * kSize);
  store_pairs(lower.d, upper.d, output + 3 * kSize);
}

// A table of 16 bytes. Indices must lie within it.
HWY_INLINE ByteVector look_up_bytes(const std::uint8_t* table, ByteVector index) {
  return hn::TableLookupBytes(hn::LoadDup128(Octets(), table), index);
}

struct Zipped {
  ByteVector lower, upper;
};

// Interleaves two vectors in lanes of `Lane`, within each 128 bits.
template <class Lane>
HWY_INLINE Zipped zip(ByteVector even, ByteVector odd) {
  const hn::ScalableTag<Lane> d;
  return {hn::BitCast(Octets(), hn::InterleaveLower(d, hn::BitCast(d, even), hn::BitCast(d, odd))),
          hn::BitCast(Octets(), hn::InterleaveUpper(d, hn::BitCast(d, even), hn::BitCast(d, odd)))};
}

// The four bytes of each element, from the lowest up.
struct Planes {
  ByteVector byte0, byte1, byte2, byte3;
};

HWY_INLINE Planes to_planes(const Batch& batch) {
  HWY_ALIGN static constexpr std::uint8_t kTransposed[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                           2, 6, 10, 14, 3, 7, 11, 15};
  const auto transposed = [](WordVector words) HWY_ATTR {
    return hn::TableLookupBytes(hn::BitCast(Octets(), words),
                                hn::LoadDup128(Octets(), kTransposed));
  };
  const auto [lower_ab, upper_ab] = zip<std::uint32_t>(transposed(batch.a), transposed(batch.b));
  const auto [lower_cd, upper_cd] = zip<std::uint32_t>(transposed(batch.c), transposed(batch.d));
  const auto [byte0, byte1] = zip<std::uint64_t>(lower_ab, lower_cd);
  const auto [byte2, byte3] = zip<std::uint64_t>(upper_ab, upper_cd);
  return {byte0, byte1, byte2, byte3};
}

// 1 where a lane is not zero.
HWY_INLINE ByteVector any_bit(ByteVector bytes) { return hn::Min(bytes, splat<ByteVector>(1)); }

HWY_INLINE ByteVector no_flags() { return splat<ByteVector>(0); }

// `Rule::convert` stores a batch's results, and returns its flags if they are wanted.
template <class Rule>
HWY_FLATTEN void run_batches(const Step& shared_step, const std::uint8_t* input,
                             std::uint8_t* output, Flags* flags, std::size_t count) {
  const Step step = shared_step;
  const Rule rule{step};
  for (std::size_t i = 0; i < count; i += hn::Lanes(Octets())) {
    prefetch_ahead<sizeof(Batch)>(input, 4 * i, 4 * count);
    const ByteVector raised =
        rule.convert(load_batch(input + 4 * i), output + i * step.target_size, flags != nullptr);
    if (flags != nullptr) store_bytes(in_order(raised), flags + i);
  }
}

#endif  // CASTCHECK_HAS_BATCHES

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
