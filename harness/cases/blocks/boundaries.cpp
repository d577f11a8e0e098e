#include "harness/cases/blocks/boundaries.h"

#include <algorithm>
#include <cmath>

#include "harness/cases/approximate.h"
#include "model/hash.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

// Just outside the band of 2^-20, wherever in its binade an f32 lies.
constexpr int kStepsPastTheBand = 18;

// The format's values from 0 up, the ties between them, and one step past the largest.
std::vector<double> values_and_ties(Format format, std::uint64_t more_ranks = 0) {
  std::vector<double> points;
  for (std::uint64_t rank = 0; rank <= reference::largest_rank(format) + 1 + more_ranks; ++rank) {
    const double value = approximately(reference::value_at_rank(format, rank));
    if (rank > 0) points.push_back((points.back() + value) / 2);
    points.push_back(value);
  }
  return points;
}

double tensor_scale_of(const BlockFormat& format) {
  const reference::Ratio t = reference::tensor_scale(format);
  return approximately(t.over) / approximately(t.under);
}

// Within a binade, from 1 to 2.
std::vector<double> thresholds_in_a_binade(const BlockFormat& format) {
  const auto normalised = [](double x) { return std::ldexp(x, -std::ilogb(x)); };
  const double largest = normalised(approximately(reference::largest_element(format)));
  if (format.family == BlockFamily::scaled && !has_given_scale(format)) return {1, largest};
  if (format.family != BlockFamily::mx) return {1};
  const int mantissa_bits = is_mxint8(format) ? 6 : info(format.element).mantissa_bits;
  std::vector<double> thresholds = {1, largest, 2 - std::ldexp(1, -mantissa_bits - 1)};
  if (format.limit > 0) thresholds.push_back(normalised(format.limit));
  return thresholds;
}

}  // namespace

std::uint32_t code_at_or_below(Format from, double magnitude) {
  const FormatInfo& row = info(from);
  const auto top = static_cast<std::uint32_t>(reference::largest_rank(from));
  if (magnitude <= 0) return 0;
  const int exponent = std::max(std::ilogb(magnitude), 1 - row.bias);
  if (exponent > row.bias) return top;
  return ((exponent + row.bias - 1) << row.mantissa_bits) +
         static_cast<std::uint32_t>(std::ldexp(magnitude, row.mantissa_bits - exponent));
}

std::vector<std::uint32_t> largest_magnitudes(Format from, const BlockFormat& format,
                                              std::uint64_t seed) {
  const FormatInfo& row = info(from);
  const auto top = static_cast<std::int64_t>(reference::largest_rank(from));
  std::vector<std::uint32_t> codes;
  Random random{seed, static_cast<std::uint64_t>(from)};
  const auto add = [&](double magnitude, std::initializer_list<int> steps) {
    for (const int step : steps) {
      const std::int64_t code = std::int64_t{code_at_or_below(from, magnitude)} + step;
      if (code > 0 && code <= top) codes.push_back(code);
    }
  };
  const auto add_threshold = [&](double magnitude, bool has_band) {
    add(magnitude, {-1, 0, 1});
    if (has_band && from == Format::f32) add(magnitude, {-kStepsPastTheBand, kStepsPastTheBand});
  };

  // Between a step of f32 and one of bf16, which tells a narrow maximum from an inexact logarithm.
  const auto add_nearby = [&](double threshold) {
    for (const int side : {-1, 1}) {
      if (from == Format::f32)
        add(threshold * (1 + std::ldexp(side, -9 - static_cast<int>(random.below(14)))), {0});
    }
  };
  const bool rceil_has_band =
      format.rule == ScaleRule::rceil && (is_mxint8(format) || format.limit > 0);
  const std::vector<double> thresholds = thresholds_in_a_binade(format);
  for (int binade = 1 - row.bias - row.mantissa_bits; binade <= row.bias + 1; ++binade) {
    for (const double threshold : thresholds)
      add_threshold(std::ldexp(threshold, binade), rceil_has_band && threshold > 1);
    if (format.family == BlockFamily::mx)
      add_nearby(std::ldexp(thresholds[random.below(thresholds.size())], binade));
    add(std::ldexp(static_cast<double>((1 << 24) + random.below(1 << 24)), binade - 24), {0});
  }
  if (format.family == BlockFamily::nvfp4) {
    const double unit = 6 * tensor_scale_of(format);
    for (const double scale : values_and_ties(Format::e4m3fn, 1)) {
      add_threshold(scale * unit, true);
      add_nearby(scale * unit);
    }
    add_threshold(format.least * unit, true);
  } else {
    add_threshold(format.least, false);
  }
  // Two roundings lie between a and c, so the thresholds are only near the ties.
  for (std::uint32_t c = 0; format.family == BlockFamily::hif4 && c < 0xFF; ++c) {
    const double scale = approximately(reference::hif4_scale(c));
    add((scale + approximately(reference::hif4_scale(c + 1))) / 2 * 512 / 73, {-1, 0, 1, 2});
    if (c == 0 || c == 0xFE) add(scale * 512 / 73, {-1, 0, 1, 2});
  }
  std::sort(codes.begin(), codes.end());
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  return codes;
}

BlockFillings::BlockFillings(Format from, const BlockFormat& format, std::uint64_t seed)
    : from_(from), format_(format), drawn_(0) {
  const bool has_band = from == Format::f32 && (format.family == BlockFamily::nvfp4 ||
                                                format.family == BlockFamily::scaled);
  const bool is_directed = format.round > Round::round;
  // A zero point moves the range.
  const std::vector<double> points = values_and_ties(format.element, std::abs(format.zero_point));
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool is_tie = i % 2 == 1;
    for (const int steps : {0, -1, 1, -kStepsPastTheBand, kStepsPastTheBand}) {
      const bool is_end = i == 0 || i + 1 == points.size();
      if (steps != 0 && !(is_tie || is_directed || is_end)) continue;
      if (std::abs(steps) > 1 && !has_band) continue;
      for (const bool negative : {false, true}) points_.push_back({points[i], steps, negative});
    }
  }
  Random random{seed, points_.size()};
  for (std::size_t i = points_.size(); i > 1; --i)
    std::swap(points_[i - 1], points_[random.below(i)]);
  drawn_ = random.below(1 << 20);
}

double BlockFillings::unit_of(std::uint32_t largest) const {
  const std::uint32_t scale =
      reference::scale_for(format_, reference::decode(from_, largest).magnitude);
  if (format_.family == BlockFamily::hif4)
    return 1 / approximately(reference::hif4_ratio({}, scale, {1}));
  const double unit = approximately(reference::scale_value(format_, scale, 0).magnitude);
  return unit * tensor_scale_of(format_) / (is_mxint8(format_) ? 64 : 1);
}

std::uint32_t BlockFillings::draw(double unit, std::uint32_t largest) {
  constexpr int kTries = 16;
  const std::uint32_t sign = 1U << (info(from_).bits - 1);
  for (int tries = 0; tries < kTries; ++tries) {
    const Point& point = points_[drawn_ % points_.size()];
    const std::uint64_t chance = mix(drawn_++);
    std::int64_t code = std::int64_t{code_at_or_below(from_, point.scaled * unit)} + point.steps;
    // Now and then any value near the tie, or one far too small for any element.
    if (chance % 16 == 0) code ^= chance >> 8 & ((1U << info(from_).mantissa_bits) - 1);
    if (chance % 64 == 1 && code > 0) code = static_cast<std::int64_t>((chance >> 8) % code);
    if (code >= 0 && code < largest) return code | (point.negative ? sign : 0);
  }
  return mix(drawn_) % std::max(largest, 1U) | (drawn_ % 2 == 0 ? sign : 0);
}

BlockFilling BlockFillings::next(std::uint32_t largest, std::size_t count) {
  const double unit = unit_of(largest);
  const std::uint32_t far =
      code_at_or_below(from_, approximately(reference::decode(from_, largest).magnitude) / 3);
  const auto magnitude_mask = static_cast<std::uint32_t>(code_mask(from_) >> 1);
  BlockFilling filling{largest};
  std::uint64_t inner = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (format_.family == BlockFamily::hif4 && i % 8 == 0) inner = mix(~drawn_);
    const int shift = static_cast<int>((inner & 1) + (inner >> (1 + i / 4 % 2) & 1));
    const std::uint32_t code = draw(std::ldexp(unit, shift), largest);
    filling.codes.push_back(code);
    filling.far_below.push_back((code & magnitude_mask) < far ? code : draw(unit, far));
  }
  return filling;
}

}  // namespace castcheck
