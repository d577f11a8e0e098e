// Files are taken in runs. Here those are a few elements long, so that small tensors are cut in
// every way that a huge one is.
#include <gtest/gtest.h>

#include <bit>

#include "castcheck/reference.h"
#include "harness/checks/files/quantize.h"
#include "harness/checks/files/verify_blocks.h"
#include "harness/tests/support.h"
#include "model/hash.h"

namespace castcheck {
namespace {

struct RunsCase {
  const char* format;
  Shape shape;
};

class BlockFilesInRuns : public testing::TestWithParam<RunsCase> {
 protected:
  void SetUp() override {
    Random random{7};
    for (std::size_t i = 0; i < shape_.count(); ++i) {
      const std::uint64_t exponent = 120 + random.below(12);
      inputs_.push_back(random.below(2) << 31 | exponent << 23 | random.below(1 << 23));
    }
    scales_.resize(scale_shape(cell_.format, shape_).count() * scale_size(cell_.format));
    elements_.resize(element_bytes(shape_.count(), cell_.packing));
  }

  BlockFormat quantize_whole() {
    scratch_.write("x", {reinterpret_cast<const char*>(inputs_.data()), 4 * inputs_.size()});
    return reference::quantize(Format::f32, cell_.format, shape_, inputs_.data(), scales_.data(),
                               elements_.data(), cell_.packing);
  }

  Counts verify(BlockCell cell, const BlockPaths& paths) const {
    Results results;
    judge_block_files(cell, paths, options_, {}, {.strict = true}, results);
    EXPECT_EQ(results.checks.begin()->second.blocks, scales_.size() / scale_size(cell.format));
    return results.checks.begin()->second.counts;
  }

  const BlockFormat format_ = parse_block_format(GetParam().format);
  const bool packed_ = info(format_.element).bits == 4;
  const BlockCell cell_{.format = format_, .packing = packed_ ? Packing::nibbles : Packing::bytes};
  const TensorShape shape_ = tensor_shape(GetParam().shape);
  const BlockFileOptions options_{.packed = packed_, .shape = GetParam().shape, .lengths = {9, 40}};
  const test::Scratch scratch_{};
  const BlockPaths quantized_{scratch_.path("x"), scratch_.path("s"), scratch_.path("e")};
  const BlockPaths dequantized_{{}, scratch_.path("s"), scratch_.path("e"), scratch_.path("v")};
  std::vector<std::uint32_t> inputs_;
  std::string scales_;
  std::string elements_;
};

TEST_P(BlockFilesInRuns, GiveWhatTheWholeTensorGivesAndFindOneWrongAnswer) {
  if (scales_.size() > 4) inputs_[shape_.count() / 2] = 0x7FC00000;
  const BlockFormat found = quantize_whole();
  EXPECT_EQ(quantize_file(cell_, Engine::impl, quantized_, options_), found);
  EXPECT_EQ(scratch_.read("s"), scales_);
  EXPECT_EQ(scratch_.read("e"), elements_);

  const BlockCell back{BlockOperation::dequantize, found};
  std::string values(4 * shape_.count(), '\0');
  reference::dequantize(Format::f32, found, shape_, scales_.data(), elements_.data(), values.data(),
                        cell_.packing);
  dequantize_file(back, Engine::impl, dequantized_, options_);
  EXPECT_EQ(scratch_.read("v"), values);

  const std::uint64_t scales = scales_.size() / scale_size(found);
  EXPECT_EQ(verify(cell_, quantized_), Counts{.passed = shape_.count() + scales});
  EXPECT_EQ(verify(back, dequantized_), Counts{.passed = shape_.count()});
  elements_.back() ^= 4;
  scratch_.write("e", elements_);
  EXPECT_EQ(verify(cell_, quantized_).mismatched, 1);
  EXPECT_EQ(verify(back, dequantized_).mismatched, 1);
}

INSTANTIATE_TEST_SUITE_P(
    Formats, BlockFilesInRuns,
    testing::Values(RunsCase{"mx:e2m1", {3, 75}}, RunsCase{"nvfp4:t=amax", {2, 50}},
                    RunsCase{"scaled:i4", {3, 35}}, RunsCase{"scaled:i8:size=row", {3, 47}},
                    RunsCase{"scaled:i8:size=50", {2, 120}},
                    RunsCase{"scaled:i8:size=2x2", {5, 2, 2}},
                    RunsCase{"scaled:e4m3fn:size=3x4", {2, 7, 10}},
                    RunsCase{"scaled:e4m3fn:size=3x4", {2, 7, 23}},
                    RunsCase{"scaled:e2m1:size=2x20", {3, 45}},
                    RunsCase{"scaled:u8:size=4x4:scale=0.1:zero=128", {5, 21}}));

}  // namespace
}  // namespace castcheck
