#include "model/blocks.h"

#include <cmath>
#include <stdexcept>

#include "model/names.h"

namespace castcheck {
namespace {

std::size_t blocks_along(std::size_t length, std::uint32_t side) {
  return side == 0 ? 1 : length / side + (length % side == 0 ? 0 : 1);
}

bool is_wide_float(Format format) {
  return format == Format::f32 || format == Format::f16 || format == Format::bf16;
}

void demand(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

bool is_mx_element(Format format) {
  return format == Format::e4m3fn || format == Format::e5m2 || format == Format::e3m2 ||
         format == Format::e2m3 || format == Format::e2m1 || format == Format::e1m2 ||
         format == Format::i8;
}

// These return the record with only the members that the family uses.
BlockFormat valid_mx(const BlockFormat& format) {
  demand(is_mx_element(format.element),
         "the elements of mx are e4m3fn, e5m2, e3m2, e2m3, e2m1, e1m2 or mxint8");
  demand(format.columns != 0 && format.rows == 1, "the size of mx is a number of elements");
  demand(format.round <= Round::odd, "mx rounds by rint, round, floor, ceil, trunc or odd");
  demand(format.rule <= ScaleRule::ceil, "the scale rule is unknown");
  demand(format.limit == 0 || format.rule == ScaleRule::rceil, "limit is only for rule=rceil");
  return {.element = format.element,
          .columns = format.columns,
          .round = format.round,
          .rule = format.rule,
          .least = format.least,
          .limit = format.limit};
}

BlockFormat valid_nvfp4(const BlockFormat& format) {
  const bool derived = format.source == ScaleSource::derived;
  demand(format.source <= ScaleSource::inverse, "the scale's source is unknown");
  demand(derived || format.scale > 0, "the tensor scale of nvfp4 must be positive");
  return {.family = BlockFamily::nvfp4,
          .element = Format::e2m1,
          .columns = 16,
          .least = format.least,
          .source = format.source,
          .scale = derived ? 0 : format.scale};
}

BlockFormat valid_scaled(const BlockFormat& format) {
  const Format element = format.element;
  demand(info(element).bits <= 8 && element != Format::e8m0 && element != Format::boolean,
         "the elements of scaled are any format of up to 8 bits but e8m0 and bool");
  demand(format.rows == 1 || (format.rows == 0) == (format.columns == 0),
         "a tile has both rows and columns");
  demand(format.source <= ScaleSource::given, "the scale of scaled is derived or given");
  const bool given = format.source == ScaleSource::given;
  demand(given || !is_signed_integer(element) || info(element).bits > 1,
         "int1 has no positive value, so its scale must be given");
  demand(!given || format.least == 0, "least is only for a derived scale");
  if (is_integer(element)) {
    const std::int32_t codes = 1 << info(element).bits;
    const std::int32_t lowest = is_signed_integer(element) ? -codes / 2 : 0;
    if (format.zero_point < lowest || format.zero_point >= lowest + codes) {
      throw std::invalid_argument("the zero point of " + std::string(name(element)) + " is from " +
                                  std::to_string(lowest) + " to " +
                                  std::to_string(lowest + codes - 1));
    }
  } else {
    demand(format.zero_point == 0 && !format.zero_first, "only an integer format has a zero point");
  }
  return {.family = BlockFamily::scaled,
          .element = element,
          .columns = format.columns,
          .rows = format.rows,
          .least = format.least,
          .source = format.source,
          .scale = given ? format.scale : 0,
          .zero_point = format.zero_point,
          .zero_first = format.zero_first};
}

BlockFormat valid_members(const BlockFormat& format) {
  switch (format.family) {
    case BlockFamily::mx: return valid_mx(format);
    case BlockFamily::nvfp4: return valid_nvfp4(format);
    case BlockFamily::scaled: return valid_scaled(format);
    case BlockFamily::hif4:
      demand(format.recipe <= Hif4Recipe::ascend, "the recipe is unknown");
      return {.family = BlockFamily::hif4,
              .element = Format::hif4,
              .columns = 64,
              .recipe = format.recipe};
  }
  throw std::invalid_argument("the family of the block format is unknown");
}

void require_packable(const BlockFormat& format, Packing packing) {
  if (packing == Packing::bytes || info(format.element).bits == 4) return;
  throw std::invalid_argument("only elements of four bits can be packed, and " +
                              std::string(element_name(format)) + " has " +
                              std::to_string(info(format.element).bits));
}

}  // namespace

void require_valid(const BlockFormat& format) {
  for (const float value : {format.least, format.limit, format.scale}) {
    if (!std::isfinite(value) || std::signbit(value))
      throw std::invalid_argument("a scale, least or limit must be finite and not negative");
  }
  if (format.columns > kLongestBlockSide || format.rows > kLongestBlockSide)
    throw std::invalid_argument("a block's size is at most " + with_commas(kLongestBlockSide));
  if (valid_members(format) != format)
    throw std::invalid_argument("the block format sets a member that its family does not use");
}

bool can_quantize(Format from, const BlockFormat& format) {
  return format.family == BlockFamily::hif4 ? from == Format::bf16 : is_wide_float(from);
}

void require_quantizes(Format from, const BlockFormat& format, Packing packing) {
  require_valid(format);
  if (!can_quantize(from, format)) {
    throw std::invalid_argument(name(format) + " is quantized from " +
                                (format.family == BlockFamily::hif4 ? "bf16" : "f32, f16 or bf16") +
                                ", not from " + std::string(name(from)));
  }
  require_packable(format, packing);
}

void require_dequantizes(Format to, const BlockFormat& format, Packing packing) {
  require_valid(format);
  if (!is_wide_float(to)) {
    throw std::invalid_argument(name(format) + " is dequantized to f32, f16 or bf16, not to " +
                                std::string(name(to)));
  }
  if (derives_tensor_scale(format)) {
    throw std::invalid_argument(
        "t=amax cannot be dequantized: give the tensor scale that it found, as t=VALUE");
  }
  require_packable(format, packing);
}

std::size_t scale_size(const BlockFormat& format) { return element_size(scale_format(format)); }

TensorShape scale_shape(const BlockFormat& format, TensorShape shape) {
  if (shape.count() == 0) return {};
  if (format.rows == 0) return {1};
  return {blocks_along(shape.columns, format.columns), blocks_along(shape.rows, format.rows),
          shape.matrices};
}

BlockSpan block_span(const BlockFormat& format, TensorShape shape, std::size_t block) {
  if (format.rows == 0) return {0, shape.count()};
  const TensorShape scales = scale_shape(format, shape);
  const std::size_t width = format.columns == 0 ? shape.columns : format.columns;
  const std::size_t column = block % scales.columns * width;
  const std::size_t row = block / scales.columns % scales.rows * format.rows;
  const std::size_t matrix = block / scales.columns / scales.rows;
  return {(matrix * shape.rows + row) * shape.columns + column,
          std::min(width, shape.columns - column),
          std::min<std::size_t>(format.rows, shape.rows - row), shape.columns};
}

}  // namespace castcheck
