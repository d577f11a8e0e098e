#include "model/device_names.h"

#include <algorithm>

#include "model/names.h"
#include "model/standard.h"

namespace castcheck {
namespace {

template <std::size_t N>
using Names = std::array<std::string_view, N>;

constexpr Names<kProductCount> kProductNames = {
    "ascend950", "atlas-a2", "atlas-a3", "atlas-200i-500-a2", "atlas-inference", "atlas-training"};
constexpr Names<4> kFlagNames = {"FLOAT", "FLOAT8", "INT", "CAST"};
constexpr Names<2> kMergeModeNames = {"ZEROING", "MERGING"};
constexpr Names<3> kCastKindNames = {"cast_signed", "cast_unsigned", "bitcast"};
constexpr Names<4> kUnsignedModeNames = {"si2si", "si2ui", "ui2si", "ui2ui"};
constexpr Names<3> kOperatorNames = {"add", "sub", "mul"};
constexpr Names<kTilingHelperCount> kTilingNames = {
    "floor_div", "ceil_div", "floor_align", "ceil_align", "kernel_ceil_div", "kernel_ceil_align"};
// The vendor's data types that are no numbers of ours.
constexpr Names<13> kOtherTypeNames = {"string",    "qint8",     "qint16",     "qint32", "quint8",
                                       "quint16",   "resource",  "string_ref", "dual",   "variant",
                                       "undefined", "complex32", "other"};

template <class Enum, std::size_t N>
std::string_view name_in(const Names<N>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace

std::string_view name(Product product) { return name_in(kProductNames, product); }
std::string_view name(SaturationFlag flag) { return name_in(kFlagNames, flag); }
std::string_view name(MergeMode mode) { return name_in(kMergeModeNames, mode); }
std::string_view name(CastKind kind) { return name_in(kCastKindNames, kind); }
std::string_view name(UnsignedMode mode) { return name_in(kUnsignedModeNames, mode); }
std::string_view name(Operator op) { return name_in(kOperatorNames, op); }
std::string_view name(TilingHelper helper) { return name_in(kTilingNames, helper); }

std::string_view name(DeviceRound round) {
  return round == DeviceRound::truncwithoverflow ? "truncwithoverflow" : name(rounding_of(round));
}

std::string_view name(const DataType& type) {
  if (type.kind == DataType::Kind::other) return "other";
  if (type.kind == DataType::Kind::real) return name(type.format);
  return type.format == Format::f64 ? "complex128" : "complex64";
}

Round rounding_of(DeviceRound round) {
  if (round == DeviceRound::hybrid) return Round::hybrid;
  return round == DeviceRound::truncwithoverflow ? Round::trunc : static_cast<Round>(round);
}

Format parse_device_format(std::string_view text) {
  const Format format = parse_format(text);
  if (!is_standard(format)) {
    throw std::invalid_argument("the device has no format " + std::string(name(format)) +
                                "; its model knows only the 26 standard ones");
  }
  return format;
}

Product parse_product(std::string_view text) {
  const std::string lower = lowercase(text);
  if (lower == "ascend950pr" || lower == "ascend950dt") return Product::ascend950;
  return static_cast<Product>(parse_choice("product", text, kProductNames));
}

SaturationFlag parse_saturation_flag(std::string_view text) {
  return static_cast<SaturationFlag>(parse_choice("saturation flag", text, kFlagNames));
}

DeviceRound parse_device_round(std::string_view text) {
  if (text.size() == 1 && text[0] >= '0' && text[0] <= '6') {
    return static_cast<DeviceRound>(text[0] - '0');
  }
  if (is_trunc_with_overflow(text)) return DeviceRound::truncwithoverflow;
  const Round round = parse_round(text);
  if (!is_standard(round))
    throw std::invalid_argument("the device has no round mode " + std::string(name(round)));
  return round == Round::hybrid ? DeviceRound::hybrid : static_cast<DeviceRound>(round);
}

MergeMode parse_merge_mode(std::string_view text) {
  return static_cast<MergeMode>(parse_choice("merge mode", text, kMergeModeNames));
}

CastKind parse_cast_kind(std::string_view text) {
  return static_cast<CastKind>(parse_choice("cast", text, kCastKindNames));
}

UnsignedMode parse_unsigned_mode(std::string_view text) {
  return static_cast<UnsignedMode>(parse_choice("unsigned mode", text, kUnsignedModeNames));
}

DataType parse_data_type(std::string_view text) {
  std::string bare = lowercase(text);
  if (bare.starts_with("dt_")) bare.erase(0, 3);
  if (bare == "complex64") return {DataType::Kind::complex, Format::f32};
  if (bare == "complex128") return {DataType::Kind::complex, Format::f64};
  if (std::find(kOtherTypeNames.begin(), kOtherTypeNames.end(), bare) != kOtherTypeNames.end()) {
    return {DataType::Kind::other};
  }
  return {DataType::Kind::real, parse_device_format(text)};
}

const std::vector<DataType>& numeric_data_types() {
  static const std::vector<DataType> types = [] {
    std::vector<DataType> all;
    for (const FormatInfo& format : kStandardFormats)
      all.push_back({DataType::Kind::real, format.format});
    all.push_back({DataType::Kind::complex, Format::f32});
    all.push_back({DataType::Kind::complex, Format::f64});
    return all;
  }();
  return types;
}

}  // namespace castcheck
