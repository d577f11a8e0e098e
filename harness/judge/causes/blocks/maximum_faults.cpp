// Faults in finding a block's largest magnitude.
#include <fmt/format.h>

#include "harness/judge/causes/blocks/explanations.h"
#include "model/text.h"
#include "reference/blocks/rules.h"

namespace castcheck {
namespace {

// `counts` takes an input, its lane and the block's length.
template <class Counts>
BlockExplanation maximum_of_some(Format from, const std::string& id, const std::string& text,
                                 Counts counts) {
  const auto change = [from, counts](Block& block) {
    // A piece of a block says nothing of the other pieces' lanes.
    if (block.largest) return;
    std::vector<std::uint32_t> seen;
    for (std::size_t lane = 0; lane < block.size(); ++lane) {
      if (counts(block.inputs[lane], lane, block.size())) seen.push_back(block.inputs[lane]);
    }
    block.largest = reference::largest_magnitude(from, seen);
  };
  return {.id = id, .text = text, .change = change, .of_scales = true};
}

}  // namespace

void add_maximum_faults(const BlockCell& cell, const BlockHints& hints, BlockExplanations& list) {
  if (has_given_scale(cell.format)) return;
  const Format from = cell.from;
  const std::uint32_t sign = 1U << (info(from).bits - 1);
  const auto add = [&](const std::string& id, const std::string& text,
                       auto counts) -> BlockExplanation& {
    return list.emplace_back(maximum_of_some(from, id, text, counts));
  };
  using Lane = std::size_t;

  add("signed-maximum", "takes the largest input, not the largest magnitude",
      [sign](std::uint32_t input, Lane, Lane) { return (input & sign) == 0; });
  list.push_back({.id = "signed-maximum",
                  .text = "takes the magnitude of the largest input, not the largest magnitude",
                  .change =
                      [sign](Block& block) {
                        const auto order = [sign](std::uint32_t code) {
                          return (code & sign) == 0 ? std::int64_t{code}
                                                    : -std::int64_t{code ^ sign};
                        };
                        std::int64_t largest = order(block.inputs.front());
                        for (const std::uint32_t input : block.inputs)
                          largest = std::max(largest, order(input));
                        block.largest = block.largest.value_or(std::abs(largest));
                      },
                  .of_scales = true});

  if (from == Format::f32) {
    list.push_back(
        {.id = "maximum-truncated:bf16",
         .text = "takes the maximum of the inputs' upper 16 bits",
         .change =
             [](Block& block) { block.largest = largest_of(Format::f32, block) & 0xFFFF0000; },
         .of_scales = true});
  }

  const auto parse_lane = [](const std::string& text) {
    if (const auto lane = whole_number<Lane>(text)) return *lane;
    throw std::invalid_argument("no lane");
  };
  for (const Lane ignored : hinted(hints, "lane-ignored", parse_lane)) {
    add(fmt::format("lane-ignored:{}", ignored),
        fmt::format("leaves lane {} out of the maximum", ignored),
        [ignored](std::uint32_t, Lane lane, Lane) { return lane != ignored; })
        .is_fitted = true;
  }
  add("last-lane-ignored", "leaves a block's last lane out of the maximum",
      [](std::uint32_t, Lane lane, Lane length) { return lane + 1 < length; })
      .cost = 11;

  const Lane longest =
      cell.format.columns == 0 ? kLongestBlockSide : cell.format.columns * Lane{cell.format.rows};
  for (Lane width = 2; width <= std::min<Lane>(longest, 1 << 16); width *= 2) {
    if (width < longest) {
      add(fmt::format("first-lanes-only:{}", width),
          fmt::format("takes the maximum of the first {} lanes only", width),
          [width](std::uint32_t, Lane lane, Lane) { return lane < width; })
          .cost = 12;
    }
    if (width > 256) continue;
    add(fmt::format("tail-ignored:{}", width),
        fmt::format("leaves the tail out of the maximum: the lanes after the last whole {}", width),
        [width](std::uint32_t, Lane lane, Lane length) { return lane < length / width * width; });
    for (Lane ignored = 0; width < longest && width <= 16 && ignored < width; ++ignored) {
      BlockExplanation& added =
          add(fmt::format("lane-ignored:{}/{}", ignored, width),
              fmt::format("leaves lane {} of every {} out of the maximum", ignored, width),
              [=](std::uint32_t, Lane lane, Lane) { return lane % width != ignored; });
      added.cost = 12;
      added.is_fitted = true;
    }
  }
}

}  // namespace castcheck
