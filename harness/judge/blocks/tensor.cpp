#include "harness/judge/blocks/tensor.h"

#include <bit>

#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

template <class Code>
void gather(const std::vector<Code>& all, const BlockSpan& span, std::vector<Code>& own) {
  own.clear();
  for (std::size_t row = 0; row < span.rows && !all.empty(); ++row) {
    const auto first = all.begin() + span.first + row * span.stride;
    own.insert(own.end(), first, first + span.columns);
  }
}

}  // namespace

TensorBlocks::TensorBlocks(const BlockCell& cell, const BlockCodes& codes)
    : codes_(codes), format_(cell.format) {
  if (!derives_tensor_scale(format_)) return;
  const std::uint64_t infinity = reference::infinity_code(cell.from, false);
  for (const std::uint32_t& input : codes.inputs) {
    const std::uint32_t magnitude = reference::largest_magnitude(cell.from, {&input, 1});
    is_open_ = is_open_ || magnitude >= infinity;
    if (magnitude < infinity) largest_ = std::max(largest_, magnitude);
  }
  const reference::Exact largest = reference::decode(cell.from, largest_).magnitude;
  format_ = reference::with_tensor_scale(format_, largest);
  // The t that has underflowed, and for which ours is 1, lies far below 2^-100 too.
  is_open_ = is_open_ || (largest_ != 0 && format_.scale == 1 && largest < reference::Exact{1});
  expected_tensor_scale_ = std::bit_cast<std::uint32_t>(format_.scale);
  if (!codes.tensor_scale || is_open()) return;
  const reference::Value own = reference::decode(Format::f32, *codes.tensor_scale);
  // Zeros come back as zeros under any finite one.
  has_wrong_tensor_scale_ =
      largest_ == 0 ? !own.is_finite() : !is_near_f32(expected_tensor_scale_, *codes.tensor_scale);
  if (own.is_finite() && !own.negative && !own.is_zero() && largest_ != 0)
    format_.scale = std::bit_cast<float>(*codes.tensor_scale);
}

void TensorBlocks::read(std::size_t index, Block& block) const {
  const BlockSpan span = block_span(format_, codes_.shape, index);
  block.format = format_;
  block.scale = codes_.scales.empty() ? 0 : codes_.scales[index];
  gather(codes_.inputs, span, block.inputs);
  gather(codes_.elements, span, block.elements);
  gather(codes_.values, span, block.values);
  block.index = index;
  block.columns = span.columns;
  block.tensor_is_open = is_open_;
  block.tensor_largest = largest_;
}

BlockCase lone_case(const BlockCell& cell, const Block& block) {
  const std::size_t columns = block.columns == 0 ? block.size() : block.columns;
  BlockCase alone{cell, {{columns, block.size() / columns}, block.inputs}};
  BlockCodes& codes = alone.period;
  if (!cell.has_inputs()) {
    codes.scales = {block.scale};
    codes.elements = block.elements;
  }
  const auto append = [&](std::uint32_t input, std::size_t times) {
    codes.inputs.insert(codes.inputs.end(), times, input);
    codes.shape = {codes.inputs.size()};
  };
  if (block.largest && *block.largest != reference::largest_magnitude(cell.from, block.inputs)) {
    append(*block.largest, 1);
  } else if (derives_tensor_scale(cell.format) &&
             block.tensor_largest != largest_of(cell.from, block)) {
    append(0, cell.format.columns - block.size());
    append(block.tensor_largest, cell.format.columns);
  }
  return alone;
}

}  // namespace castcheck
