// The CTRL register as named fields, and the saturation that it gives a conversion.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/device.h"

namespace castcheck::reference {

// As at reset. Each field holds its bit's value, whatever the polarity.
struct Ctrl {
  bool float_unsaturated = false;  // bit 48
  bool float8_keeps_nan = false;   // bit 50
  bool int_saturated = false;      // bit 53
  bool cast_unsaturated = false;   // bit 59
  bool global_mode = true;         // bit 60
  std::uint64_t only_stored = 0x8;

  bool bit(int index) const;
  void set_bit(int index, bool value);
  bool saturates(SaturationFlag flag) const;
  void set_saturates(SaturationFlag flag, bool on);
};

Ctrl ctrl_at(Start start, Product product);
Ctrl ctrl_from_word(std::uint64_t word);
std::uint64_t word_of(const Ctrl& ctrl);

// "global mode; FLOAT on, FLOAT8 on, INT off, CAST on"
std::string describe(const Ctrl& ctrl);

struct SaturationChoice {
  Conversion conversion;  // the cell that the device computes
  std::string reason;     // the rule or the bit that decided
  bool argument_ignored = false;
};

// `argument` is the instruction's own `saturate`, if it has one.
SaturationChoice choose_saturation(const Ctrl& ctrl, Format from, Format to, DeviceRound round,
                                   std::optional<bool> argument);

// Whether PyPTO gives astype `saturate=on` when the kernel's author gives none.
bool pypto_saturates_unasked(Format from, Format to);
inline constexpr const char* kPyptoDefaultNote =
    "with no saturate argument, PyPTO itself passes on for this pair, which gives another result";

}  // namespace castcheck::reference
