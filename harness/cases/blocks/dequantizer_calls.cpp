// A dequantizer's calls: every element under every scale.
#include <bit>

#include "harness/cases/blocks/shapes.h"
#include "model/hash.h"

namespace castcheck {
namespace {

std::vector<std::uint32_t> scales_to_try(const BlockFormat& format, Random& random) {
  if (has_given_scale(format)) return {std::bit_cast<std::uint32_t>(format.scale)};
  std::vector<std::uint32_t> scales;
  for (std::uint32_t code = 0; code <= 0xFF; ++code) {
    if (format.family == BlockFamily::scaled) {
      const auto mantissa = static_cast<std::uint32_t>(random.below(1 << 23));
      scales.push_back(code == 0xFF ? 0x7FC00000 : code << 23);
      if (code != 0xFF) scales.push_back(code << 23 | mantissa);
    } else if (format.family == BlockFamily::hif4) {
      const auto any = static_cast<std::uint32_t>(random.next() << 8);
      for (const std::uint32_t bits :
           {0U, 0xFF00U, 0xFFFF0000U, 0xFFFFFF00U, any, any ^ 0xFFFFFF00U})
        scales.push_back(code | bits);
    } else {
      scales.push_back(code);
    }
  }
  for (std::size_t i = scales.size(); i > 1; --i) std::swap(scales[i - 1], scales[random.below(i)]);
  return scales;
}

}  // namespace

bool gets_every_code(const BlockCell& cell) {
  const BlockFormat& format = cell.format;
  if (cell.has_inputs()) return false;
  return has_given_scale(format) || (format.family != BlockFamily::scaled && format.columns <= 256);
}

void dequantizer_calls(const BlockCell& cell, Level level, std::uint64_t seed,
                       const BlockSink& sink) {
  const BlockFormat& format = cell.format;
  Random random{seed};
  const std::vector<std::uint32_t> scales = scales_to_try(format, random);
  const std::size_t codes = code_mask(format.element) + 1;
  const std::size_t lanes = usual_block(format).count();

  // A pass gives each scale the next run of elements. Once all have had their turn, the lanes move.
  const std::size_t passes_for_all = (codes + lanes - 1) / lanes;
  std::size_t next = 0;
  const auto tensor = [&](TensorShape shape) {
    BlockCodes question{.shape = shape, .elements = std::vector<std::uint8_t>(shape.count())};
    for (std::size_t block = 0; block < scale_shape(format, shape).count(); ++block, ++next) {
      const BlockSpan span = block_span(format, shape, block);
      const std::size_t pass = next / scales.size();
      const std::uint32_t scale = scales[next % scales.size()];
      question.scales.push_back(scale);
      const std::uint64_t order = mix(scale + (pass / passes_for_all << 32));
      for (std::size_t lane = 0; lane < span.count(); ++lane) {
        const std::size_t turn = pass * lanes + lane;
        // Lanes that are a round of the codes apart must differ too.
        const std::uint64_t start = codes < lanes ? mix(order + lane / codes) : order >> 8;
        question.elements[span.index(lane)] = (turn * (order | 1) + start) % codes;
      }
    }
    return question;
  };

  const std::size_t for_all = scales.size() * passes_for_all;
  const std::size_t affordable = std::max<std::size_t>(element_budget(level) / 8 / lanes, 16);
  const std::size_t blocks =
      gets_every_code(cell) ? std::max(for_all, affordable) : std::min(8 * affordable, 4 * for_all);
  std::uint64_t calls = 0;
  while (next < blocks) sink({cell, tensor(shape_of_turn(cell, blocks - next, calls++))});
  for (const TensorShape shape : long_shapes(cell, level)) {
    constexpr std::size_t kPeriodInBlocks = 61;
    const bool repeats = has_periodic_calls(format) && lanes <= 256;
    BlockCodes period = tensor(repeats ? TensorShape{lanes * kPeriodInBlocks} : shape);
    period.shape = shape;
    sink({cell, std::move(period)});
  }
  for (const TensorShape shape : uneven_shapes(cell, level)) sink({cell, tensor(shape)});
}

}  // namespace castcheck
