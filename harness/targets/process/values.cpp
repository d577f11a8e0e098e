#include "harness/targets/process/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "castcheck/convert.h"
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

// Takes a reply in blocks, since the exact model is too slow for each element of a sweep.
class ElementReader {
 public:
  ElementReader(Format format, const void* elements, const Call& call)
      : format_(format),
        to_(call.cell.to),
        size_(element_size(format)),
        code_size_(element_size(to_)),
        elements_(static_cast<const std::uint8_t*>(elements)),
        codes_(static_cast<std::uint8_t*>(call.output)),
        call_(call),
        nan_bits_count_(!is_standard(call.cell.profile) &&
                        rules_of(call.cell).nan != NanRule::any) {}

  void read() {
    const bool fills_its_bytes = static_cast<std::size_t>(info(format_).bits) == 8 * size_;
    if (format_ == to_ && (fills_its_bytes || !is_signed_integer(to_)))
      return (void)std::copy_n(elements_, call_.count * size_, codes_);
    for (std::size_t first = 0; first < call_.count; first += kBlock) {
      const std::size_t count = std::min(kBlock, call_.count - first);
      if (read_repeated(first, count)) continue;
      if (fills_its_bytes && to_ != Format::boolean) {
        read_by_kernel(first, count);
      } else {
        for (std::size_t i = first; i < first + count; ++i) read_exactly(i);
      }
    }
  }

 private:
  static constexpr std::size_t kBlock = 1024;

  std::uint64_t value_at(std::size_t index) const {
    return without_sign_extension(format_, size_, load_element(elements_, size_, index));
  }

  std::optional<std::uint64_t> code_at(std::size_t index) {
    const std::uint64_t value = value_at(index);
    if (value != last_value_) last_code_ = result_code(format_, value, to_, nan_bits_count_);
    last_value_ = value;
    return last_code_;
  }

  void read_exactly(std::size_t index) {
    if (const auto code = code_at(index)) return store_element(codes_, code_size_, index, *code);
    const UncodedAnswer answer{index, format_, value_at(index)};
    if (call_.uncoded == nullptr) throw failure_of(answer, to_);
    call_.uncoded->push_back(answer);
  }

  bool read_repeated(std::size_t first, std::size_t count) {
    const std::uint8_t* const block = elements_ + first * size_;
    if (!repeats(block, count * size_, {block, size_}) || !code_at(first)) return false;
    read_exactly(first);
    cycle(codes_ + first * code_size_, code_size_, count * code_size_);
    return true;
  }

  // Only a conversion that raises nothing is taken from the kernel, so it never rounds for us.
  void read_by_kernel(std::size_t first, std::size_t count) {
    constexpr Flags kNone = 0;
    std::array<std::uint64_t, kBlock> codes;
    std::array<Flags, kBlock> flags;
    convert_with_flags({format_, to_}, elements_ + first * size_, codes.data(), flags.data(),
                       count);
    const auto is_plain = [&](std::size_t i) {
      return flags[i] == kNone &&
             !(nan_bits_count_ && reference::is_nan_code(to_, load_element(&codes, code_size_, i)));
    };
    if (is_plain(0) && code_at(first) != load_element(&codes, code_size_, 0)) {
      throw std::logic_error(
          fmt::format("castcheck's kernel departs from its exact model from {} to {}; this is a "
                      "bug in castcheck",
                      name(format_), name(to_)));
    }
    if (!nan_bits_count_ && repeats(flags.data(), count, {&kNone, 1}))
      return (void)std::memcpy(codes_ + first * code_size_, &codes, count * code_size_);
    for (std::size_t i = 0; i < count; ++i) {
      is_plain(i)
          ? store_element(codes_, code_size_, first + i, load_element(&codes, code_size_, i))
          : read_exactly(first + i);
    }
  }

  Format format_;
  Format to_;
  std::size_t size_;
  std::size_t code_size_;
  const std::uint8_t* elements_;
  std::uint8_t* codes_;
  const Call& call_;
  bool nan_bits_count_;
  std::optional<std::uint64_t> last_value_;
  std::optional<std::uint64_t> last_code_;
};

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
  const std::size_t size = element_size(from);
  const auto* const inputs = static_cast<const std::uint8_t*>(call.input);
  if (format == from)
    return (void)std::copy_n(inputs, call.count * size, static_cast<std::uint8_t*>(elements));
  // A NaN's payload is what careless rounding code trips over, and what some profiles pass on.
  const bool keeps_nans = !is_standard(call.cell);
  const auto widen = [&](std::uint64_t code) {
    if (from == Format::bf16) return code << 16;
    if (keeps_nans && is_ieee_nan(from, format, code)) return same_nan(from, format, code);
    return reference::convert({from, format}, code).bits;
  };
  // A byte has few codes, and a sweep repeats each value with every padding.
  std::array<std::optional<std::pair<std::uint64_t, std::uint64_t>>, 256> recent;
  const int padding = info(from).padding_bits;
  store_elements(elements, element_size(format), call.count, [&](std::size_t i) {
    const std::uint64_t code = load_element(inputs, size, i) >> padding;
    auto& entry = recent[code % recent.size()];
    if (!entry || entry->first != code) entry = {code, widen(code << padding)};
    return entry->second;
  });
}

void read_results(Format format, const void* elements, const Call& call) {
  ElementReader(format, elements, call).read();
}

}  // namespace castcheck::protocol
