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
constexpr Names<kStarts.size()> kStartNames = {"reset", "kernel", "compiled"};
constexpr Names<4> kFlagNames = {"FLOAT", "FLOAT8", "INT", "CAST"};
constexpr Names<2> kMergeModeNames = {"ZEROING", "MERGING"};
constexpr Names<3> kCastKindNames = {"cast_signed", "cast_unsigned", "bitcast"};
constexpr Names<4> kUnsignedModeNames = {"si2si", "si2ui", "ui2si", "ui2ui"};
// In the order of Operation's kinds, with a name for each operator and each tiling helper.
// clang-format off
constexpr Names<22> kOperationNames = {
    "set_saturation_flag", "get_saturation_flag", "set_ctrl_spr", "get_ctrl_spr", "reset_ctrl_spr",
    "astype", "vcast", "add", "sub", "mul",
    "alloc_float_status", "clear_float_status", "get_float_status", "peek_status", "overflows",
    "floor_div", "ceil_div", "floor_align", "ceil_align", "kernel_ceil_div", "kernel_ceil_align",
    "is_float_equal"};
// clang-format on
constexpr std::size_t kFirstOperator = 7;
constexpr std::size_t kFirstTilingHelper = 15;
// From 1.
constexpr Names<7> kAscendCModeNames = {"rint", "floor", "ceil", "round", "trunc", "odd", "hybrid"};
// The vendor's data types that are no numbers of ours.
constexpr Names<13> kOtherTypeNames = {"string",    "qint8",     "qint16",     "qint32", "quint8",
                                       "quint16",   "resource",  "string_ref", "dual",   "variant",
                                       "undefined", "complex32", "other"};

template <class Enum, std::size_t N>
std::string_view name_in(const Names<N>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

bool is_mode_number(std::string_view text) {
  return text.size() == 1 && text[0] >= '0' && text[0] <= '6';
}

}  // namespace

std::string_view name(Product product) { return name_in(kProductNames, product); }
std::string_view name(Start start) { return name_in(kStartNames, start); }
std::string_view name(SaturationFlag flag) { return name_in(kFlagNames, flag); }
std::string_view name(MergeMode mode) { return name_in(kMergeModeNames, mode); }
std::string_view name(CastKind kind) { return name_in(kCastKindNames, kind); }
std::string_view name(UnsignedMode mode) { return name_in(kUnsignedModeNames, mode); }

std::string_view name(Operator op) {
  return kOperationNames.at(kFirstOperator + static_cast<std::size_t>(op));
}

std::string_view name(TilingHelper helper) {
  return kOperationNames.at(kFirstTilingHelper + static_cast<std::size_t>(helper));
}

std::span<const std::string_view> operation_names() { return kOperationNames; }

std::string_view operation_name(const Operation& operation) {
  if (const auto* sum = std::get_if<Arithmetic>(&operation)) return name(sum->op);
  if (const auto* tiling = std::get_if<Tiling>(&operation)) return name(tiling->helper);
  if (std::holds_alternative<IsFloatEqual>(operation)) return kOperationNames.back();
  const std::size_t kind = operation.index();
  return kOperationNames[kind < kFirstOperator ? kind : kind + 2];  // past `sub` and `mul`
}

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

Start parse_start(std::string_view text) {
  return static_cast<Start>(parse_choice("start", text, kStartNames));
}

SaturationFlag parse_saturation_flag(std::string_view text) {
  return static_cast<SaturationFlag>(parse_choice("saturation flag", text, kFlagNames));
}

std::string mode_number_note(std::string_view text) {
  if (!is_mode_number(text)) return "";
  const std::string digit(text);
  const std::size_t number = text[0] - '0';
  return "mode " + digit + " is read as the IR numbers it, " +
         std::string(name(static_cast<DeviceRound>(number))) +
         (number == 0
              ? "; Ascend C numbers its modes from 1"
              : "; in Ascend C, " + digit + " is " + std::string(kAscendCModeNames[number - 1]));
}

DeviceRound parse_device_round(std::string_view text) {
  if (is_mode_number(text)) return static_cast<DeviceRound>(text[0] - '0');
  if (text == "7") {
    throw std::invalid_argument(
        "a mode's number is read as the IR's, which has 0 to 6; for Ascend C's 7, write hybrid");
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
