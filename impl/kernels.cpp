// The loop around the kernels. Highway compiles this file once for each instruction set.
#include "impl/highway_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impl/kernels.cpp"
#include <hwy/foreach_target.h>

#include "impl/to_float-inl.h"
#include "impl/to_integer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

// Element sizes and flags are branches that go the same way in every iteration. They cost far
// less than compiling the loop for each combination.
template <class Rule, class Lane>
HWY_FLATTEN void run(const Step& shared_step, const std::uint8_t* input, std::uint8_t* output,
                     Flags* flags, std::size_t count) {
  const Step step = shared_step;  // no store can alias a copy, so its fields stay in registers
  const hn::ScalableTag<Lane> d;
  static_assert(kGranule % hn::MaxLanes(d) == 0);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto result =
        Rule::convert(step, load_elements(d, input + i * step.source.size, step.source.size));
    store_elements(result.code, output + i * step.target_size, step.target_size);
    if (flags != nullptr) store_as<Flags>(result.flags, flags + i);
  }
}

template <class Rule>
KernelFunction in_lanes_of(const Step& step) {
  return step.wide ? run<Rule, std::uint64_t> : run<Rule, std::uint32_t>;
}

KernelFunction select_for_target(const Step& step, bool /*with_flags*/) {
  switch (step.kernel) {
    case Kernel::look_up: return run<LookUp, std::uint32_t>;
    case Kernel::widen: return in_lanes_of<Widen>(step);
    case Kernel::narrow: return in_lanes_of<Narrow>(step);
    case Kernel::to_integral: return in_lanes_of<ToIntegral>(step);
    case Kernel::to_hif8: return in_lanes_of<ToHif8>(step);
    case Kernel::to_e8m0: return in_lanes_of<ToE8m0>(step);
    case Kernel::float_to_integer: return in_lanes_of<FloatToInteger>(step);
    case Kernel::integer_to_float: return in_lanes_of<IntegerToFloat>(step);
    case Kernel::integer_to_integer: return in_lanes_of<IntegerToInteger>(step);
    case Kernel::to_bool: break;
  }
  return in_lanes_of<ToBool>(step);
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace castcheck::impl {

// Highway's own dispatch has one choice for the whole process, so the targets are named here.
KernelFunction select_kernel(const Step& step, bool with_flags, InstructionSet set) {
  using Selector = KernelFunction (*)(const Step&, bool);
  static constexpr Selector kSelectors[] = {
      HWY_CHOOSE_FALLBACK(select_for_target), HWY_CHOOSE_SSE4(select_for_target),
      HWY_CHOOSE_AVX2(select_for_target), HWY_CHOOSE_AVX3(select_for_target)};
  return kSelectors[static_cast<std::size_t>(set)](step, with_flags);
}

}  // namespace castcheck::impl
#endif
