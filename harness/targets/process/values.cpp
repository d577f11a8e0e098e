#include "harness/targets/process/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "castcheck/reference.h"
#include "harness/targets/buffers.h"
#include "harness/targets/declared.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/names.h"
#include "model/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"

namespace castcheck::protocol {
namespace {

// The code in `to` of the very same value, if it has one. The formats differ.
std::optional<std::uint64_t> recode(Format from, Format to, std::uint64_t code) {
  // A conversion into bool raises no flag, whatever it loses.
  const Format via = to == Format::boolean ? Format::u8 : to;
  const reference::Result result = reference::convert({from, via}, code);
  const bool same = reference::is_nan_code(from, code) ? has_nan(to) : result.flags == 0;
  return same && result.bits <= code_mask(to) ? std::optional(result.bits) : std::nullopt;
}

bool is_ieee_nan(Format from, Format to, std::uint64_t code) {
  return has_ieee_nans(from) && has_ieee_nans(to) && reference::is_nan_code(from, code);
}

// With its sign and the top of its mantissa, so it stays signalling if it can.
std::uint64_t same_nan(Format from, Format to, std::uint64_t code) {
  const reference::Value nan = reference::decode(from, code);
  const std::uint64_t mantissa = nan.payload >> (64 - info(to).mantissa_bits);
  if (mantissa == 0) return reference::nan_code(to, nan.negative);
  return reference::infinity_code(to, nan.negative) | mantissa << info(to).padding_bits;
}

std::optional<std::uint64_t> result_code(Format format, std::uint64_t code, Format to,
                                         bool nan_bits_count) {
  if (format == to) return code;
  if (code > code_mask(format)) {
    throw TargetFailure(Fault::bad_reply, fmt::format("returned {}, which is no code of {}",
                                                      hex_code(format, code), name(format)));
  }
  if (nan_bits_count && is_ieee_nan(format, to, code)) return same_nan(format, to, code);
  return recode(format, to, code);
}

// The least two magnitudes have the lowest bit between them, and the largest has the highest.
bool fits_f32(Format format) {
  const std::uint64_t largest = reference::largest_rank(format);
  const auto fits = [&](std::uint64_t rank) {
    const std::uint64_t code = reference::encode(format, false, std::min(rank, largest));
    return reference::convert({format, Format::f32}, code).flags == 0;
  };
  return info(format).mantissa_bits <= info(Format::f32).mantissa_bits && fits(0) && fits(1) &&
         fits(largest);
}

}  // namespace

Format widened(Format format) {
  using enum Format;
  if (format == f64 || format == f32 || format == f16 || format == boolean) return format;
  if (is_float(format)) return is_standard(format) || fits_f32(format) ? f32 : f64;
  constexpr std::array kSigned = {i8, i16, i32, i64};
  constexpr std::array kUnsigned = {u8, u16, u32, u64};
  return (has_sign(format) ? kSigned : kUnsigned)[std::countr_zero(element_size(format))];
}

std::optional<std::uint64_t> ExactCoder::code_of(std::uint64_t value) {
  constexpr std::size_t kMostKnown = 1 << 17;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (known_.size() == kMostKnown) known_.clear();
  return known_[value] = result_code(format_, value, to_, true);
}

void write_inputs(const Call& call, Format format, void* elements) {
  const Format from = call.cell.from;
  // A NaN's payload is what careless rounding code trips over, and what some profiles pass on.
  const bool keeps_nans = !is_standard(call.cell);
  const auto widen = [&](std::uint64_t code) {
    if (from == Format::bf16) return code << 16;
    if (keeps_nans && is_ieee_nan(from, format, code)) return same_nan(from, format, code);
    return reference::convert({from, format}, code).bits;
  };
  for (std::size_t i = 0; i < call.count; ++i) {
    const std::uint64_t code = load_element(call.input, element_size(from), i);
    store_element(elements, element_size(format), i, format == from ? code : widen(code));
  }
}

void read_results(Format format, const void* elements, const Call& call) {
  const std::size_t size = element_size(format);
  const bool nan_bits_count =
      !is_standard(call.cell.profile) && rules_of(call.cell).nan != NanRule::any;
  for (std::size_t i = 0; i < call.count; ++i) {
    const std::uint64_t code =
        without_sign_extension(format, size, load_element(elements, size, i));
    if (const auto result = result_code(format, code, call.cell.to, nan_bits_count)) {
      store_element(call.output, element_size(call.cell.to), i, *result);
    } else if (call.uncoded != nullptr) {
      call.uncoded->push_back({i, format, code});
    } else {
      throw failure_of({i, format, code}, call.cell.to);
    }
  }
}

}  // namespace castcheck::protocol
