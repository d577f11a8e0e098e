#include "harness/judge/blocks/judge.h"

#include <limits>

#include "model/hash.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

constexpr int kNoNumber = std::numeric_limits<int>::min();
constexpr std::uint32_t kF32Infinity = 0x7F800000;

bool is_zero_code(Format format, std::uint32_t code) {
  return has_zero(format) && (code == 0 || code == reference::encode(format, true, 0));
}

std::vector<int> order_by_value(Format element) {
  std::vector<int> order(256, kNoNumber);
  for (std::uint32_t code = 0; code <= code_mask(element); ++code) {
    const reference::Value value = reference::decode(element, code);
    if (!value.is_finite() || (code & padding_mask(element)) != 0) continue;
    const auto rank = static_cast<int>(reference::bracket(element, value.magnitude).lower_rank);
    order[code] = value.negative ? -rank : rank;
  }
  return order;
}

bool holds_only_zeros(const BlockCell& cell, const Block& block) {
  const auto is_zero_value = [&](std::uint32_t value) { return is_zero_code(cell.to, value); };
  const auto is_zero_element = [&](std::uint8_t code) {
    return is_zero_code(cell.format.element, code);
  };
  return cell.has_values()
             ? std::all_of(block.values.begin(), block.values.end(), is_zero_value)
             : std::all_of(block.elements.begin(), block.elements.end(), is_zero_element);
}

}  // namespace

BlockJudge::BlockJudge(const BlockCell& cell, Rigour rigour, int memory_bits)
    : cell_(cell), rigour_(rigour), oracle_(cell, memory_bits) {}

bool BlockJudge::are_neighbours(std::uint8_t a, std::uint8_t b) {
  if (order_.empty()) order_ = order_by_value(cell_.format.element);
  return order_[a] != kNoNumber && order_[b] != kNoNumber && std::abs(order_[a] - order_[b]) <= 1;
}

const ScaleRange& BlockJudge::range_for(const Block& block) {
  if (block.format != ranges_format_) ranges_.fill({});
  ranges_format_ = block.format;
  const std::uint32_t largest = largest_of(cell_.from, block);
  auto& kept = ranges_[mix(largest) % ranges_.size()];
  if (!kept || kept->first != largest)
    kept = {largest, scale_range(cell_.from, block.format, largest)};
  return kept->second;
}

Ruling BlockJudge::scale_ruling(const ScaleRange& range, std::uint32_t expected,
                                const Block& block) const {
  const std::uint32_t got = block.scale;
  const bool is_open = range.beyond == ScaleRange::Beyond::open_block || block.tensor_is_open;
  if (is_open && rigour_ == Rigour::usual) return Ruling::open;
  if (got == expected) return Ruling::passed;
  if (is_open || rigour_ == Rigour::exact || block.format.family == BlockFamily::hif4)
    return Ruling::wrong;
  if (range.least <= got && got <= range.most) return Ruling::passed;
  if (range.beyond == ScaleRange::Beyond::any_finite)
    return (got & kF32Infinity) != kF32Infinity ? Ruling::passed : Ruling::wrong;
  const bool is_left_open = range.beyond == ScaleRange::Beyond::open_unless_nan &&
                            got != reference::nan_scale(block.format) && rigour_ == Rigour::usual;
  return is_left_open ? Ruling::open : Ruling::wrong;
}

Footing BlockJudge::footing(const Block& block) {
  oracle_.use(block.format);
  if (!cell_.has_inputs()) return footing_under(block, block.scale);
  const ScaleRange range = range_for(block);
  const bool is_nan = range.expected == reference::nan_scale(block.format);
  Footing footing{.expected_scale = block.format.family == BlockFamily::hif4 && !is_nan
                                        ? oracle_.with_hif4_bits(range.expected, block.inputs)
                                        : range.expected};
  const bool gives_scale = cell_.operation == BlockOperation::quantize;
  if (gives_scale) footing.of_scale = scale_ruling(range, footing.expected_scale, block);
  stand_on(block, gives_scale ? block.scale : footing.expected_scale, footing);
  if (range.beyond == ScaleRange::Beyond::open_block || block.tensor_is_open) {
    footing.lanes = Footing::Lanes::open;
  } else if (range.beyond == ScaleRange::Beyond::any_finite) {
    footing.lanes =
        footing.of_scale == Ruling::wrong ? Footing::Lanes::unjudged : Footing::Lanes::vanish;
  } else if (!gives_scale && rigour_ != Rigour::exact) {
    stand_on_shown_scale(block, range, footing);
  }
  return footing;
}

Footing BlockJudge::footing_under(const Block& block, std::uint32_t scale) {
  oracle_.use(block.format);
  Footing footing{.expected_scale = scale};
  stand_on(block, scale, footing);
  return footing;
}

void BlockJudge::stand_on(const Block& block, std::uint32_t scale, Footing& footing) {
  const BlockFormat& format = block.format;
  const bool is_mx = format.family == BlockFamily::mx;
  footing.scale = scale;
  footing.lanes = Footing::Lanes::bound;
  footing.has_band = rigour_ != Rigour::exact && !is_mx && format.family != BlockFamily::hif4;
  // A product of mx can pass f32's range, and a given scale lets NaN through.
  constexpr std::uint32_t kScaleOfHugeProducts = 0xFE - 16;
  may_be_open_ =
      rigour_ == Rigour::usual &&
      (is_mx ? cell_.has_values() && scale >= kScaleOfHugeProducts
             : has_given_scale(format) && cell_.has_inputs() && !has_nan(format.element));

  if (!cell_.has_inputs()) {
    const bool is_negative = format.family == BlockFamily::nvfp4 && scale >= 0x80 && scale != 0xFF;
    if (is_negative || has_open_tensor_scale(format)) footing.lanes = Footing::Lanes::open;
  } else if (format.family == BlockFamily::nvfp4) {
    if (scale > 0x7E) footing.lanes = Footing::Lanes::unjudged;
    if (scale == 0)
      footing.lanes = cell_.has_values() ? Footing::Lanes::vanish : Footing::Lanes::open;
  } else if (format.family == BlockFamily::scaled) {
    if (scale == 0 || scale >= kF32Infinity) footing.lanes = Footing::Lanes::unjudged;
  } else if ((scale & 0xFF) == 0xFF) {
    footing.lanes = Footing::Lanes::unjudged;
  } else if (is_mx && scale == 0 && holds_only_zeros(cell_, block) &&
             largest_of(cell_.from, block) != 0) {
    footing.lanes = Footing::Lanes::open;
  }
}

// In f32, values that are exactly elements times a power of two show that it is the scale.
bool BlockJudge::shows_its_scale(const Block& block, const Footing& footing) {
  if (cell_.to != Format::f32 || block.format.family != BlockFamily::scaled ||
      !divides_exactly(block.format, footing.scale))
    return false;
  for (std::size_t i = 0; i < block.size(); ++i) {
    const std::vector<std::uint8_t> near = elements_near(
        block.format, reference::scaled_input(block.format, footing.scale, i,
                                              reference::decode(cell_.from, block.inputs[i])));
    const auto gives_it = [&](std::uint8_t element) {
      return compare(cell_.to, oracle_.value(footing.scale, i, element), block.values[i]) !=
             Ruling::wrong;
    };
    if (std::none_of(near.begin(), near.end(), gives_it)) return false;
  }
  return true;
}

// The accepted scale under which every value is right, nearest first; or else the expected one.
void BlockJudge::stand_on_shown_scale(const Block& block, const ScaleRange& range,
                                      Footing& footing) {
  std::size_t suspect = 0;
  const auto fits = [&] {
    if (lane(footing, block, suspect) == Ruling::wrong) return false;
    for (suspect = 0; suspect < block.size(); ++suspect) {
      if (lane(footing, block, suspect) == Ruling::wrong) return false;
    }
    return true;
  };
  if (range.least == range.most || fits() || shows_its_scale(block, footing)) return;
  for (std::uint32_t away = 1; away <= range.most - range.least; ++away) {
    for (const std::uint32_t scale : {range.expected + away, range.expected - away}) {
      if (scale < range.least || scale > range.most) continue;
      stand_on(block, scale, footing);
      if (fits()) return;
    }
  }
  stand_on(block, footing.expected_scale, footing);
}

Ruling BlockJudge::compare(Format format, std::uint32_t expected, std::uint32_t got) const {
  if (expected == got) return Ruling::passed;
  if (rigour_ != Rigour::usual || got > code_mask(format)) return Ruling::wrong;
  if (reference::is_nan_code(format, expected) && reference::is_nan_code(format, got))
    return Ruling::passed;
  return is_zero_code(format, expected) && is_zero_code(format, got) ? Ruling::zero_sign
                                                                     : Ruling::wrong;
}

bool BlockJudge::is_open_lane(const Footing& footing, const Block& block, std::size_t lane,
                              std::uint32_t right) {
  if (block.format.family != BlockFamily::mx)
    return reference::is_nan_code(cell_.from, block.inputs[lane]);
  if (reference::decode(cell_.to, right).is_finite()) return false;
  const std::uint8_t element = cell_.has_inputs()
                                   ? oracle_.element(footing.scale, lane, block.inputs[lane])
                                   : block.elements[lane];
  const reference::Value product =
      reference::dequantized(block.format, footing.scale, lane, element);
  constexpr int kTopBinadeOfF32 = 127;
  return product.is_finite() && binade(product.magnitude) > kTopBinadeOfF32;
}

bool BlockJudge::is_open(const Footing& footing, const Block& block, std::size_t lane) {
  constexpr std::uint32_t kNoCode = ~std::uint32_t{0};
  const std::uint32_t right = expected(footing, block, lane);
  return doubtful_ruling(footing, block, lane, right, kNoCode) == Ruling::open;
}

Ruling BlockJudge::doubtful_ruling(const Footing& footing, const Block& block, std::size_t lane,
                                   std::uint32_t right, std::uint32_t got) {
  const Format format = cell_.has_values() ? cell_.to : block.format.element;
  const Ruling plain = compare(format, right, got);
  if (rigour_ == Rigour::exact) return plain;
  switch (footing.lanes) {
    case Footing::Lanes::unjudged: return Ruling::open;
    case Footing::Lanes::open: return rigour_ == Rigour::usual ? Ruling::open : plain;
    case Footing::Lanes::vanish: {
      if (got > code_mask(format)) return Ruling::wrong;
      if (cell_.has_values()) return is_zero_code(format, got) ? Ruling::passed : Ruling::wrong;
      const bool is_zero = reference::dequantized(block.format, footing.scale, lane, got).is_zero();
      return is_zero ? Ruling::passed : Ruling::wrong;
    }
    case Footing::Lanes::bound: break;
  }
  if (may_be_open_ && is_open_lane(footing, block, lane, right)) return Ruling::open;
  return plain == Ruling::wrong && got <= code_mask(format) ? within_band(footing, block, lane, got)
                                                            : plain;
}

std::vector<std::uint8_t> BlockJudge::elements_near(const BlockFormat& format,
                                                    const reference::Value& scaled) const {
  const std::array<reference::Value, 2> band = band_around(scaled);
  const std::uint8_t inner = reference::convert_element(format, band[0]);
  const std::uint8_t outer = reference::convert_element(format, band[1]);
  // The band is far narrower than any step.
  return inner == outer ? std::vector{inner} : std::vector{inner, outer};
}

Ruling BlockJudge::against_element(const Footing& footing, const Block& block, std::size_t lane,
                                   std::uint8_t element, std::uint32_t got) {
  if (!cell_.has_values()) return compare(block.format.element, element, got);
  const Ruling plain = compare(cell_.to, oracle_.value(footing.scale, lane, element), got);
  if (plain != Ruling::wrong || !footing.has_band) return plain;
  const reference::Value product =
      reference::dequantized(block.format, footing.scale, lane, element);
  if (!product.is_finite()) return plain;
  const std::array<reference::Value, 2> band = band_around(product);
  // Codes of one sign ascend with the magnitude.
  const bool is_near = reference::round_into(cell_.to, band[0], Round::rint, false) <= got &&
                       got <= reference::round_into(cell_.to, band[1], Round::rint, false);
  return is_near ? Ruling::passed : Ruling::wrong;
}

Ruling BlockJudge::within_band(const Footing& footing, const Block& block, std::size_t lane,
                               std::uint32_t got) {
  if (!cell_.has_inputs()) return against_element(footing, block, lane, block.elements[lane], got);
  const BlockFormat& format = block.format;
  const std::uint8_t right = oracle_.element(footing.scale, lane, block.inputs[lane]);
  Ruling best = against_element(footing, block, lane, right, got);
  constexpr std::uint8_t kLeastMxint8 = 0x81;
  const bool may_go_lower = is_mxint8(format) && right == kLeastMxint8;
  if (best != Ruling::wrong || !(footing.has_band || may_go_lower)) return best;
  if (!cell_.has_values() && !are_neighbours(got, right)) return best;

  const reference::Value scaled = reference::scaled_input(
      format, footing.scale, lane, reference::decode(cell_.from, block.inputs[lane]));
  if (may_go_lower) {
    const std::uint8_t unclamped = reference::round_into(Format::i8, scaled, format.round, true);
    return against_element(footing, block, lane, unclamped, got);
  }
  if (!scaled.is_finite() || divides_exactly(format, footing.scale)) return best;
  for (const std::uint8_t element : elements_near(format, scaled))
    best = std::min(best, against_element(footing, block, lane, element, got));
  return best;
}

}  // namespace castcheck
