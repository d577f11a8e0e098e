// Every pair of a largest magnitude and an input, for a source of 16 bits.
#include "harness/cases/blocks/shapes.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

constexpr std::uint32_t kSignOf16 = 0x8000;

// +0, -0, and so on upward.
std::uint32_t input_at(std::size_t index) { return index / 2 | (index % 2 == 0 ? 0 : kSignOf16); }

// As few full blocks as hold this many lanes.
TensorShape shape_for(const BlockCell& cell, std::size_t others, std::size_t per_block) {
  const TensorShape one = usual_block(cell.format);
  if (cell.format.columns == 0) return {(others + 2) / 2 * 2};
  const std::size_t pairs = ((others + per_block - 1) / per_block + 1) / 2;
  return {2 * one.columns, pairs * one.rows};
}

}  // namespace

bool can_be_swept(const BlockCell& cell) {
  // A tensor scale would be a third thing to vary.
  return cell.has_inputs() && info(cell.from).bits == 16 && !derives_tensor_scale(cell.format) &&
         usual_block(cell.format).count() > 1;
}

void sweep_calls(const BlockCell& cell, std::uint32_t slice, const BlockSink& sink) {
  const BlockFormat& format = cell.format;
  const auto top = static_cast<std::uint32_t>(reference::largest_rank(cell.from));
  // Under a given scale the largest magnitude changes nothing, so the last one stands for all.
  const std::uint32_t first = has_given_scale(format) ? top - slice : slice;
  for (std::uint32_t largest = first; largest <= top; largest += kBlockSweepSlices) {
    const std::size_t others = 2 * (std::size_t{largest} + 1);
    const TensorShape shape = shape_for(cell, others, usual_block(format).count() - 1);
    BlockCodes codes{shape, std::vector<std::uint32_t>(shape.count())};
    std::size_t next = 0;
    for (std::size_t block = 0; block < scale_shape(format, shape).count(); ++block) {
      const BlockSpan span = block_span(format, shape, block);
      const std::size_t own = (largest + block / 2) % span.count();
      for (std::size_t lane = 0; lane < span.count(); ++lane) {
        codes.inputs[span.index(lane)] = lane == own
                                             ? input_at(2 * std::size_t{largest} + block % 2)
                                         : next < others ? input_at(next++)
                                                         : 0;
      }
    }
    sink({cell, std::move(codes)});
  }
}

}  // namespace castcheck
