// The loop around the kernels. Highway compiles this file once for each instruction set.
#include "impl/highway_targets.h"

#include <algorithm>
#include <array>

#include "impl/instruction_sets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impl/kernels.cpp"
#include <hwy/foreach_target.h>

#include "impl/batch_byte_floats-inl.h"
#include "impl/batch_integers-inl.h"
#include "impl/folded-inl.h"
#include "impl/general-inl.h"
#include "impl/look_up-inl.h"
#include "impl/narrowing-inl.h"
#include "impl/shortcuts-inl.h"
#include "impl/to_float-inl.h"
#include "impl/to_hif8-inl.h"
#include "impl/to_integer-inl.h"

// AVX-512 borrows the batch kernels, and may be compiled first.
#if HWY_TARGET == HWY_AVX3
namespace castcheck::impl::N_AVX2 {
KernelFunction select_batched(const Step& step, bool with_flags);
}
#endif

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

// Element sizes and flags are branches that go the same way in every iteration. They cost far
// less than compiling the loop for each combination.
template <class Rule, class Lane>
HWY_FLATTEN void run(const Step& shared_step, const std::uint8_t* input, std::uint8_t* output,
                     Flags* flags, std::size_t count) {
  const Step step = shared_step;  // no store can alias a copy, so its fields stay in registers
  const hn::ScalableTag<Lane> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    prefetch_ahead(input, i * step.source.size, count * step.source.size);
    const auto result =
        Rule::convert(step, load_elements(d, input + i * step.source.size, step.source.size));
    store_elements(result.code, output + i * step.target_size, step.target_size);
    if (flags != nullptr) store_as<Flags>(result.flags, flags + i);
  }
}

// From 32-bit elements to whole lanes, for a rule without flags that is shorter than such branches.
template <class Rule, class Lane>
HWY_FLATTEN void run_words(const Step& shared_step, const std::uint8_t* input, std::uint8_t* output,
                           Flags* /*flags*/, std::size_t count) {
  const Step step = shared_step;
  const hn::ScalableTag<Lane> d;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    store_bytes(Rule::convert(step, load_elements(d, input + 4 * i, 4)).code,
                output + i * sizeof(Lane));
  }
}

template <class Rule>
KernelFunction in_lanes_of(const Step& step) {
  return step.wide ? run<Rule, std::uint64_t> : run<Rule, std::uint32_t>;
}

template <class Rule>
KernelFunction general_in_lanes_of(const Step& step) {
  return step.wide ? run_general<Rule, std::uint64_t> : run_general<Rule, std::uint32_t>;
}

#if CASTCHECK_HAS_SHORTCUTS
bool is_nearest(const Step& step) {
  return step.rounding.mode == Round::rint || step.rounding.mode == Round::round;
}

// From f32.
template <class Ranks>
KernelFunction select_narrowing(const Step& step) {
  const bool padded = step.to_float.padding_bits > 0;
  if (copies_sign(step)) {
    if (step.target_size == 4) return run_narrowed_to_32_bits<Ranks>;
    if (step.target_size == 2 && !padded) return run_to_16_bits<NarrowedTo16Bits<Ranks>>;
  }
  return padded ? run<Padded<Narrowed<Ranks>>, std::uint32_t> : run<Narrowed<Ranks>, std::uint32_t>;
}
#endif

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
KernelFunction select_f32_to_f16(Round mode) {
  switch (mode) {
    case Round::round: return run_to_16_bits<F32ToF16<Round::round>>;
    case Round::floor: return run_to_16_bits<F32ToF16<Round::floor>>;
    case Round::ceil: return run_to_16_bits<F32ToF16<Round::ceil>>;
    case Round::trunc: return run_to_16_bits<F32ToF16<Round::trunc>>;
    case Round::odd: return run_to_16_bits<F32ToF16<Round::odd>>;
    default: return run_to_16_bits<F32ToF16<Round::rint>>;
  }
}
#endif

// Null where this instruction set lacks the shortcut.
KernelFunction select_shortcut(const Step& step) {
  switch (step.shortcut) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    case Shortcut::f32_to_plain_f16: return run_to_16_bits<F32ToPlainF16>;
    case Shortcut::f32_to_f16: return select_f32_to_f16(step.rounding.mode);
    case Shortcut::f16_to_f32: return run_from_16_bits<F16ToF32>;
#elif CASTCHECK_HAS_SHORTCUTS
    case Shortcut::f32_to_plain_f16:
    case Shortcut::f32_to_f16:
      return step.rounding.mode == Round::rint ? select_narrowing<ByAddition>(step) : nullptr;
#endif
#if CASTCHECK_HAS_SHORTCUTS
    case Shortcut::narrow_by_addition:
      return step.wide ? run<Padded<Narrowed<ByAddition>>, std::uint64_t>
                       : select_narrowing<ByAddition>(step);
    case Shortcut::narrow_by_carry:
      if (!is_nearest(step)) return select_narrowing<ByCarry<false, true>>(step);
      return step.carrying.least == 0 ? select_narrowing<ByCarry<true, false>>(step)
                                      : select_narrowing<ByCarry<true, true>>(step);
    case Shortcut::narrow_by_normalizing:
      return is_nearest(step) ? select_narrowing<ByNormalizing<true>>(step)
                              : select_narrowing<ByNormalizing<false>>(step);
    case Shortcut::f32_to_f64: return run_f32_to_f64;
    case Shortcut::f32_to_bf16: return run_to_16_bits<F32ToBf16>;
    case Shortcut::f32_to_plain_bf16: return run_to_16_bits<F32ToPlainBf16>;
    case Shortcut::integer_to_f64:
      return step.source.size == 4 ? run_words<IntegerToF64, std::uint64_t>
                                   : run<IntegerToF64, std::uint64_t>;
    case Shortcut::bf16_to_f32: return run_from_16_bits<Bf16ToF32>;
    case Shortcut::byte_to_f32: return run_byte_to_f32;
#endif
    case Shortcut::narrow:
      return step.kernel == Kernel::narrow ? nullptr : in_lanes_of<Padded<Narrow>>(step);
    default: return nullptr;
  }
}

#if CASTCHECK_HAS_BATCHES
// The shortcut gives the results, and `Rule` then reads the inputs again while they are in cache.
template <class Rule>
void run_shortcut_and_flags(const Step& step, const std::uint8_t* input, std::uint8_t* output,
                            Flags* flags, std::size_t count) {
  constexpr std::size_t kBlock = 2048;
  const KernelFunction shortcut = select_shortcut(step);
  for (std::size_t done = 0; done < count; done += kBlock) {
    const std::size_t block = std::min(kBlock, count - done);
    shortcut(step, input + 4 * done, output + done * step.target_size, nullptr, block);
    run_batches<Rule>(step, input + 4 * done, output, flags + done, block);
  }
}

KernelFunction select_byte_float(const Step& step) {
  if (step.kernel == Kernel::to_e8m0) return run_batches<BatchToE8m0>;
  if (step.kernel != Kernel::to_hif8) return run_batches<BatchToFixedFields>;
  return step.rounding.mode == Round::hybrid ? run_batches<BatchToHif8<true>>
                                             : run_batches<BatchToHif8<false>>;
}

// Null where no batch kernel serves the call.
KernelFunction select_batched(const Step& step, bool with_flags) {
  if (with_flags && step.kernel >= Kernel::general_to_float) return nullptr;
  const bool adds_flags = with_flags && select_shortcut(step) != nullptr;
  switch (step.batched) {
    case Batched::to_byte_float: return select_byte_float(step);
    case Batched::to_16_bits: return adds_flags ? run_shortcut_and_flags<FlagsOf16Bits> : nullptr;
    case Batched::to_f64: return adds_flags ? run_shortcut_and_flags<FlagsOfWidening> : nullptr;
    case Batched::to_integral: return run_batches<BatchToIntegral>;
    case Batched::to_integer:
      if (step.target_size <= 2) return run_batches<BatchToInteger<2>>;
      return step.wide ? run_batches<BatchToInteger<8>> : run_batches<BatchToInteger<4>>;
    case Batched::word_to_f32: return run_batches<BatchOfWordsToF32>;
    case Batched::word_to_integer: return run_batches<BatchOfWordsToInteger>;
    case Batched::to_bool: return run_batches<BatchToBool>;
    default: return nullptr;
  }
}
#endif

KernelFunction select_for_target(const Step& step, bool with_flags) {
#if HWY_TARGET == HWY_AVX3
  if (const KernelFunction folded = with_flags ? nullptr : select_folded(step)) return folded;
  if (const KernelFunction batched = N_AVX2::select_batched(step, with_flags)) return batched;
#elif CASTCHECK_HAS_BATCHES
  if (const KernelFunction batched = select_batched(step, with_flags)) return batched;
#endif
  if (const KernelFunction shortcut = with_flags ? nullptr : select_shortcut(step)) return shortcut;
  switch (step.kernel) {
#if HWY_TARGET == HWY_AVX3
    case Kernel::look_up: return step.wide ? look_up_in_halves : run<LookUp, std::uint32_t>;
#else
    case Kernel::look_up: return in_lanes_of<LookUp>(step);
#endif
    case Kernel::widen: return in_lanes_of<Widen>(step);
    case Kernel::from_e8m0: return run<FromE8m0, std::uint32_t>;
    case Kernel::narrow: return in_lanes_of<Narrow>(step);
    case Kernel::to_integral: return in_lanes_of<ToIntegral>(step);
    case Kernel::fold_f64: return run<FoldF64, std::uint64_t>;
    case Kernel::clamp_integer: return in_lanes_of<ClampInteger>(step);
    case Kernel::clamp_word: return run_words<ClampWord, std::uint32_t>;
    case Kernel::fold_word: return run_words<FoldWord, std::uint32_t>;
    case Kernel::to_hif8: return run<ToHif8, std::uint32_t>;
    case Kernel::to_e8m0: return in_lanes_of<ToE8m0>(step);
    case Kernel::float_to_integer: return in_lanes_of<FloatToInteger>(step);
    case Kernel::integer_to_float: return in_lanes_of<IntegerToFloat>(step);
    case Kernel::integer_to_integer: return in_lanes_of<IntegerToInteger>(step);
    case Kernel::general_to_float: return general_in_lanes_of<GeneralToFloat>(step);
    case Kernel::general_to_integer: return general_in_lanes_of<GeneralToInteger>(step);
    case Kernel::general_to_bool: return general_in_lanes_of<GeneralToBool>(step);
    case Kernel::to_bool: break;
  }
  return in_lanes_of<ToBool>(step);
}

const BlockKernels& block_kernels();  // in blocks/kernels.cpp

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace castcheck::impl {

// Highway's own dispatch has one choice for the whole process, so the targets are named here.
constexpr auto kInstructionSets = std::to_array<InstructionSetInfo>({
    {InstructionSet::avx512, "avx512", HWY_AVX3, 32, HWY_CHOOSE_AVX3(select_for_target),
     HWY_CHOOSE_AVX3(block_kernels)},
    {InstructionSet::avx2, "avx2", HWY_AVX2, 32, HWY_CHOOSE_AVX2(select_for_target),
     HWY_CHOOSE_AVX2(block_kernels)},
    {InstructionSet::sse4, "sse4", HWY_SSE4, 16, HWY_CHOOSE_SSE4(select_for_target),
     HWY_CHOOSE_SSE4(block_kernels)},
    {InstructionSet::neon, "neon", HWY_NEON, 16, HWY_CHOOSE_NEON(select_for_target),
     HWY_CHOOSE_NEON(block_kernels)},
    {InstructionSet::portable, "portable", 0, 4, HWY_CHOOSE_FALLBACK(select_for_target),
     HWY_CHOOSE_FALLBACK(block_kernels)},
});
static_assert(std::all_of(kInstructionSets.begin(), kInstructionSets.end(),
                          [](const auto& row) { return row.granule <= kLargestGranule; }));

std::span<const InstructionSetInfo> instruction_sets() { return kInstructionSets; }

}  // namespace castcheck::impl
#endif
