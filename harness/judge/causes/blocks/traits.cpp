// What wrong answers have in common, where no explanation fits them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "harness/judge/causes/blocks/search.h"
#include "harness/text/values.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"

namespace castcheck {
namespace {

// Whether the answer is the right one for a value within 2^-bits of the one that decides it.
bool is_right_nearby(const BlockCell& cell, const AnswerAt& at, int bits) {
  const Block& block = at.kept->block;
  const std::size_t lane = at.answer.lane;
  const reference::Value x = reference::decode(
      cell.from, lane == kScaleLane ? largest_of(cell.from, block) : block.inputs[lane]);
  for (const int side : {-1, 1}) {
    if (!x.is_finite()) break;
    const reference::Exact moved = x.magnitude * reference::Exact{(1 << bits) + side, -bits};
    if (lane == kScaleLane
            ? reference::scale_for(block.format, moved) == block.scale
            : reference::element_for(block.format, block.scale, lane,
                                     reference::finite(x.negative, moved)) == block.elements[lane])
      return true;
  }
  return false;
}

std::string nearness_text(const BlockCell& cell, std::span<const AnswerAt> answers) {
  constexpr int kWidest = 7;
  int bits = 19;
  for (const AnswerAt& at : answers) {
    while (bits >= kWidest && !is_right_nearby(cell, at, bits)) --bits;
    if (bits < kWidest) return "";
  }
  return fmt::format("would be right for {} within 2^-{} of its own",
                     answers[0].answer.lane == kScaleLane ? "a largest magnitude" : "an input",
                     bits);
}

// The lane of a wrong answer, or for a scale the first one that has the largest magnitude.
std::size_t lane_at_fault(const BlockCell& cell, const AnswerAt& at) {
  if (at.answer.lane != kScaleLane) return at.answer.lane;
  const std::vector<std::uint32_t>& inputs = at.kept->block.inputs;
  const auto is_less = [&](const std::uint32_t& a, const std::uint32_t& b) {
    return reference::largest_magnitude(cell.from, {&a, 1}) <
           reference::largest_magnitude(cell.from, {&b, 1});
  };
  return std::max_element(inputs.begin(), inputs.end(), is_less) - inputs.begin();
}

}  // namespace

std::string common_traits(const BlockCell& cell, std::span<const AnswerAt> answers) {
  constexpr std::size_t kEnough = 6;
  if (answers.size() < kEnough) return "";
  const bool of_scales = answers[0].answer.lane == kScaleLane;
  std::set<std::size_t> lanes;
  std::set<bool> signs;
  std::set<std::uint32_t> sizes;  // a dequantizer's scales, or else the largest magnitudes
  bool are_short = cell.format.columns != 0;
  for (const AnswerAt& at : answers) {
    const Block& block = at.kept->block;
    const std::size_t lane = lane_at_fault(cell, at);
    lanes.insert(block.first_lane + lane);
    are_short = are_short && !block.largest &&
                block.size() < std::size_t{cell.format.columns} * cell.format.rows;
    sizes.insert(cell.has_inputs() ? largest_of(cell.from, block) : block.scale);
    if (cell.has_inputs()) signs.insert(reference::decode(cell.from, block.inputs[lane]).negative);
  }

  if (cell.has_inputs() && *sizes.rbegin() == 0) return "each is in a block of zeros";
  std::vector<std::string> traits;
  if (are_short) traits.emplace_back("is in a short block");
  const char* const subject = of_scales ? "has its largest magnitude" : "is";
  if (lanes.size() == 1) traits.push_back(fmt::format("{} in lane {}", subject, *lanes.begin()));
  if (signs.size() == 1)
    traits.push_back(fmt::format("is for a {} input", *signs.begin() ? "negative" : "positive"));
  const Format format = cell.has_inputs() ? cell.from : scale_format(cell.format);
  const char* const size = cell.has_inputs() ? "largest magnitude" : "scale";
  if (sizes.size() == 1 && is_float(format)) {
    traits.push_back(fmt::format("has the {} {}", size, value_text(format, *sizes.begin())));
  } else if (*sizes.rbegin() - *sizes.begin() < code_mask(format) / 8 && is_float(format)) {
    traits.push_back(fmt::format("has a {} from {} to {}", size, value_text(format, *sizes.begin()),
                                 value_text(format, *sizes.rbegin())));
  }
  if (cell.operation == BlockOperation::quantize && cell.format.family != BlockFamily::hif4) {
    if (std::string near = nearness_text(cell, answers); !near.empty())
      traits.push_back(std::move(near));
  }
  return traits.empty() ? "" : fmt::format("each {}", fmt::join(traits, ", and "));
}

}  // namespace castcheck
