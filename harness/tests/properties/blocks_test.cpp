// The block kernels equal the reference, and both have the properties that the rules imply.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "castcheck/reference.h"
#include "harness/tests/properties/generators.h"
#include "impl/tests/block_support.h"
#include "reference/tests/any_format.h"

namespace castcheck::properties {
namespace {

using impl_tests::dequantized;
using impl_tests::Quantized;
using impl_tests::quantized;

std::size_t pick_below(std::size_t bound) { return *any_index(bound); }

// For `scaled`.
Format pick_block_element() {
  using enum Format;
  const std::size_t kind = pick_below(8);
  if (kind == 6)
    return parse_format(*rc::gen::element("int", "uint") + std::to_string(2 + pick_below(7)));
  if (kind == 7) {
    const Format described = parse_format(*host::any_float_descriptor(8));
    if (info(described).bits <= 8 && described != e8m0) return described;
  }
  return impl_tests::pick_of(pick_below,
                             {e4m3fn, e5m2, i8, u8, i4, u4, e2m1, e4m3fnuz, hif8, e3m4, ue5m3});
}

struct BlockTrial {
  BlockFormat format;
  Format wide;
  TensorShape shape;
  Packing packing;

  Bytes pick_input() const {
    return impl_tests::hard_tensor(wide, format, shape, pick_below(1 << 30));
  }
};

BlockTrial pick_block_trial(const BlockFormat& format) {
  const BlockTrial trial{
      format,
      format.family == BlockFamily::hif4 ? Format::bf16 : impl_tests::pick_wide_float(pick_below),
      impl_tests::pick_shape(pick_below, 200),
      info(format.element).bits == 4 && pick_below(2) == 1 ? Packing::nibbles : Packing::bytes};
  RC_LOG() << name(format) << " with " << name(trial.wide) << ", " << trial.shape.matrices << 'x'
           << trial.shape.rows << 'x' << trial.shape.columns
           << (trial.packing == Packing::nibbles ? ", packed\n" : "\n");
  return trial;
}

// A case takes the reference far longer than a conversion does, so these run a share of the cases.
void check_share_of_cases(int one_in, const std::function<void()>& property) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = std::max(1, parameters.maxSuccess / one_in);
  const std::string id = testing::UnitTest::GetInstance()->current_test_info()->name();
  const auto result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{id, id}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

Bytes dequantized_by_reference(Format to, const Quantized& tensor, TensorShape shape,
                               Packing packing) {
  Bytes output(shape.count() * element_size(to));
  reference::dequantize(to, tensor.format, shape, tensor.scales.data(), tensor.elements.data(),
                        output.data(), packing);
  return output;
}

TEST(BlockKernels, QuantizeAsTheReferenceDoes) {
  check_share_of_cases(3, [] {
    const TemporaryFormats forgotten;
    const BlockTrial trial =
        pick_block_trial(impl_tests::pick_block_format(pick_below, pick_block_element()));
    const Bytes input = trial.pick_input();
    Quantized expected = impl_tests::room_for(trial.format, trial.shape, trial.packing);
    expected.format =
        reference::quantize(trial.wide, trial.format, trial.shape, input.data(),
                            expected.scales.data(), expected.elements.data(), trial.packing);
    for (const InstructionSet set : supported_instruction_sets()) {
      RC_LOG() << name(set) << '\n';
      const Quantized got =
          quantized(trial.wide, trial.format, trial.shape, input, trial.packing, set);
      RC_ASSERT(name(got.format) == name(expected.format));
      RC_ASSERT(got.scales == expected.scales);
      RC_ASSERT(got.elements == expected.elements);
    }
  });
}

// Any bytes: negative, infinite and NaN scales, and stray bits above an element.
TEST(BlockKernels, DequantizeAsTheReferenceDoes) {
  check_share_of_cases(5, [] {
    const TemporaryFormats forgotten;
    BlockFormat format = impl_tests::pick_block_format(pick_below, pick_block_element());
    if (derives_tensor_scale(format)) format = parse_block_format("nvfp4");
    const BlockTrial trial = pick_block_trial(format);
    const Format to = impl_tests::pick_wide_float(pick_below);
    std::mt19937 random(pick_below(1 << 30));
    Quantized tensor = impl_tests::room_for(format, trial.shape, trial.packing);
    constexpr std::uint8_t kEdges[] = {0x00, 0x7F, 0x80, 0xFF};
    for (std::uint8_t& byte : tensor.scales)
      byte = random() % 2 == 0 ? kEdges[random() % 4] : random();
    for (std::uint8_t& byte : tensor.elements) byte = random();
    const Bytes expected = dequantized_by_reference(to, tensor, trial.shape, trial.packing);
    for (const InstructionSet set : supported_instruction_sets()) {
      RC_LOG() << "to " << name(to) << " on " << name(set) << '\n';
      RC_ASSERT(dequantized(to, tensor, trial.shape, trial.packing, set) == expected);
    }
  });
}

TEST(BlockKernels, DequantizeEveryElementUnderEveryScale) {
  for (const char* spelling : {"mx:e4m3fn:size=256", "mx:e5m2:size=256", "mx:mxint8:size=256",
                               "mx:e3m2:size=64", "mx:e2m3:size=64", "mx:e2m1:size=16",
                               "mx:e1m2:size=16", "nvfp4", "nvfp4:t=0.3", "nvfp4:g=0.3"}) {
    const BlockFormat format = parse_block_format(spelling);
    const TensorShape shape{format.columns, 256};
    Quantized tensor = impl_tests::room_for(format, shape, Packing::bytes);
    std::iota(tensor.scales.begin(), tensor.scales.end(), 0);
    std::iota(tensor.elements.begin(), tensor.elements.end(), 0);
    const Bytes expected = dequantized_by_reference(Format::f32, tensor, shape, Packing::bytes);
    for (const InstructionSet set : supported_instruction_sets()) {
      EXPECT_TRUE(dequantized(Format::f32, tensor, shape, Packing::bytes, set) == expected)
          << spelling << " on " << name(set);
    }
  }
}

TEST(BlockRules, PackingOnlyMovesNibbles) {
  check_share_of_cases(10, [] {
    BlockFormat format = impl_tests::pick_block_format(pick_below, Format::i4);
    if (format.family == BlockFamily::mx) format.element = Format::e2m1;
    const BlockTrial trial = pick_block_trial(format);
    const Bytes input = trial.pick_input();
    const InstructionSet set = best_instruction_set();
    const Quantized bytes = quantized(trial.wide, format, trial.shape, input, Packing::bytes, set);
    const Quantized packed =
        quantized(trial.wide, format, trial.shape, input, Packing::nibbles, set);
    Bytes nibbles(packed.elements.size());
    for (std::size_t i = 0; i < bytes.elements.size(); ++i)
      nibbles[i / 2] |= bytes.elements[i] << (i % 2 * 4);
    RC_ASSERT(packed.elements == nibbles);
    RC_ASSERT(packed.scales == bytes.scales);
    RC_ASSERT(dequantized(trial.wide, packed, trial.shape, Packing::nibbles, set) ==
              dequantized(trial.wide, bytes, trial.shape, Packing::bytes, set));
  });
}

// Far from the ends of f32's range, and never zero.
std::vector<float> pick_moderate_values(std::size_t count) {
  std::mt19937 random(pick_below(1 << 30));
  std::vector<float> values(count);
  for (float& value : values) {
    value = impl_tests::short_float(random, static_cast<int>(random() % 24) - 12);
    if (random() % 2 == 0) value = -value;
  }
  return values;
}

Quantized quantized_row(const BlockFormat& format, const std::vector<float>& values) {
  RC_LOG() << name(format) << '\n';
  return quantized(Format::f32, format, {values.size()}, impl_tests::floats_as(Format::f32, values),
                   Packing::bytes, best_instruction_set());
}

TEST(BlockRules, APowerOfTwoMovesOnlyTheScale) {
  check_share_of_cases(10, [] {
    BlockFormat mx = impl_tests::pick_mx(pick_below);
    mx.least = mx.limit = 0;
    const BlockFormat nvfp4 = parse_block_format("nvfp4:t=amax");
    std::vector<float> values = pick_moderate_values(1 + pick_below(200));
    Quantized mx_tensor = quantized_row(mx, values);
    Quantized nvfp4_tensor = quantized_row(nvfp4, values);

    const int power = host::pick_between(-90, 90);
    for (float& value : values) value = std::ldexp(value, power);
    for (std::uint8_t& scale : mx_tensor.scales) scale += power;
    nvfp4_tensor.format.scale = std::ldexp(nvfp4_tensor.format.scale, power);
    RC_ASSERT(quantized_row(mx, values) == mx_tensor);
    RC_ASSERT(quantized_row(nvfp4, values) == nvfp4_tensor);
  });
}

TEST(BlockRules, TheOrderWithinABlockDoesNotMatter) {
  check_share_of_cases(10, [] {
    const BlockFormat format =
        pick_below(2) == 0 ? impl_tests::pick_mx(pick_below) : impl_tests::pick_nvfp4(pick_below);
    std::vector<float> values = pick_moderate_values(std::min(format.columns, 128U));
    Quantized tensor = quantized_row(format, values);
    const auto turn = static_cast<std::ptrdiff_t>(pick_below(values.size()));
    std::rotate(values.begin(), values.begin() + turn, values.end());
    std::rotate(tensor.elements.begin(), tensor.elements.begin() + turn, tensor.elements.end());
    RC_ASSERT(quantized_row(format, values) == tensor);
  });
}

}  // namespace
}  // namespace castcheck::properties
