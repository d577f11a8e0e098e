#include "reference/device/ctrl.h"

#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck::reference {
namespace {

// Null for a bit that is only stored.
bool Ctrl::*field_at(int index) {
  switch (index) {
    case 48: return &Ctrl::float_unsaturated;
    case 50: return &Ctrl::float8_keeps_nan;
    case 53: return &Ctrl::int_saturated;
    case 59: return &Ctrl::cast_unsaturated;
    case 60: return &Ctrl::global_mode;
    default: return nullptr;
  }
}

struct Saturation {
  bool on;
  std::string reason;
  bool from_argument = false;
};

std::string bit_text(const Ctrl& ctrl, int index) {
  return "CTRL[" + std::to_string(index) + "] is " + (ctrl.bit(index) ? "1" : "0");
}

bool is_between_bf16_and_e8m0(Format from, Format to) {
  return (from == Format::bf16 && to == Format::e8m0) ||
         (from == Format::e8m0 && to == Format::bf16);
}

Saturation first_rule_that_applies(const Ctrl& ctrl, Format from, Format to, DeviceRound round,
                                   std::optional<bool> argument) {
  if (is_float(from) && (to == Format::f32 || to == Format::f64)) {
    return {false, "from a float to f32 or f64 it is always off"};
  }
  if (is_between_bf16_and_e8m0(from, to)) {
    return {false, "between bf16 and e8m0 it is always off, and the profile is ieee"};
  }
  if (!is_float(from) && is_float(to)) {
    return {true, "from an integer or bool to a float it is always on"};
  }
  if (is_signed_integer(from) && is_integer(to) && !is_signed_integer(to) &&
      info(to).bits > info(from).bits) {
    return {true, "from a signed integer to a wider unsigned one it is always on"};
  }
  if (round == DeviceRound::truncwithoverflow) return {false, "truncwithoverflow never saturates"};
  if ((from == Format::f16 && (to == Format::f16 || to == Format::bf16)) ||
      (from == Format::bf16 && to == Format::bf16)) {
    return {ctrl.saturates(SaturationFlag::floating),
            "FLOAT decides for this pair, whatever CTRL[60] is: " + bit_text(ctrl, 48)};
  }
  if (!ctrl.global_mode) {
    return {argument.value_or(false),
            bit_text(ctrl, 60) + (argument ? ", so the instruction's argument decides"
                                           : ", and the instruction has no argument"),
            true};
  }
  const SaturationFlag flag = is_float(to) ? SaturationFlag::floating : SaturationFlag::cast;
  return {ctrl.saturates(flag), bit_text(ctrl, 60) + ", so " + std::string(name(flag)) +
                                    " decides: " + bit_text(ctrl, is_float(to) ? 48 : 59)};
}

}  // namespace

bool Ctrl::bit(int index) const {
  const auto field = field_at(index);
  return field != nullptr ? this->*field : ((only_stored >> index) & 1) != 0;
}

void Ctrl::set_bit(int index, bool value) {
  if (const auto field = field_at(index)) {
    this->*field = value;
  } else if (bit(index) != value) {
    only_stored ^= std::uint64_t{1} << index;
  }
}

bool Ctrl::saturates(SaturationFlag flag) const {
  switch (flag) {
    case SaturationFlag::floating: return !float_unsaturated;
    case SaturationFlag::float8: return !float8_keeps_nan;
    case SaturationFlag::integer: return int_saturated;
    case SaturationFlag::cast: break;
  }
  return !cast_unsaturated;
}

void Ctrl::set_saturates(SaturationFlag flag, bool on) {
  switch (flag) {
    case SaturationFlag::floating: float_unsaturated = !on; break;
    case SaturationFlag::float8: float8_keeps_nan = !on; break;
    case SaturationFlag::integer: int_saturated = on; break;
    case SaturationFlag::cast: cast_unsaturated = !on; break;
  }
}

Ctrl ctrl_at(Start start, Product product) {
  const bool is_950 = product == Product::ascend950;
  Ctrl ctrl;
  if (start != Start::reset)
    ctrl.float_unsaturated = is_950 || product == Product::atlas_a2 || product == Product::atlas_a3;
  if (start == Start::compiled && (is_950 || product == Product::atlas_200i_500_a2)) {
    ctrl.float_unsaturated = true;
    ctrl.global_mode = false;
  }
  return ctrl;
}

Ctrl ctrl_from_word(std::uint64_t word) {
  Ctrl ctrl;
  for (int index = 0; index < 64; ++index) ctrl.set_bit(index, ((word >> index) & 1) != 0);
  return ctrl;
}

std::uint64_t word_of(const Ctrl& ctrl) {
  std::uint64_t word = 0;
  for (int index = 63; index >= 0; --index) word = 2 * word + (ctrl.bit(index) ? 1 : 0);
  return word;
}

std::string describe(const Ctrl& ctrl) {
  std::string text = ctrl.global_mode ? "global mode;" : "per-instruction mode;";
  for (const SaturationFlag flag : {SaturationFlag::floating, SaturationFlag::float8,
                                    SaturationFlag::integer, SaturationFlag::cast}) {
    text.append(" ").append(name(flag)).append(" ").append(on_off(ctrl.saturates(flag))) += ',';
  }
  text.pop_back();
  return text;
}

SaturationChoice choose_saturation(const Ctrl& ctrl, Format from, Format to, DeviceRound round,
                                   std::optional<bool> argument) {
  const Saturation saturation = first_rule_that_applies(ctrl, from, to, round, argument);
  SaturationChoice choice{{from, to, rounding_of(round), saturation.on, Profile::ascend},
                          saturation.reason,
                          argument && !saturation.from_argument};
  if (is_between_bf16_and_e8m0(from, to)) choice.conversion.profile = Profile::ieee;
  // With saturation on, the two profiles differ for these targets in NaN alone.
  if (saturation.on && ctrl.float8_keeps_nan && (to == Format::e5m2 || to == Format::e4m3fn)) {
    choice.conversion.profile = Profile::ieee;
    choice.reason += "; CTRL[50] is 1, so NaN stays NaN, as in ieee";
  }
  return choice;
}

bool pypto_saturates_unasked(Format from, Format to) {
  return from == Format::f32 && (to == Format::e5m2 || to == Format::e4m3fn || to == Format::hif8);
}

}  // namespace castcheck::reference
