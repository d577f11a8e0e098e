// CTRL as one 64-bit word, and what each product lets an instruction do with it.
#pragma once

#include <cstdint>
#include <optional>

#include "model/device.h"

namespace castcheck::impl {

std::uint64_t first_ctrl(const DeviceSetup& setup);

// The vendor's register-level API: reset_ctrl_spr and astype.
void require_register_api(Product product, const char* operation);
void require_flag_call(Product product, SaturationFlag flag, const char* operation);
void require_status_operators(Product product, const char* operation);

bool saturation_flag(std::uint64_t ctrl, SaturationFlag flag);
std::uint64_t read_field(std::uint64_t ctrl, const GetCtrl& get);

// Each returns the new word.
std::uint64_t after(std::uint64_t ctrl, const SetSaturationFlag& set);
std::uint64_t after(std::uint64_t ctrl, const SetCtrl& set, Product product);
std::uint64_t after(std::uint64_t ctrl, const ResetCtrl& reset, Product product);

// `argument` is the instruction's own `saturate`, if it has one. Not for e8m0, whose paths only
// move bits.
Conversion conversion_under(std::uint64_t ctrl, Format from, Format to, DeviceRound round,
                            std::optional<bool> argument);

bool arithmetic_saturates(std::uint64_t ctrl, Format format, Product product);

}  // namespace castcheck::impl
