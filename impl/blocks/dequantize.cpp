// Widens a run's elements, multiplies them by their scales, and narrows the products.
#include <cstring>

#include "castcheck/quantize.h"
#include "impl/blocks/constants.h"
#include "impl/blocks/hif4.h"
#include "impl/blocks/lazy_cast.h"
#include "impl/blocks/runs.h"
#include "impl/float_environment.h"
#include "model/elements.h"

namespace castcheck {
namespace impl {
namespace {

// Whether f32 holds the elements, and its products are exact or are the result. Otherwise f64's
// products are exact, and its quotients are near enough to round as the exact ones do.
bool multiplies_in_f32(Format to, const BlockFormat& format) {
  const FormatInfo& element = info(format.element);
  switch (format.family) {
    case BlockFamily::nvfp4: return to == Format::f32 || format.scale == 1;
    case BlockFamily::scaled:
      return to == Format::f32 && element.bias + element.mantissa_bits <= 149 &&
             (1 << element.exponent_bits) - element.bias <= 128;
    default: return true;
  }
}

struct QuantizedTensor {
  const std::uint8_t* scales;
  const std::uint8_t* elements;
  bool packed;
};

template <class Float>
class Dequantizer {
 public:
  Dequantizer(Format to, const BlockFormat& format, TensorShape shape, QuantizedTensor input,
              std::uint8_t* output, InstructionSet set)
      : to_(to),
        format_(format),
        input_(input),
        output_(output),
        output_size_(element_size(to)),
        kernels_(find_instruction_set(set)->block_kernels()),
        integer_element_(describe_integer_element(format.element)),
        float_element_(describe_float_element(format.element)),
        from_scale_({scale_format(format), kWide}, set, 0),
        from_element_({format.element, kWide}, set, shape.count()),
        to_output_({kWide, to}, set, shape.count()) {
    const TensorScale t = tensor_scale(format);
    by_ = {static_cast<Float>(format.zero_point), factors_.at, static_cast<Float>(t.over * t.under),
           t.under != 1};
  }

  void write_blocks(Run run, std::size_t first_block) {
    read_scales(first_block, run.groups);
    if (format_.family == BlockFamily::hif4) run = {run.first, run.count, 4, (run.count + 3) / 4};
    write(run);
  }

  void write_block(const BlockSpan& span, std::size_t block) {
    read_scales(block, 1);
    std::fill_n(factors_.at + 1, groups_in_a_piece(span) - 1, factors_.at[0]);
    for_each_piece(span, [this](const Run& run) { write(run); });
  }

 private:
  static constexpr bool kInF32 = sizeof(Float) == sizeof(float);
  static constexpr Format kWide = kInF32 ? Format::f32 : Format::f64;

  void read_scales(std::size_t first, std::size_t count) {
    const std::uint8_t* const scales = input_.scales + first * scale_size(format_);
    if (format_.family == BlockFamily::hif4) {
      if constexpr (kInF32) {
        for (std::size_t i = 0; i < count; ++i)
          read_hif4_scale(load_element(scales, 4, i), factors_.at + i * kHif4Fours);
      }
    } else if (scale_format(format_) == kWide) {
      std::memcpy(factors_.at, scales, count * sizeof(Float));
    } else {
      from_scale_(scales, factors_.at, count);
    }
    if (is_mxint8(format_)) {
      for (std::size_t i = 0; i < count; ++i) factors_.at[i] /= 1 << kMxint8FractionBits;
    }
  }

  const std::uint8_t* read_codes(const Run& run) {
    if (!input_.packed) return input_.elements + run.first;
    const std::size_t skipped = run.first % 2;
    kernels_.unpack_nibbles(input_.elements + run.first / 2, (skipped + run.count + 1) / 2,
                            codes_.at);
    return codes_.at + skipped;
  }

  void multiply(const Run& run, std::uint8_t* products) {
    const Groups codes{read_codes(run), 1, run.width, run.groups};
    if constexpr (kInF32) {
      if (run.is_whole() && integer_element_)
        return kernels_.dequantize_integers(codes, *integer_element_, by_, products);
      if (run.is_whole() && float_element_ && kernels_.dequantize_floats != nullptr)
        return kernels_.dequantize_floats(codes, *float_element_, by_, products);
    }
    from_element_(codes.values, values_.at, run.count);
    std::fill(values_.at + run.count, values_.at + run.groups * run.width + kGroupGranule, 0);
    const Groups values{values_.bytes(), sizeof(Float), run.width, run.groups};
    if constexpr (kInF32) {
      kernels_.multiply_f32(values, by_, products);
    } else {
      kernels_.multiply_f64(values, by_, products);
    }
  }

  void write(const Run& run) {
    std::uint8_t* const output = output_ + run.first * output_size_;
    const bool in_place = to_ == kWide && run.is_whole();
    multiply(run, in_place ? output : products_.bytes());
    if (to_ != kWide) {
      to_output_(products_.at, output, run.count);
    } else if (!in_place) {
      std::memcpy(output, products_.at, run.count * sizeof(Float));
    }
  }

  const Format to_;
  const BlockFormat format_;
  const QuantizedTensor input_;
  std::uint8_t* const output_;
  const std::size_t output_size_;
  const BlockKernels& kernels_;
  const std::optional<IntegerElement> integer_element_;
  const std::optional<FloatElement> float_element_;
  Multiplication<Float> by_;

  LazyCast from_scale_;
  LazyCast from_element_;
  LazyCast to_output_;

  Scratch<Float, kMostGroups> factors_;
  Scratch<std::uint8_t, kLongestRun> codes_;
  Scratch<Float, kLongestRun> values_;
  Scratch<Float, kLongestRun> products_;
};

// Not inlined, so that no arithmetic moves out of the float environment.
template <class Float>
[[gnu::noinline]] void dequantize_tensor(Format to, const BlockFormat& format, TensorShape shape,
                                         QuantizedTensor input, std::uint8_t* output,
                                         InstructionSet set) {
  Dequantizer<Float> dequantizer(to, format, shape, input, output, set);
  if (has_short_blocks(format, shape)) {
    return for_each_run(format, shape, [&](const Run& run, std::size_t block) {
      dequantizer.write_blocks(run, block);
    });
  }
  const std::size_t blocks = scale_shape(format, shape).count();
  for (std::size_t block = 0; block < blocks; ++block)
    dequantizer.write_block(block_span(format, shape, block), block);
}

}  // namespace
}  // namespace impl

void dequantize(Format to, const BlockFormat& format, TensorShape shape, const void* scales,
                const void* elements, void* output, Packing packing, InstructionSet set) {
  const impl::DefaultFloatEnvironment environment;  // the checks compare floats too
  require_dequantizes(to, format, packing);
  impl::require_supported(set);
  if (shape.count() == 0) return;
  const impl::QuantizedTensor input{static_cast<const std::uint8_t*>(scales),
                                    static_cast<const std::uint8_t*>(elements),
                                    packing == Packing::nibbles};
  const auto run = impl::multiplies_in_f32(to, format) ? impl::dequantize_tensor<float>
                                                       : impl::dequantize_tensor<double>;
  run(to, format, shape, input, static_cast<std::uint8_t*>(output), set);
}

}  // namespace castcheck
