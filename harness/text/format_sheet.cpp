#include "harness/text/format_sheet.h"

#include <fmt/format.h>

#include "harness/text/values.h"
#include "model/descriptor.h"
#include "model/names.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

std::string code_and_value(Format format, std::uint64_t code) {
  return fmt::format("{}  {}", hex_code(format, code), value_text(format, code));
}

std::string of_both_signs(Format format, std::uint64_t positive, std::uint64_t negative) {
  const std::string first = hex_code(format, positive);
  return positive == negative ? first : first + ", " + hex_code(format, negative);
}

std::string field_widths(const FormatInfo& row) {
  std::string text = fmt::format("{}{} exponent, {} mantissa", has_sign(row) ? "1 sign, " : "",
                                 row.exponent_bits, row.mantissa_bits);
  return row.padding_bits == 0 ? text : fmt::format("{}, {} padding", text, row.padding_bits);
}

std::string nan_codes(Format format) {
  if (!has_nan(format)) return "none";
  std::string text =
      of_both_signs(format, reference::nan_code(format, false), reference::nan_code(format, true));
  if (!has_ieee_nans(format)) return text;
  const std::uint64_t first = reference::infinity_code(format, false) + padding_mask(format) + 1;
  const std::uint64_t last = reference::nan_code(format, false, ~std::uint64_t{0});
  if (first == last) return text;
  return fmt::format("{} canonical; all from {} to {}{}", text, hex_code(format, first),
                     hex_code(format, last), has_sign(format) ? ", of either sign" : "");
}

}  // namespace

std::uint64_t least_normal_code(Format format) {
  const auto rank = static_cast<std::uint64_t>(
      reference::bracket(format, reference::least_normal(format)).lower_rank);
  return reference::encode(format, false, rank);
}

std::string format_sheet(Format format) {
  using reference::encode;
  const FormatInfo& row = info(format);
  std::string text;
  const auto add = [&](std::string_view label, const auto& fact) {
    text += fmt::format("{:<16}{}\n", label, fact);
  };
  const bool has_fields = row.encoding == Encoding::fixed_field;
  add("format", row.name);
  if (has_fields && descriptor_of(row) != row.name) add("descriptor", descriptor_of(row));
  add("bits", fmt::format("{}{}, in {}", row.bits, has_fields ? " (" + field_widths(row) + ')' : "",
                          counted(element_size(format), "byte")));
  if (has_fields) add("bias", row.bias);
  add("largest", code_and_value(format, reference::largest_code(format, false)));
  if (!is_float(format)) {
    add("least", code_and_value(format, reference::largest_code(format, true)));
    return text;
  }
  const std::uint64_t normal = least_normal_code(format);
  const bool has_subnormals =
      normal != encode(format, false, 0) && normal != encode(format, false, 1);
  add("least normal", code_and_value(format, normal));
  add("least subnormal",
      has_subnormals ? code_and_value(format, encode(format, false, 1)) : "none");
  add("zero", has_zero(format)
                  ? of_both_signs(format, encode(format, false, 0), encode(format, true, 0))
                  : "none");
  add("infinity", has_infinity(format)
                      ? of_both_signs(format, reference::infinity_code(format, false),
                                      reference::infinity_code(format, true))
                      : "none");
  add("NaN", nan_codes(format));
  return text;
}

}  // namespace castcheck
