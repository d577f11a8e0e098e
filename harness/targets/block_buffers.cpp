// CallBuffers, for the calls of the block suite.
#include <bit>

#include "harness/targets/buffers.h"
#include "harness/targets/declared.h"
#include "harness/targets/guard.h"

namespace castcheck {
namespace {

// NaN as a scale of any format, which no open case allows for a finite block.
constexpr std::uint8_t kNanScaleByte = 0xFF;

Bytes bytes_of(const std::vector<std::uint32_t>& codes, std::size_t size) {
  Bytes bytes(codes.size() * size);
  for (std::size_t i = 0; i < codes.size(); ++i) store_element(bytes.data(), size, i, codes[i]);
  return bytes;
}

std::vector<std::uint32_t> codes_in_buffer(const GuardedBuffer& buffer, std::size_t size) {
  std::vector<std::uint32_t> codes(buffer.size / size);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = load_element(buffer.data, size, i);
  return codes;
}

// One of a call's buffers: unused if it has no elements, and written unless it is given content.
struct BlockBuffer {
  GuardedBuffer& buffer;
  const char* what;
  std::size_t count;
  std::size_t size;
  Bytes content;

  void* prepare(const Layout& layout, std::uint8_t filling = kUnwrittenByte) const {
    buffer.place(layout.offset * size, count * size, count, layout.edge);
    std::fill_n(buffer.data, buffer.size, layout.clears_outputs ? 0 : filling);
    std::copy(content.begin(), content.end(), buffer.data);
    return count == 0 ? nullptr : buffer.data;
  }

  void require_intact() const {
    buffer.require_guards_intact(what);
    if (!std::equal(content.begin(), content.end(), buffer.data))
      throw BufferDamage(std::string("changed its ") + what);
  }
};

}  // namespace

BlockCodes CallBuffers::call(Target& target, const BlockCell& cell, const Layout& layout,
                             BlockCodes codes, UncodedBlocks* uncoded) {
  const std::size_t count = codes.shape.count();
  const bool has_scales = cell.operation != BlockOperation::fake_quantize;
  const std::size_t scale_bytes = scale_size(cell.format);
  Bytes packed(element_bytes(codes.elements.size(), cell.packing));
  pack_elements(codes.elements.data(), codes.elements.size(), cell.packing, packed.data());
  const std::array<BlockBuffer, 4> buffers = {
      {{input_, "input", codes.inputs.size(), element_size(cell.from),
        bytes_of(codes.inputs, element_size(cell.from))},
       {scales_, "scales", has_scales ? scale_shape(cell.format, codes.shape).count() : 0,
        scale_bytes, bytes_of(codes.scales, scale_bytes)},
       {elements_, "elements", has_scales ? element_bytes(count, cell.packing) : 0, 1,
        std::move(packed)},
       {output_, "output", cell.has_values() ? count : 0, element_size(cell.to)}}};
  const bool quantizes = cell.operation == BlockOperation::quantize;
  const BlockCall block_call{
      cell,
      layout.variant,
      codes.shape,
      buffers[0].prepare(layout),
      buffers[1].prepare(layout, kNanScaleByte),
      buffers[2].prepare(layout),
      buffers[3].prepare(layout),
      quantizes && derives_tensor_scale(cell.format) ? &codes.tensor_scale : nullptr,
      uncoded};
  // A scale that the format gives is no answer, so a quantizer may leave it.
  for (std::size_t i = 0; quantizes && has_given_scale(cell.format) && i < buffers[1].count; ++i)
    store_element(scales_.data, scale_bytes, i, std::bit_cast<std::uint32_t>(cell.format.scale));

  watch_this_call();
  {
    const CallGuard guard;
    target.convert_blocks(block_call);
  }
  for (const BlockBuffer& buffer : buffers) buffer.require_intact();
  if (cell.has_values()) codes.values = codes_in_buffer(output_, element_size(cell.to));
  if (!quantizes) return codes;
  codes.scales = codes_in_buffer(scales_, scale_bytes);
  codes.elements.resize(count);
  unpack_elements(elements_.data, count, cell.packing, codes.elements.data());
  if (is_signed_integer(cell.format.element) && !fills_its_element(cell.format.element)) {
    for (std::uint8_t& element : codes.elements)
      element = without_sign_extension(cell.format.element, 1, element);
  }
  return codes;
}

}  // namespace castcheck
