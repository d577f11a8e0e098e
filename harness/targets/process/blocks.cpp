#include "harness/targets/process/blocks.h"

#include <fmt/format.h>

#include "harness/targets/buffers.h"
#include "harness/targets/process/protocol.h"
#include "harness/targets/process/values.h"
#include "model/elements.h"
#include "model/names.h"

namespace castcheck::protocol {
namespace {

constexpr char kBlockRequest = 4;
// In place of a format's number.
constexpr std::uint8_t kNibblesList = 0xFB;
constexpr std::uint8_t kAbsentList = 0xFC;
// The formats of a quantizer's scales and of its tensor scale.
constexpr std::size_t kQuantizerPrefixSize = 2;

std::size_t scale_count(const BlockCall& call) {
  return scale_shape(call.cell.format, call.shape).count();
}

Format lane_format(const BlockCell& cell) {
  return cell.has_values() ? cell.to : cell.format.element;
}

// Returns the number of the format that it is sent in.
char append_list(Format format, const void* codes, std::size_t count, bool widen,
                 std::string& bytes) {
  const Format sent = widen ? widened(format) : format;
  const std::size_t start = bytes.size();
  bytes.resize(start + count * element_size(sent));
  write_inputs({.cell = {format}, .input = codes, .count = count}, sent, &bytes[start]);
  return wire_number(sent);
}

Format numbered_format(std::uint8_t number, Format own) {
  if (number == kUnnumbered) return own;
  if (number < kStandardFormats.size()) return static_cast<Format>(number);
  throw TargetFailure(Fault::bad_reply, fmt::format("replied in unknown format {}", number));
}

BlockReply::List lanes_of_kind(std::uint8_t kind, const BlockCell& cell) {
  const Format own = lane_format(cell);
  if (kind != kNibblesList) return {numbered_format(kind, own)};
  if (info(own).bits != 4) {
    throw TargetFailure(Fault::bad_reply,
                        fmt::format("replied with packed nibbles, where {} has {}", name(own),
                                    counted(info(own).bits, "bit")));
  }
  return {own, {}, Packing::nibbles};
}

// What has no code stays unwritten.
void store_list(const BlockReply::List& list, Format to, void* output,
                std::vector<UncodedAnswer>* uncoded) {
  const Format format = *list.format;
  const std::size_t size = element_size(format);
  ExactCoder coder(format, to);
  for (std::size_t i = 0; i < list.bytes.size() / size; ++i) {
    const std::uint64_t code =
        without_sign_extension(format, size, load_element(list.bytes.data(), size, i));
    if (const auto result = format == to ? code : coder.code_of(code)) {
      store_element(output, element_size(to), i, *result);
    } else if (uncoded != nullptr) {
      uncoded->push_back({i, format, code});
    } else {
      throw failure_of({i, format, code}, to);
    }
  }
}

void store_lanes(const BlockReply::List& list, const BlockCall& call,
                 std::vector<UncodedAnswer>* uncoded) {
  const Format element = call.cell.format.element;
  const std::size_t count = call.shape.count();
  Bytes codes(count, kUnwrittenByte & code_mask(element));
  if (list.packing == Packing::nibbles) {
    unpack_elements(reinterpret_cast<const std::uint8_t*>(list.bytes.data()), count, list.packing,
                    codes.data());
  } else {
    store_list(list, element, codes.data(), uncoded);
  }
  for (const std::uint8_t code : codes) {
    if (call.cell.packing == Packing::nibbles && code > code_mask(element)) {
      throw TargetFailure(Fault::bad_reply, fmt::format("returned {:02X}, which is no code of {}",
                                                        code, name(element)));
    }
  }
  pack_elements(codes.data(), count, call.cell.packing, static_cast<std::uint8_t*>(call.elements));
}

}  // namespace

std::string block_request(const BlockCall& call, const BlockOffer& offer) {
  const BlockCell& cell = call.cell;
  const BlockFormat& format = cell.format;
  const std::size_t count = call.shape.count();
  const bool is_packed = cell.packing == Packing::nibbles;
  std::string header(16, '\0');
  header[0] = kBlockRequest;
  header[1] = static_cast<char>(cell.operation);
  header[2] = static_cast<char>((is_packed ? 1 : 0) | (has_given_scale(format) ? 2 : 0) |
                                (derives_tensor_scale(format) ? 4 : 0));
  std::string data;
  if (cell.has_inputs()) {
    header[6] = static_cast<char>(kAbsentList);
    header[7] = append_list(cell.from, call.input, count, offer.widen, data);
  } else {
    header[6] =
        append_list(scale_format(format), call.scales, scale_count(call), offer.widen, data);
    header[7] = append_list(is_packed ? Format::u8 : format.element, call.elements,
                            element_bytes(count, cell.packing), offer.widen, data);
    if (is_packed) header[7] = static_cast<char>(kNibblesList);
  }
  store_element(&header[8], 4, 0, offer.declaration);
  store_element(&header[12], 4, 0, data.size());
  const TensorShape scales = scale_shape(format, call.shape);
  return fmt::format("{}{} {} {} {} {} {} {} {} {} {}\n{}", header, call.shape.rows,
                     call.shape.columns, scales.rows, scales.columns,
                     cell.has_inputs() ? name(cell.from) : "-", name(format),
                     cell.has_values() ? name(cell.to) : "-", name(scale_format(format)),
                     name(format.element), info(format.element).bits, data);
}

std::optional<BlockReply> parse_block_reply(std::string_view bytes, const BlockCall& call) {
  const bool quantizes = call.cell.operation == BlockOperation::quantize;
  const std::size_t count = call.shape.count();
  const std::size_t scales = quantizes ? scale_count(call) : 0;
  BlockReply reply;
  const auto payload = parse_frame(bytes, [&](std::uint8_t kind, std::size_t size) {
    if (kind == kErrorReply) return;
    reply.lanes = lanes_of_kind(kind, call.cell);
    if (size > (count + scales + 1) * sizeof(std::uint64_t) + kQuantizerPrefixSize) {
      throw TargetFailure(Fault::bad_reply, fmt::format("answered long: {} bytes for {}", size,
                                                        counted(count, "element")));
    }
  });
  if (!payload) return std::nullopt;
  if (!reply.lanes.format) return BlockReply{.error = payload};

  std::size_t due = quantizes ? kQuantizerPrefixSize : 0;
  const auto listed = [&](std::size_t place, Format own) -> std::optional<Format> {
    if (!quantizes || payload->size() < kQuantizerPrefixSize) return std::nullopt;
    const auto number = static_cast<std::uint8_t>((*payload)[place]);
    return number == kAbsentList ? std::nullopt : std::optional(numbered_format(number, own));
  };
  reply.scales.format = listed(0, scale_format(call.cell.format));
  reply.tensor_scale.format = listed(1, Format::f32);
  std::string parts = quantizes ? "2 formats" : "";
  const auto take = [&](BlockReply::List& list, std::size_t length) {
    if (!list.format) return;
    const std::size_t size = element_bytes(length, list.packing) * element_size(*list.format);
    list.bytes = payload->substr(std::min(due, payload->size()), size);
    due += size;
    parts += fmt::format("{}{} x {}{}", parts.empty() ? "" : ", ", length, name(*list.format),
                         list.packing == Packing::nibbles ? " packed" : "");
  };
  take(reply.scales, scales);
  take(reply.lanes, count);
  take(reply.tensor_scale, 1);
  if (payload->size() != due) {
    throw TargetFailure(Fault::bad_reply, fmt::format("answered {}: {} bytes where {} takes {}",
                                                      payload->size() < due ? "short" : "long",
                                                      payload->size(), parts, due));
  }
  return reply;
}

void store_block_reply(const BlockReply& reply, const BlockCall& call) {
  if (reply.error) throw TargetFailure(Fault::crash, as_one_line(*reply.error));
  const BlockFormat& format = call.cell.format;
  auto* const uncoded_lanes = call.uncoded == nullptr ? nullptr : &call.uncoded->lanes;
  if (call.cell.has_values())
    return store_list(reply.lanes, call.cell.to, call.values, uncoded_lanes);

  if (reply.scales.format) {
    store_list(reply.scales, scale_format(format), call.scales,
               call.uncoded == nullptr ? nullptr : &call.uncoded->scales);
  } else if (!has_given_scale(format)) {
    throw TargetFailure(Fault::bad_reply, "returned no scales");
  }
  store_lanes(reply.lanes, call, uncoded_lanes);
  if (!reply.tensor_scale.format) return;
  if (!derives_tensor_scale(format))
    throw TargetFailure(Fault::bad_reply, "returned a tensor scale, which only t=amax derives");
  std::uint32_t tensor_scale = 0;
  store_list(reply.tensor_scale, Format::f32, &tensor_scale, nullptr);
  if (call.tensor_scale != nullptr) *call.tensor_scale = tensor_scale;
}

}  // namespace castcheck::protocol
