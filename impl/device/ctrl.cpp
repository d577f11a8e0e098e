#include "impl/device/ctrl.h"

#include <array>
#include <bit>

#include "impl/device/refusal.h"
#include "model/format.h"

namespace castcheck::impl {
namespace {

constexpr std::uint64_t ctrl_bit(int index) { return std::uint64_t{1} << index; }

// In the order of SaturationFlag.
constexpr std::array<std::uint64_t, 4> kFlagBits = {ctrl_bit(48), ctrl_bit(50), ctrl_bit(53),
                                                    ctrl_bit(59)};
constexpr std::uint64_t kOnWhenClear = ctrl_bit(48) | ctrl_bit(50) | ctrl_bit(59);
constexpr std::uint64_t kGlobalMode = ctrl_bit(60);
constexpr std::uint64_t kCtrlAtReset = 0x1000000000000008;

// Sets of products.
constexpr unsigned product_bit(Product product) { return 1U << static_cast<unsigned>(product); }
constexpr unsigned kAscend950 = product_bit(Product::ascend950);
constexpr unsigned kA2AndA3 = product_bit(Product::atlas_a2) | product_bit(Product::atlas_a3);

std::uint64_t writable_bits(Product product) {
  if (product_bit(product) & kAscend950) return 0x18252000000007C0;  // 6-10 45 48 50 53 59 60
  return product_bit(product) & kA2AndA3 ? ctrl_bit(48) | ctrl_bit(59) : 0;
}

void require_product(Product product, unsigned allowed, const char* operation) {
  if (product_bit(product) & allowed) return;
  std::string others;
  for (std::size_t i = 0; i < kProductCount; ++i) {
    if (allowed >> i & 1) others.append(" ").append(name(static_cast<Product>(i)));
  }
  refuse(product, " has no ", operation, "; it exists on", others);
}

std::uint64_t flag_bit(SaturationFlag flag) {
  require_known("saturation flag", flag, SaturationFlag::cast);
  return kFlagBits[static_cast<std::size_t>(flag)];
}

std::uint64_t range_bits(int first, int last) {
  if (first < 0 || first > last || last > 63) {
    refuse("bits ", first, " to ", last, " are no range of CTRL; use 0 <= first <= last <= 63");
  }
  return (~std::uint64_t{0} >> (63 - last)) & (~std::uint64_t{0} << first);
}

// "6-10, 45"
std::string list_bits(std::uint64_t bits) {
  std::string text;
  while (bits != 0) {
    const int first = std::countr_zero(bits);
    const int last = first + std::countr_one(bits >> first) - 1;
    text.append(text.empty() ? "" : ", ").append(std::to_string(first));
    if (last > first) text.append("-").append(std::to_string(last));
    bits &= ~range_bits(first, last);
  }
  return text;
}

void require_within(std::uint64_t range, std::uint64_t allowed, const char* verb, Product product) {
  if ((range & ~allowed) == 0) return;
  refuse("CTRL bit ", std::countr_zero(range & ~allowed), " cannot be ", verb, " on ", product,
         allowed == 0 ? "; CTRL can only be read there" : "; these can: " + list_bits(allowed));
}

bool conversion_saturates(std::uint64_t ctrl, Format from, Format to, DeviceRound round,
                          std::optional<bool> argument) {
  if (is_float(to) && (!is_float(from) || info(to).bits >= 32)) return !is_float(from);
  if (is_signed_integer(from) && info(to).encoding == Encoding::unsigned_integer &&
      info(to).bits > info(from).bits) {
    return true;
  }
  if (round == DeviceRound::truncwithoverflow) return false;
  const bool among_halves = is_float(to) && info(from).bits == 16 && info(to).bits == 16 &&
                            info(to).exponent_bits >= info(from).exponent_bits;
  if (!(ctrl & kGlobalMode) && !among_halves) return argument.value_or(false);
  return saturation_flag(ctrl, is_float(to) ? SaturationFlag::floating : SaturationFlag::cast);
}

}  // namespace

std::uint64_t first_ctrl(const DeviceSetup& setup) {
  require_known("start", setup.start, Start::compiled);
  const unsigned product = product_bit(setup.product);
  if (setup.start == Start::compiled &&
      (product & (kAscend950 | product_bit(Product::atlas_200i_500_a2))))
    return 0x0001000000000008;
  const bool float_is_off = setup.start != Start::reset && (product & (kAscend950 | kA2AndA3));
  return float_is_off ? 0x1001000000000008 : kCtrlAtReset;
}

void require_flag_call(Product product, SaturationFlag flag, const char* operation) {
  require_product(product, kAscend950 | kA2AndA3, operation);
  if (!(flag_bit(flag) & writable_bits(product)))
    refuse(product, " has the flags FLOAT and CAST, and no ", flag);
}

void require_register_api(Product product, const char* operation) {
  require_product(product, kAscend950, operation);
}

void require_status_operators(Product product, const char* operation) {
  require_product(product, ~kA2AndA3, operation);
}

bool saturation_flag(std::uint64_t ctrl, SaturationFlag flag) {
  return (ctrl ^ kOnWhenClear) & flag_bit(flag);
}

std::uint64_t read_field(std::uint64_t ctrl, const GetCtrl& get) {
  const std::uint64_t range = range_bits(get.first, get.last);
  return (ctrl & range) >> get.first;
}

std::uint64_t after(std::uint64_t ctrl, const SetSaturationFlag& set) {
  return saturation_flag(ctrl, set.flag) == set.enable ? ctrl : ctrl ^ flag_bit(set.flag);
}

std::uint64_t after(std::uint64_t ctrl, const SetCtrl& set, Product product) {
  const std::uint64_t range = range_bits(set.first, set.last);
  require_within(range, writable_bits(product), "written", product);
  if (set.value > range >> set.first) {
    refuse("the value ", set.value, " is wider than bits ", set.first, " to ", set.last,
           "; the largest is ", range >> set.first);
  }
  return (ctrl & ~range) | set.value << set.first;
}

std::uint64_t after(std::uint64_t ctrl, const ResetCtrl& reset, Product product) {
  const std::uint64_t range = range_bits(reset.first, reset.last);
  require_within(range, writable_bits(product), "reset", product);
  return (ctrl & ~range) | (kCtrlAtReset & range);
}

Conversion conversion_under(std::uint64_t ctrl, Format from, Format to, DeviceRound round,
                            std::optional<bool> argument) {
  const bool saturate = conversion_saturates(ctrl, from, to, round, argument);
  // Saturating into these two, the profiles differ in nothing but what NaN becomes.
  const bool keeps_nan = saturate && (to == Format::e5m2 || to == Format::e4m3fn) &&
                         !saturation_flag(ctrl, SaturationFlag::float8);
  return {from, to, rounding_of(round), saturate, keeps_nan ? Profile::ieee : Profile::ascend};
}

bool arithmetic_saturates(std::uint64_t ctrl, Format format, Product product) {
  if (!is_float(format)) return saturation_flag(ctrl, SaturationFlag::integer);
  const bool governed =
      format == Format::f16 || (format == Format::bf16 && (product_bit(product) & kA2AndA3));
  return governed && (ctrl & kGlobalMode) && saturation_flag(ctrl, SaturationFlag::floating);
}

}  // namespace castcheck::impl
