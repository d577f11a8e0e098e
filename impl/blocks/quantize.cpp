// Takes a tensor through the quantizer, run by run, and keeps the kernels within its buffers.
#include "castcheck/quantize.h"

#include <bit>
#include <cstring>

#include "impl/blocks/quantizer.h"
#include "impl/float_environment.h"
#include "impl/value_tables.h"
#include "model/elements.h"

namespace castcheck {
namespace impl {
namespace {

// Hands out runs as the kernels take them: bf16 or f32, in whole fours of groups.
class InputTensor {
 public:
  InputTensor(Format from, const void* input, std::size_t count, InstructionSet set)
      : from_(from),
        size_(element_size(from)),
        input_(static_cast<const std::uint8_t*>(input)),
        count_(count),
        kernels_(find_instruction_set(set)->block_kernels()),
        widen_({Format::f16, Format::f32}, set, count) {}

  // `in_place` is whether the kernels' vectors divide the groups that they will see.
  Groups read(const Run& run, bool in_place = true) {
    Groups groups{input_ + run.first * size_, size_, run.width,
                  round_up(run.groups, kGroupsAtOnce)};
    if (from_ == Format::f16) {
      widen_(groups.values, padded_.at, run.count);
      groups.size = sizeof(float);
    } else if (in_place && run.is_whole() && groups.count == run.groups) {
      return groups;
    } else {
      std::memcpy(padded_.at, groups.values, run.count * size_);
    }
    std::memset(padded_.bytes() + run.count * groups.size, 0,
                (groups.count * groups.width + kGroupGranule - run.count) * groups.size);
    groups.values = padded_.bytes();
    return groups;
  }

  // The inputs that follow a run, if there are as many again as its groups hold.
  const std::uint8_t* after(const Run& run, const Groups& groups) const {
    const std::size_t end = run.first + run.count;
    const bool enough = (count_ - end) * size_ >= groups.count * groups.width * groups.size;
    return enough ? input_ + end * size_ : groups.values;
  }

  // The bits of an f32: NaN if an input is not finite, unless those are to be left out.
  std::uint32_t largest_magnitude(const BlockSpan& span, bool of_finite) {
    std::uint32_t most = 0;
    for_each_piece(span, [&](const Run& run) {
      Groups groups = read(run);
      groups.width = groups.width * groups.count / kGroupsAtOnce;
      groups.count = kGroupsAtOnce;
      std::uint32_t quarters[kGroupsAtOnce];
      kernels_.find_largest(groups, quarters);
      const std::uint32_t here = *std::max_element(quarters, quarters + kGroupsAtOnce);
      most = std::max(most, of_finite && here == kF32QuietNan ? largest_finite(groups) : here);
    });
    return most;
  }

 private:
  static std::uint32_t largest_finite(const Groups& groups) {
    std::uint32_t most = 0;
    for (std::size_t i = 0; i < groups.count * groups.width; ++i) {
      const std::uint32_t magnitude =
          load_element(groups.values, groups.size, i) << (32 - 8 * groups.size) & 0x7FFFFFFF;
      if (magnitude < kF32Infinity) most = std::max(most, magnitude);
    }
    return most;
  }

  Format from_;
  std::size_t size_;
  const std::uint8_t* input_;
  std::size_t count_;
  const BlockKernels& kernels_;
  LazyCast widen_;
  Scratch<float, kLongestRun> padded_;
};

// Tiles do not come in order, so a byte that two runs share keeps its other half.
void store_nibbles(const BlockKernels& kernels, const std::uint8_t* codes, const Run& run,
                   std::uint8_t* packed) {
  packed += run.first / 2;
  std::size_t count = run.count;
  if (run.first % 2 == 1) {
    *packed = (*packed & 0x0F) | *codes++ << 4;
    ++packed;
    --count;
  }
  kernels.pack_nibbles(codes, count / 2, packed);
  if (count % 2 == 1) packed[count / 2] = (packed[count / 2] & 0xF0) | codes[count - 1];
}

BlockFormat with_tensor_scale(BlockFormat format, InputTensor& input, std::size_t count) {
  if (!derives_tensor_scale(format)) return format;
  const float t = std::bit_cast<float>(input.largest_magnitude({0, count}, true)) / (6 * 448);
  format.source = ScaleSource::given;
  format.scale = t == 0 ? 1 : t;
  return format;
}

// Not inlined, so that no arithmetic moves out of the float environment.
[[gnu::noinline]] BlockFormat quantize_tensor(Format from, const BlockFormat& asked,
                                              TensorShape shape, const void* values,
                                              std::uint8_t* scales, std::uint8_t* elements,
                                              bool packed, InstructionSet set) {
  InputTensor input(from, values, shape.count(), set);
  const BlockFormat format = with_tensor_scale(asked, input, shape.count());
  if (shape.count() == 0) return format;
  if (packed) elements[(shape.count() - 1) / 2] = 0;

  const BlockKernels& kernels = find_instruction_set(set)->block_kernels();
  Quantizer quantizer(format, set, shape.count());
  Scratch<std::uint8_t, kLongestRun> codes;
  const auto write_elements = [&](const Run& run, const Groups& groups) {
    const bool in_place = !packed && run.count == groups.count * groups.width;
    quantizer.write_elements(groups, input.after(run, groups),
                             in_place ? elements + run.first : codes.at);
    if (packed) {
      store_nibbles(kernels, codes.at, run, elements);
    } else if (!in_place) {
      std::memcpy(elements + run.first, codes.at, run.count);
    }
  };

  const std::size_t size = scale_size(format);
  if (has_short_blocks(format, shape)) {
    for_each_run(format, shape, [&](const Run& run, std::size_t block) {
      const Groups groups = input.read(run, format.family != BlockFamily::hif4);
      std::memcpy(scales + block * size, quantizer.choose_scales(groups), run.groups * size);
      write_elements(run, groups);
    });
    return format;
  }
  const std::size_t blocks = scale_shape(format, shape).count();
  for (std::size_t block = 0; block < blocks; ++block) {
    const BlockSpan span = block_span(format, shape, block);
    const std::uint32_t largest =
        has_given_scale(format) ? 0 : input.largest_magnitude(span, false);
    std::memcpy(scales + block * size, quantizer.share_scale(largest, groups_in_a_piece(span)),
                size);
    for_each_piece(span, [&](const Run& run) { write_elements(run, input.read(run)); });
  }
  return format;
}

}  // namespace
}  // namespace impl

BlockFormat quantize(Format from, const BlockFormat& format, TensorShape shape, const void* input,
                     void* scales, void* elements, Packing packing, InstructionSet set) {
  const impl::DefaultFloatEnvironment environment;  // the checks compare floats too
  require_quantizes(from, format, packing);
  impl::require_supported(set);
  return impl::quantize_tensor(from, format, shape, input, static_cast<std::uint8_t*>(scales),
                               static_cast<std::uint8_t*>(elements), packing == Packing::nibbles,
                               set);
}

}  // namespace castcheck
