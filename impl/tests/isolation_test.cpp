// The library touches nothing but its buffers, and nothing around it changes its results.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <numeric>
#include <stdexcept>
#include <thread>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

#include "impl/blocks/runs.h"
#include "impl/pipeline.h"
#include "impl/tests/block_support.h"
#include "impl/tests/support.h"

namespace castcheck::impl_tests {
namespace {

// Writable memory between two pages that fault.
class GuardedArea {
 public:
  GuardedArea() {
    void* mapping = mmap(nullptr, size_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::runtime_error("mmap failed");
    start_ = static_cast<std::uint8_t*>(mapping) + page_;
    if (mprotect(start_, size_, PROT_READ | PROT_WRITE) != 0)
      throw std::runtime_error("mprotect failed");
  }
  GuardedArea(const GuardedArea&) = delete;
  GuardedArea& operator=(const GuardedArea&) = delete;
  ~GuardedArea() { munmap(start_ - page_, size_ + 2 * page_); }

  // A pre-filled buffer, `gap` bytes from one of the guards.
  std::uint8_t* place(std::size_t size, bool at_end, std::size_t gap) {
    const std::size_t offset = at_end ? size_ - size - gap : gap;
    std::memset(start_ + (at_end ? offset : 0), kFill, size + gap);
    gap_ = start_ + (at_end ? size_ - gap : 0);
    gap_size_ = gap;
    return start_ + offset;
  }

  bool gap_is_intact() const {
    return std::all_of(gap_, gap_ + gap_size_, [](std::uint8_t byte) { return byte == kFill; });
  }

 private:
  static constexpr std::uint8_t kFill = 0xA5;
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  std::size_t size_ = 8 * page_;
  std::uint8_t* start_;
  const std::uint8_t* gap_ = nullptr;
  std::size_t gap_size_ = 0;
};

TEST(Buffers, AnyLengthAndAlignmentBetweenGuardPages) {
  std::vector<std::size_t> counts(131);
  std::iota(counts.begin(), counts.end(), 0);
  counts.insert(counts.end(), {impl::kTableFromCount, 2 * impl::kTableFromCount + 33});
  GuardedArea input_area;
  GuardedArea output_area;
  GuardedArea flags_area;
  for (const Conversion& cell : cells_on_every_path()) {
    const Bytes inputs = sample_inputs(cell.from, counts.back());
    const Outputs expected = convert_every_way(cell, inputs, InstructionSet::portable);
    const auto converts = [&](InstructionSet set, std::size_t count, bool at_end, std::size_t gap) {
      const std::size_t input_size = count * element_size(cell.from);
      const std::size_t output_size = count * element_size(cell.to);
      std::uint8_t* input = input_area.place(input_size, at_end, gap);
      std::memcpy(input, inputs.data(), input_size);

      std::uint8_t* output = output_area.place(output_size, at_end, gap);
      const auto output_is_right = [&] {
        return std::memcmp(output, expected.plain.data(), output_size) == 0 &&
               output_area.gap_is_intact();
      };
      convert(cell, input, output, count, set);
      if (!output_is_right()) return false;

      output = output_area.place(output_size, at_end, gap);
      Flags* flags = flags_area.place(count, at_end, gap);
      convert_with_flags(cell, input, output, flags, count, set);
      return output_is_right() && std::memcmp(flags, expected.flags.data(), count) == 0 &&
             flags_area.gap_is_intact();
    };
    for (const InstructionSet set : supported_instruction_sets()) {
      for (const std::size_t count : counts) {
        const std::size_t odd_gap = 2 * (count % 4) + 1;
        ASSERT_TRUE(converts(set, count, false, 0) && converts(set, count, true, 0) &&
                    converts(set, count, count % 3 != 0, odd_gap))
            << describe(cell) << " on " << name(set) << ", " << count << " elements";
      }
    }
  }
}

TEST(Buffers, MayBeNullWhenEmpty) {
  for (const Conversion& cell : cells_on_every_path()) {
    convert(cell, nullptr, nullptr, 0);
    convert_with_flags(cell, nullptr, nullptr, nullptr, 0);
    EXPECT_EQ(convert_accumulating_flags(cell, nullptr, nullptr, 0), 0);
  }
}

struct BlockCall {
  Format wide;
  BlockFormat format;
  Packing packing;
};

// The fused and the general kernels of every family, blocks long and short, and both packings.
std::vector<BlockCall> block_calls_on_every_path() {
  using enum Format;
  const auto call = [](Format wide, const char* format, Packing packing = Packing::bytes) {
    return BlockCall{wide, parse_block_format(format), packing};
  };
  return {call(f32, "mx:e4m3fn"),
          call(bf16, "mx:e2m1", Packing::nibbles),
          call(f16, "mx:e5m2:size=7:round=ceil"),
          call(f32, "mx:mxint8:rule=rceil:limit=0x1p-130"),
          call(f32, "nvfp4:g=0.3", Packing::nibbles),
          call(bf16, "nvfp4:t=amax"),
          call(f32, "nvfp4:t=0x1p-140"),
          call(f32, "scaled:e4m3fn"),
          call(f32, "scaled:e5m2fnuz:size=row"),
          call(f16, "scaled:i4:size=2x3:zero=3", Packing::nibbles),
          call(bf16, "hif4", Packing::nibbles),
          call(bf16, "hif4:recipe=ascend")};
}

TEST(Buffers, BlocksOfAnyShapeAndAlignmentBetweenGuardPages) {
  std::vector<TensorShape> shapes = {{impl::kLongestRun + 1}, {impl::kLongestRun / 2, 3}};
  for (const std::size_t columns : {1, 2, 15, 16, 17, 32, 33, 64, 127, 128, 129, 256}) {
    for (const std::size_t rows : {1, 3, 4}) shapes.push_back({columns, rows});
  }
  GuardedArea wide_area;
  GuardedArea scales_area;
  GuardedArea elements_area;
  for (const BlockCall& call : block_calls_on_every_path()) {
    // Plain values, which keep to the fused kernels.
    std::vector<float> values(2 * impl::kLongestRun);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(i * 37 % 101) - 50;
    const Bytes input = floats_as(call.wide, values);
    for (const TensorShape& shape : shapes) {
      constexpr InstructionSet kPortable = InstructionSet::portable;
      const Quantized tensor =
          quantized(call.wide, call.format, shape, input, call.packing, kPortable);
      const Bytes output = dequantized(call.wide, tensor, shape, call.packing, kPortable);
      const auto goes_and_returns = [&](InstructionSet set, bool at_end, std::size_t gap) {
        std::uint8_t* const wide = wide_area.place(output.size(), at_end, gap);
        std::uint8_t* const scales = scales_area.place(tensor.scales.size(), at_end, gap);
        std::uint8_t* const elements = elements_area.place(tensor.elements.size(), at_end, gap);
        std::memcpy(wide, input.data(), output.size());
        quantize(call.wide, call.format, shape, wide, scales, elements, call.packing, set);
        dequantize(call.wide, tensor.format, shape, scales, elements, wide, call.packing, set);
        return std::equal(tensor.scales.begin(), tensor.scales.end(), scales) &&
               std::equal(tensor.elements.begin(), tensor.elements.end(), elements) &&
               std::equal(output.begin(), output.end(), wide) && wide_area.gap_is_intact() &&
               scales_area.gap_is_intact() && elements_area.gap_is_intact();
      };
      for (const InstructionSet set : supported_instruction_sets()) {
        ASSERT_TRUE(goes_and_returns(set, false, 0) && goes_and_returns(set, true, 0) &&
                    goes_and_returns(set, shape.rows != 3, 2 * (shape.columns % 4) + 1))
            << name(call.format) << " on " << name(set) << ", " << shape.rows << " rows of "
            << shape.columns;
      }
    }
  }
}

TEST(Buffers, OfBlocksMayBeNullWhenEmpty) {
  for (const auto& [wide, format, packing] : block_calls_on_every_path()) {
    for (const TensorShape shape : {TensorShape{0, 3}, TensorShape{32, 0}}) {
      const BlockFormat found = quantize(wide, format, shape, nullptr, nullptr, nullptr, packing);
      EXPECT_EQ(found.scale, derives_tensor_scale(format) ? 1 : format.scale);
      dequantize(wide, found, shape, nullptr, nullptr, nullptr, packing);
    }
  }
}

struct EveryPath {
  std::vector<Outputs> casts;
  std::vector<Bytes> blocks;

  friend bool operator==(const EveryPath&, const EveryPath&) = default;
};

std::vector<Bytes> quantize_on_every_path() {
  constexpr TensorShape kShape{128, 3};
  // Made once, before any test changes the host's modes, since that takes float arithmetic.
  static const auto cases = [&] {
    std::vector<std::pair<BlockCall, Bytes>> made;
    for (const BlockCall& call : block_calls_on_every_path()) {
      for (std::uint32_t seed = 0; seed < 4; ++seed)
        made.emplace_back(call, hard_tensor(call.wide, call.format, kShape, seed));
    }
    return made;
  }();
  std::vector<Bytes> outputs;
  for (const auto& [call, input] : cases) {
    for (const InstructionSet set : supported_instruction_sets()) {
      const Quantized tensor = quantized(call.wide, call.format, kShape, input, call.packing, set);
      outputs.insert(outputs.end(), {tensor.scales, tensor.elements,
                                     dequantized(call.wide, tensor, kShape, call.packing, set)});
    }
  }
  return outputs;
}

// Each path on each instruction set.
EveryPath convert_on_every_path() {
  EveryPath outputs{.blocks = quantize_on_every_path()};
  for (const Conversion& cell : cells_on_every_path()) {
    const Bytes input = sample_inputs(cell.from, impl::kTableFromCount + 3);
    for (const InstructionSet set : supported_instruction_sets()) {
      outputs.casts.push_back(convert_every_way(cell, input, set));
    }
  }
  return outputs;
}

TEST(HostState, RoundingModeIsIgnoredAndKept) {
  const EveryPath expected = convert_on_every_path();
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    ASSERT_EQ(std::fesetround(mode), 0);
    std::feclearexcept(FE_ALL_EXCEPT);
    const EveryPath got = convert_on_every_path();
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_EQ(std::fegetround(), mode);
    EXPECT_TRUE(got == expected) << "mode " << mode;
  }
}

#if defined(__SSE__)
TEST(HostState, FlushingAndUnmaskedExceptionsAreIgnoredAndKept) {
  constexpr unsigned kFlushBoth = 0x8040;
  constexpr unsigned kAllMasked = 0x1F80;
  constexpr unsigned kRoundDown = 0x2000;
  constexpr unsigned kOverflowSeen = 0x08;
  const EveryPath expected = convert_on_every_path();
  const unsigned saved = _mm_getcsr();
  for (const unsigned state :
       {kAllMasked | kFlushBoth, kAllMasked | kOverflowSeen, 0U, kFlushBoth | kRoundDown}) {
    _mm_setcsr(state);
    const EveryPath got = convert_on_every_path();
    const unsigned after = _mm_getcsr();
    _mm_setcsr(saved);
    EXPECT_EQ(after, state);
    EXPECT_TRUE(got == expected) << "MXCSR " << state;
  }
}
#elif defined(__aarch64__)
TEST(HostState, FlushingAndDefaultNansAreIgnoredAndKept) {
  constexpr std::uint64_t kFlush = 1 << 24;
  constexpr std::uint64_t kDefaultNan = 1 << 25;
  constexpr std::uint64_t kRoundDown = 2 << 22;
  constexpr std::uint64_t kOverflowSeen = 4;
  const EveryPath expected = convert_on_every_path();
  for (const std::uint64_t state : {kFlush, kDefaultNan, kFlush | kRoundDown}) {
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(state), "r"(kOverflowSeen) : "memory");
    const EveryPath got = convert_on_every_path();
    std::uint64_t modes = 0;
    std::uint64_t status = 0;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr\n\tmsr fpcr, xzr"
                     : "=r"(modes), "=r"(status)
                     :
                     : "memory");
    EXPECT_EQ(modes, state);
    EXPECT_EQ(status, kOverflowSeen);
    EXPECT_TRUE(got == expected) << "FPCR " << state;
  }
}
#endif

TEST(Threads, GetTheResultsOfOneThread) {
  std::vector<EveryPath> results(4);
  std::vector<std::thread> threads;
  for (auto& result : results)
    threads.emplace_back([&result] { result = convert_on_every_path(); });
  for (std::thread& thread : threads) thread.join();
  const EveryPath expected = convert_on_every_path();
  for (const auto& result : results) EXPECT_TRUE(result == expected);
}

}  // namespace
}  // namespace castcheck::impl_tests
