#include "harness/judge/blocks/oracle.h"

#include <algorithm>

#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

// Reports each code after `low`, up to `high`, whose answer differs from that of the one before.
template <class Answer, class Report>
void bisect_steps(std::uint32_t low, int at_low, std::uint32_t high, int at_high,
                  const Answer& answer, const Report& report) {
  if (at_low == at_high) return;
  if (low + 1 == high) return report(high, at_high);
  const std::uint32_t middle = low + (high - low) / 2;
  const int at_middle = answer(middle);
  bisect_steps(low, at_low, middle, at_middle, answer, report);
  bisect_steps(middle, at_middle, high, at_high, answer, report);
}

}  // namespace

BlockOracle::BlockOracle(const BlockCell& cell, int memory_bits)
    : cell_(cell), is_hif4_(cell.format.family == BlockFamily::hif4), memory_bits_(memory_bits) {}

BlockOracle::Memo& BlockOracle::blank_memo(Memos& memos, std::uint64_t key) const {
  if (memos.bits < memory_bits_ && ++memos.misses > memos.slots.size() / 2)
    memos = {std::min(memos.bits + 3, memory_bits_)};
  return memos.slot(key) = {key};
}

void BlockOracle::use(const BlockFormat& format) {
  if (format == cell_.format) return;
  cell_.format = format;
  ++era_;
  steps_.clear();
  hif4_thresholds_.clear();
}

std::uint32_t BlockOracle::lane_scale(std::uint32_t scale, std::size_t lane) const {
  return is_hif4_ ? (scale & 0xFF) | reference::hif4_shift(scale, lane) << 8 : scale;
}

std::uint8_t BlockOracle::find_element(std::uint32_t scale, std::size_t lane, std::uint32_t input) {
  constexpr std::size_t kMostScales = 1024;
  if (steps_.size() > kMostScales) steps_.clear();
  Steps& steps = steps_[lane_scale(scale, lane)];
  const int bits = info(cell_.from).bits;
  const std::uint32_t sign = input >> (bits - 1);
  const std::uint32_t magnitude = input & ((1U << (bits - 1)) - 1);
  const auto compute = [&] {
    return reference::element_for(cell_.format, scale, lane, reference::decode(cell_.from, input));
  };
  if (const std::vector<std::uint32_t>& firsts = steps.first_magnitudes[sign]; !firsts.empty()) {
    if (magnitude >= firsts.back()) return compute();
    return steps.elements[sign][std::upper_bound(firsts.begin(), firsts.end(), magnitude) -
                                firsts.begin() - 1];
  }

  std::vector<Stretch>& known = steps.stretches[sign];
  const auto next = std::partition_point(
      known.begin(), known.end(), [&](const Stretch& each) { return each.most < magnitude; });
  if (next != known.end() && next->least <= magnitude) return next->element;
  const std::uint8_t element = compute();
  if (magnitude > reference::largest_rank(cell_.from)) return element;
  if (next != known.end() && next->element == element) {
    next->least = magnitude;
  } else if (next != known.begin() && std::prev(next)->element == element) {
    std::prev(next)->most = magnitude;
  } else {
    known.insert(next, {magnitude, magnitude, element});
  }
  // About what the bisection would cost.
  if (++steps.computed == (code_mask(cell_.format.element) + 4) * (bits == 16 ? 6 : 22))
    find_steps(scale, lane, steps);
  return element;
}

void BlockOracle::find_steps(std::uint32_t scale, std::size_t lane, Steps& steps) const {
  const auto top = static_cast<std::uint32_t>(reference::largest_rank(cell_.from));
  for (const std::uint32_t sign : {0, 1}) {
    const auto answer = [&](std::uint32_t magnitude) {
      const std::uint32_t input = magnitude | sign << (info(cell_.from).bits - 1);
      return reference::element_for(cell_.format, scale, lane,
                                    reference::decode(cell_.from, input));
    };
    const auto add = [&](std::uint32_t first, int element) {
      steps.first_magnitudes[sign].push_back(first);
      steps.elements[sign].push_back(element);
    };
    add(0, answer(0));
    bisect_steps(0, answer(0), top, answer(top), answer, add);
    steps.first_magnitudes[sign].push_back(top + 1);
  }
}

std::uint32_t BlockOracle::value(std::uint32_t scale, std::size_t lane, std::uint8_t element) {
  Memo& memo = memo_for(values_, scale, lane, element);
  if (memo.era == era_) return memo.answer;
  memo.era = era_;
  return memo.answer = reference::round_into(
             cell_.to, reference::dequantized(cell_.format, scale, lane, element), Round::rint,
             false);
}

std::uint32_t BlockOracle::with_hif4_bits(std::uint32_t c, std::span<const std::uint32_t> inputs) {
  const auto top = static_cast<std::uint32_t>(reference::largest_rank(Format::bf16));
  const auto entry = hif4_thresholds_.try_emplace(c);
  std::array<std::uint32_t, 2>& thresholds = entry.first->second;
  if (entry.second) {
    const auto level = [&](std::uint32_t magnitude) {
      return reference::hif4_level(cell_.format, c, magnitude);
    };
    bisect_steps(0, 0, top, level(top), level,
                 [&](std::uint32_t first, int reached) { thresholds.at(reached - 1) = first; });
  }
  return reference::with_hif4_bits(c, inputs, [&](std::uint32_t magnitude) {
    return magnitude >= thresholds[1] ? 2 : magnitude >= thresholds[0] ? 1 : 0;
  });
}

}  // namespace castcheck
