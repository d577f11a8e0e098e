// The vendor's names for the device's things. Each parser takes any letter case, and throws
// std::invalid_argument with the valid choices.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/device.h"

namespace castcheck {

std::string_view name(Product product);
std::string_view name(Start start);
std::string_view name(SaturationFlag flag);
std::string_view name(DeviceRound round);
std::string_view name(MergeMode mode);
std::string_view name(CastKind kind);
std::string_view name(UnsignedMode mode);
std::string_view name(Operator op);
std::string_view name(TilingHelper helper);
std::string_view name(const DataType& type);

// Every operation's name in a script: the device's, and then the scalar helpers'.
std::span<const std::string_view> operation_names();
std::string_view operation_name(const Operation& operation);

Format parse_device_format(std::string_view text);  // only a standard one
Product parse_product(std::string_view text);
Start parse_start(std::string_view text);
SaturationFlag parse_saturation_flag(std::string_view text);
DeviceRound parse_device_round(std::string_view text);  // a name, an alias or the IR's number
MergeMode parse_merge_mode(std::string_view text);
CastKind parse_cast_kind(std::string_view text);
UnsignedMode parse_unsigned_mode(std::string_view text);
DataType parse_data_type(std::string_view text);

// For a mode that is given as a number, which the vendor's tools read in two ways; else empty.
std::string mode_number_note(std::string_view text);

// `truncwithoverflow` rounds as `trunc`.
Round rounding_of(DeviceRound round);

// The standard formats, complex64 and complex128.
const std::vector<DataType>& numeric_data_types();

}  // namespace castcheck
