#include "harness/scripts/operation_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/device_names.h"
#include "model/names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

constexpr std::size_t kAddrElements = 8;

RegisterMask parse_mask(std::string_view text) {
  RegisterMask mask;
  const std::string lower = lowercase(text);
  if (lower == "all") return ~mask;
  if (!lower.starts_with("0x") || lower.size() < 3 || lower.size() > 2 + kRegisterBytes / 4 ||
      lower.find_first_not_of("0123456789abcdef", 2) != std::string::npos) {
    throw std::invalid_argument("a mask is all, or 0x and up to 64 hex digits, not " +
                                in_quotes(text));
  }
  for (const char digit : lower.substr(2)) mask = mask << 4 | RegisterMask(*parse_hex({&digit, 1}));
  return mask;
}

int parse_layout(std::string_view text) {
  constexpr std::array<std::string_view, 4> kLayouts = {"ZERO", "ONE", "TWO", "THREE"};
  if (text.find_first_of("-0123456789") == 0) return parse_signed("layout", text);
  return static_cast<int>(parse_choice("layout", unqualified(text, {"CastLayout"}), kLayouts));
}

// A register is printed as 16 hex digits, which may all be decimal ones.
std::uint64_t parse_ctrl_value(std::string_view text) {
  if (text.size() == 16 && text[0] != '0' && whole_number<std::uint64_t>(text)) {
    throw std::invalid_argument(in_quotes(text) +
                                " may be hex or decimal; write it in hex after 0x");
  }
  return parse_count("the value", text);
}

DataType parse_script_type(std::string_view text) {
  const std::size_t colon = text.find(':');
  DataType type = parse_data_type(unqualified(text.substr(0, colon)));
  if (colon != std::string_view::npos) type.format = parse_device_format(text.substr(colon + 1));
  return type;
}

// As it is unless a transpose permutes it.
std::vector<std::size_t> usual_result_shape(const Vcast& cast) {
  const std::vector<std::size_t>& source = cast.source.shape;
  std::vector<std::size_t> shape;
  for (const std::size_t dimension : cast.transpose) {
    if (dimension < source.size()) shape.push_back(source[dimension]);
  }
  return shape.size() == source.size() ? shape : source;
}

class OperationReader {
 public:
  OperationReader(ScriptWords& words, Operands& operands, std::vector<std::string>& notes)
      : words_(words), operands_(operands), notes_(notes) {}

  Operation read(std::string_view word) {
    const std::string_view wanted =
        operation_names()[parse_choice("operation", unqualified(word), operation_names())];
    if (wanted == "set_saturation_flag")
      return SetSaturationFlag{flag(), truth(argument("enable", "on or off"))};
    if (wanted == "get_saturation_flag") return GetSaturationFlag{flag()};
    if (wanted == "set_ctrl_spr") return SetCtrl{first_bit(), last_bit(), ctrl_value()};
    if (wanted == "get_ctrl_spr") return get_ctrl();
    if (wanted == "reset_ctrl_spr") return ResetCtrl{first_bit(), last_bit()};
    if (wanted == "astype") return astype();
    if (wanted == "vcast") return vcast();
    if (wanted == "alloc_float_status") return AllocFloatStatus{};
    if (wanted == "clear_float_status") return ClearFloatStatus{addr()};
    if (wanted == "get_float_status") return GetFloatStatus{addr()};
    if (wanted == "peek_status") return PeekStatus{};
    if (wanted == "overflows") return overflows();
    const Format type = operand_format("the format");
    for (const Operator op : {Operator::add, Operator::sub, Operator::mul}) {
      if (wanted == name(op))
        return Arithmetic{op, type, list(type, "the left operand"),
                          list(type, "the right operand")};
    }
    for (std::size_t i = 0; i < kTilingHelperCount; ++i) {
      const auto helper = static_cast<TilingHelper>(i);
      if (wanted == name(helper))
        return Tiling{helper, type, element(type, "the dividend"), element(type, "the divisor")};
    }
    return IsFloatEqual{type, element(type, "the first value"), element(type, "the second value")};
  }

 private:
  // By its keyword in PyPTO, or else by its place.
  std::string_view argument(std::string_view keyword, std::string_view what) {
    const auto given = words_.attribute(keyword);
    return given ? *given : words_.next(what);
  }

  // Under at most one of its names. Python's None leaves it out.
  std::optional<std::string_view> attribute(std::initializer_list<std::string_view> keys) {
    std::optional<std::string_view> found;
    for (const std::string_view key : keys) {
      const auto text = words_.attribute(key);
      if (!text || lowercase(*text) == "none") continue;
      if (found)
        throw std::invalid_argument(
            fmt::format("{} is given twice, once as {}", *keys.begin(), key));
      found = text;
    }
    return found;
  }

  SaturationFlag flag() {
    return parse_saturation_flag(unqualified(argument("mode", "the flag"), {"SaturationFlagMode"}));
  }

  bool truth(std::string_view word) {
    const auto named = operands_.named_number(word);
    return named ? *named != 0 : parse_truth(unqualified(word, {"SaturateMode"}));
  }

  int first_bit() { return parse_signed("the first bit", argument("start_bit", "the first bit")); }
  int last_bit() { return parse_signed("the last bit", argument("end_bit", "the last bit")); }

  std::uint64_t ctrl_value() {
    const std::string_view word = argument("value", "the value");
    const auto named = operands_.named_number(word);
    return named ? *named : parse_ctrl_value(word);
  }

  GetCtrl get_ctrl() {
    if (!words_.peek() && !words_.attribute("start_bit")) return {};
    return {first_bit(), last_bit()};
  }

  const NamedValue* name_ahead() const { return operands_.find(words_.peek().value_or("")); }

  // A named operand knows its own.
  Format operand_format(std::string_view what) {
    if (const NamedValue* const named = name_ahead()) return named->tensor.format;
    const std::string_view word = words_.next(what);
    try {
      return parse_script_format(word);
    } catch (const std::invalid_argument& error) {
      if (!is_identifier(word)) throw;
      throw std::invalid_argument(
          fmt::format("{}; or a name that an earlier line defines", error.what()));
    }
  }

  std::uint64_t element(Format type, std::string_view what) {
    return operands_.element(type, words_.next(what));
  }

  std::vector<std::uint64_t> list(Format type, std::string_view what) {
    return operands_.list(type, words_.next(what)).codes;
  }

  void read_sizes(std::string_view key, std::vector<std::size_t>& sizes) {
    if (const auto text = words_.attribute(key)) sizes = operands_.values().sizes(key, *text);
  }

  // FROM TO LIST. `dtype=` can stand for TO, and a name for FROM and LIST.
  std::pair<Tensor, Format> source_and_target() {
    const auto dtype = attribute({"dtype"});
    const bool is_named = name_ahead() != nullptr;
    const Format from = operand_format("the source format");
    const std::string_view named = is_named ? words_.next("") : "";
    const bool has_target = !dtype || is_script_format(words_.peek().value_or(""));
    if (!dtype && is_named && name_ahead() != nullptr)
      throw std::invalid_argument("the target format is missing; give dtype=");
    const Format to = parse_script_format(has_target ? words_.next("the target format") : *dtype);
    if (dtype && parse_script_format(*dtype) != to)
      throw std::invalid_argument(fmt::format("dtype is not the target format, {}", name(to)));
    const std::string_view word = is_named ? named : words_.next("the list of values");
    return {operands_.list(from, to, Column::inputs, word), to};
  }

  template <class Cast>
  void read_rounding(Cast& cast) {
    if (const auto text = attribute({"round", "round_mode"})) {
      cast.round = parse_device_round(unqualified(*text, {"VFRoundMode", "RoundMode"}));
      if (std::string note = mode_number_note(*text); !note.empty())
        notes_.push_back(std::move(note));
    }
    if (const auto text = attribute({"saturate"})) cast.saturate = truth(*text);
  }

  // After the source, as in PyPTO, or as an attribute.
  RegisterMask mask() {
    std::optional<std::string_view> word = attribute({"mask", "preg"});
    if (!word && is_identifier(words_.peek().value_or(""))) word = words_.next("");
    const NamedValue* const named = operands_.find(word.value_or(""));
    if (named != nullptr && named->mask) return *named->mask;
    if (word && is_identifier(*word) && lowercase(*word) != "all") {
      throw std::invalid_argument(fmt::format(
          "{} is no mask; define one first, as in `preg = create_mask()`", in_quotes(*word)));
    }
    return parse_mask(word.value_or("all"));
  }

  Astype astype() {
    auto [source, to] = source_and_target();
    Astype cast{.from = source.format, .to = to, .source = std::move(source.codes), .mask = mask()};
    read_rounding(cast);
    if (const auto text = attribute({"layout"})) cast.layout = parse_layout(*text);
    if (const auto text = attribute({"merge", "mode"}))
      cast.merge = parse_merge_mode(unqualified(*text, {"MergeMode"}));
    std::size_t count = register_elements(cast.from);
    if (const auto text = words_.attribute("elements")) count = parse_count("elements", *text);
    if (cast.source.size() > count) {
      throw std::invalid_argument(fmt::format("{} values do not fit a register of {} {} elements",
                                              cast.source.size(), count, name(cast.from)));
    }
    operands_.values().append(cast.source, count - cast.source.size(), 0);
    return cast;
  }

  Vcast vcast() {
    auto [source, to] = source_and_target();
    Vcast cast{std::move(source), to};
    read_rounding(cast);
    if (const auto text = attribute({"cast"})) cast.cast = parse_cast_kind(*text);
    if (const auto text = attribute({"unsigned_mode"}))
      cast.unsigned_mode = parse_unsigned_mode(*text);
    read_sizes("shape", cast.source.shape);
    read_sizes("broadcast", cast.broadcast);
    read_sizes("transpose", cast.transpose);
    cast.shape = usual_result_shape(cast);
    read_sizes("result_shape", cast.shape);
    return cast;
  }

  Tensor addr() {
    Format type = name_ahead() != nullptr ? name_ahead()->tensor.format : Format::f32;
    if (const auto text = words_.attribute("type")) type = parse_script_format(*text);
    const auto text = words_.next_if_any();
    Tensor tensor = text ? operands_.list(type, *text) : Tensor{type, {kAddrElements}};
    if (!text) operands_.values().append(tensor.codes, kAddrElements, 0);
    read_sizes("shape", tensor.shape);
    return tensor;
  }

  Overflows overflows() {
    Overflows check{.source = parse_script_type(words_.next("the source type")),
                    .target = parse_script_type(words_.next("the target type"))};
    check.real = element(check.source.format, "the value");
    if (const auto text = words_.attribute("imaginary")) {
      check.imaginary = operands_.element(check.source.format, *text);
    }
    return check;
  }

  ScriptWords& words_;
  Operands& operands_;
  std::vector<std::string>& notes_;
};

}  // namespace

Operation read_operation(std::string_view word, ScriptWords& words, Operands& operands,
                         std::vector<std::string>& notes) {
  return OperationReader(words, operands, notes).read(word);
}

}  // namespace castcheck
