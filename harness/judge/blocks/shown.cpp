#include "harness/judge/blocks/shown.h"

#include <fmt/format.h>

#include <bit>

#include "harness/text/values.h"
#include "model/names.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

std::string answer_text_of(const BlockCell& cell, std::uint32_t answer) {
  return cell.has_values() ? coded_text(cell.to, answer) : element_text(cell.format, answer);
}

std::string lane_text(const BlockCell& cell, BlockJudge& judge, const Footing& footing,
                      const Block& block, std::size_t lane) {
  std::string given;
  if (cell.has_inputs()) {
    given = coded_text(cell.from, block.inputs[lane]);
    if (footing.lanes == Footing::Lanes::bound)
      given += ", scaled to " + scaled_text(cell.from, block, footing.scale, lane);
  } else {
    given = "element " + element_text(block.format, block.elements[lane]);
  }
  return fmt::format("lane {}: {}: expected {}, got {}", block.first_lane + lane, given,
                     answer_text_of(cell, judge.expected(footing, block, lane)),
                     answer_text_of(cell, judge.answer(block, lane)));
}

}  // namespace

std::string coded_text(Format format, std::uint64_t code) {
  return fmt::format("{} ({})", hex_code(format, code), value_text(format, code));
}

std::string number_text(const reference::Value& value) {
  const auto number =
      std::bit_cast<double>(reference::round_into(Format::f64, value, Round::rint, false));
  const std::string text = fmt::format("{:.9g}", number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string largest_text(Format from, const Block& block) {
  const std::uint32_t largest = largest_of(from, block);
  std::string text = coded_text(from, largest);
  const auto is_it = [&](const std::uint32_t& input) {
    return reference::largest_magnitude(from, {&input, 1}) == largest;
  };
  const auto found = std::find_if(block.inputs.begin(), block.inputs.end(), is_it);
  if (found == block.inputs.end()) return text;
  return fmt::format("{}, in lane {}", text, block.first_lane + (found - block.inputs.begin()));
}

std::string scaled_text(Format from, const Block& block, std::uint32_t scale, std::size_t lane) {
  reference::Value scaled = reference::scaled_input(block.format, scale, lane,
                                                    reference::decode(from, block.inputs[lane]));
  if (is_mxint8(block.format)) scaled.magnitude.exponent -= 6;
  return number_text(scaled);
}

std::string scale_text(const BlockFormat& format, std::uint32_t scale) {
  if (format.family != BlockFamily::hif4) return coded_text(scale_format(format), scale);
  return fmt::format("{:02X} ({}), u {:02X}, v {:04X}", scale & 0xFF,
                     number_text(reference::scale_value(format, scale & 0xFF, 0)),
                     scale >> 8 & 0xFF, scale >> 16);
}

std::string element_text(const BlockFormat& format, std::uint8_t element) {
  if (!is_mxint8(format)) return coded_text(format.element, element);
  return fmt::format("{:02X} ({}/64)", element, value_text(Format::i8, element));
}

void show_block(const BlockCell& cell, Rigour rigour, const Block& block, std::size_t lane,
                Witness& witness) {
  constexpr std::size_t kMostLanes = 64;
  BlockJudge judge(cell, rigour, 8);
  const Footing footing = judge.footing(block);
  ShownBlock& shown = witness.block;
  shown.length = block.first_lane + block.size();
  const bool gives_scale = footing.of_scale.has_value();
  shown.expected_scale =
      scale_text(block.format, gives_scale ? footing.expected_scale : footing.scale);
  if (gives_scale) shown.got_scale = scale_text(block.format, block.scale);
  if (cell.has_inputs()) shown.largest = largest_text(cell.from, block);
  if (derives_tensor_scale(cell.format))
    shown.largest += "; t is " + option_text(block.format.scale);
  if (lane != kScaleLane) shown.element = lane_text(cell, judge, footing, block, lane);
  witness.detail = lane != kScaleLane
                       ? shown.element
                       : fmt::format("largest magnitude {}: expected scale {}, got {}",
                                     shown.largest, shown.expected_scale, shown.got_scale);

  // Under a wrong scale, the right answer is the one under the right scale.
  const Footing right =
      lane == kScaleLane ? judge.footing_under(block, footing.expected_scale) : footing;
  const auto as_value = [&](const Footing& under, std::size_t i, std::uint32_t answer) {
    if (cell.has_values()) return number_text(reference::decode(cell.to, answer));
    return number_text(reference::dequantized(block.format, under.scale, i, answer));
  };
  const std::size_t first = lane == kScaleLane ? 0 : lane / kMostLanes * kMostLanes;
  shown.first_lane = block.first_lane + first;
  shown.lanes.clear();
  for (std::size_t i = first; i < std::min(first + kMostLanes, block.size()); ++i) {
    shown.lanes.push_back(
        {number_text(cell.has_inputs() ? reference::decode(cell.from, block.inputs[i])
                                       : reference::decode(cell.format.element, block.elements[i])),
         as_value(right, i, judge.expected(right, block, i)),
         as_value(footing, i, judge.answer(block, i)),
         judge.lane(footing, block, i) == Ruling::wrong});
  }
}

}  // namespace castcheck
