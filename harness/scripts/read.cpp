#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "harness/scripts/script.h"
#include "harness/scripts/values.h"
#include "harness/scripts/words.h"
#include "harness/text/lines.h"
#include "model/device_names.h"
#include "model/names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

constexpr std::size_t kAddrElements = 8;

std::bitset<kRegisterBytes> parse_mask(std::string_view text) {
  std::bitset<kRegisterBytes> mask;
  const std::string lower = lowercase(text);
  if (lower == "all") return ~mask;
  if (!lower.starts_with("0x") || lower.size() < 3 || lower.size() > 2 + kRegisterBytes / 4 ||
      lower.find_first_not_of("0123456789abcdef", 2) != std::string::npos) {
    throw std::invalid_argument("a mask is all, or 0x and up to 64 hex digits, not " +
                                in_quotes(text));
  }
  for (const char digit : lower.substr(2))
    mask = mask << 4 | decltype(mask)(*parse_hex({&digit, 1}));
  return mask;
}

int parse_layout(std::string_view text) {
  constexpr std::array<std::string_view, 4> kLayouts = {"ZERO", "ONE", "TWO", "THREE"};
  if (text.find_first_of("-0123456789") == 0) return parse_signed("layout", text);
  return static_cast<int>(parse_choice("layout", text, kLayouts));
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
  DataType type = parse_data_type(text.substr(0, colon));
  if (colon != std::string_view::npos) type.format = parse_device_format(text.substr(colon + 1));
  return type;
}

// Reads what follows an operation's name.
class OperationReader {
 public:
  OperationReader(ScriptWords& words, ValueReader& values) : words_(words), values_(values) {}

  Operation read(std::string_view word) {
    const std::string wanted = lowercase(word);
    std::vector<std::string_view> names;
    const auto is = [&](std::string_view known) { return names.emplace_back(known) == wanted; };

    if (is("set_saturation_flag")) {
      return SetSaturationFlag{flag(), parse_truth(words_.next("on or off"))};
    }
    if (is("get_saturation_flag")) return GetSaturationFlag{flag()};
    if (is("set_ctrl_spr")) {
      return SetCtrl{bit("the first bit"), bit("the last bit"),
                     parse_ctrl_value(words_.next("the value"))};
    }
    if (is("get_ctrl_spr")) return get_ctrl();
    if (is("reset_ctrl_spr")) return ResetCtrl{bit("the first bit"), bit("the last bit")};
    if (is("astype")) return astype();
    if (is("vcast")) return vcast();
    for (const Operator op : {Operator::add, Operator::sub, Operator::mul}) {
      if (!is(name(op))) continue;
      const Format type = format("the format");
      return Arithmetic{op, type, list(type, "the left operand"), list(type, "the right operand")};
    }
    if (is("alloc_float_status")) return AllocFloatStatus{};
    if (is("clear_float_status")) return ClearFloatStatus{addr()};
    if (is("get_float_status")) return GetFloatStatus{addr()};
    if (is("peek_status")) return PeekStatus{};
    if (is("overflows")) return overflows();
    for (std::size_t i = 0; i < kTilingHelperCount; ++i) {
      const auto helper = static_cast<TilingHelper>(i);
      if (!is(name(helper))) continue;
      const Format type = format("the format");
      return Tiling{helper, type, element(type, "the dividend"), element(type, "the divisor")};
    }
    // The one name left is this one; any other is refused, with the whole list.
    is("is_float_equal");
    parse_choice("operation", word, names);
    const Format type = format("the format");
    return IsFloatEqual{type, element(type, "the first value"), element(type, "the second value")};
  }

 private:
  SaturationFlag flag() { return parse_saturation_flag(words_.next("the flag")); }
  int bit(std::string_view what) { return parse_signed(what, words_.next(what)); }
  Format format(std::string_view what) { return parse_device_format(words_.next(what)); }
  std::uint64_t element(Format type, std::string_view what) {
    return values_.element(type, words_.next(what));
  }
  std::vector<std::uint64_t> list(Format type, std::string_view what) {
    return values_.list(type, words_.next(what));
  }

  template <class Field, class Parse>
  void read_attribute(std::string_view key, Field& field, Parse parse) {
    if (const auto text = words_.attribute(key)) field = parse(*text);
  }

  void read_sizes(std::string_view key, std::vector<std::size_t>& sizes) {
    if (const auto text = words_.attribute(key)) sizes = values_.sizes(key, *text);
  }

  GetCtrl get_ctrl() {
    const auto first = words_.next_if_any();
    if (!first) return {};
    return {parse_signed("the first bit", *first), bit("the last bit")};
  }

  Astype astype() {
    Astype cast{.from = format("the source format"), .to = format("the target format")};
    cast.source = list(cast.from, "the list of values");
    read_attribute("round", cast.round, parse_device_round);
    read_attribute("saturate", cast.saturate, parse_truth);
    read_attribute("layout", cast.layout, parse_layout);
    read_attribute("mask", cast.mask, parse_mask);
    read_attribute("merge", cast.merge, parse_merge_mode);
    std::size_t count = register_elements(cast.from);
    if (const auto text = words_.attribute("elements")) count = parse_count("elements", *text);
    if (cast.source.size() > count) {
      throw std::invalid_argument(fmt::format("{} values do not fit a register of {} {} elements",
                                              cast.source.size(), count, name(cast.from)));
    }
    values_.append(cast.source, count - cast.source.size(), 0);
    return cast;
  }

  Vcast vcast() {
    const Format from = format("the source format");
    Vcast cast{.to = format("the target format")};
    cast.source = vector_of(from, list(from, "the list of values"));
    read_attribute("round", cast.round, parse_device_round);
    read_attribute("saturate", cast.saturate, parse_truth);
    read_attribute("cast", cast.cast, parse_cast_kind);
    read_attribute("unsigned_mode", cast.unsigned_mode, parse_unsigned_mode);
    read_sizes("shape", cast.source.shape);
    read_sizes("broadcast", cast.broadcast);
    read_sizes("transpose", cast.transpose);
    cast.shape = cast.source.shape;
    if (cast.transpose == std::vector<std::size_t>{1, 0}) {
      std::reverse(cast.shape.begin(), cast.shape.end());
    }
    read_sizes("result_shape", cast.shape);
    return cast;
  }

  Tensor addr() {
    Format type = Format::f32;
    read_attribute("type", type, parse_device_format);
    const auto text = words_.next_if_any();
    std::vector<std::uint64_t> codes = values_.list(type, text.value_or("[]"));
    if (!text) values_.append(codes, kAddrElements, 0);
    Tensor tensor = vector_of(type, std::move(codes));
    read_sizes("shape", tensor.shape);
    return tensor;
  }

  Overflows overflows() {
    Overflows check{.source = parse_script_type(words_.next("the source type")),
                    .target = parse_script_type(words_.next("the target type"))};
    check.real = element(check.source.format, "the value");
    if (const auto text = words_.attribute("imaginary")) {
      check.imaginary = values_.element(check.source.format, *text);
    }
    return check;
  }

  ScriptWords& words_;
  ValueReader& values_;
};

class ScriptReader {
 public:
  void read_line(std::string_view line, std::size_t number) {
    if (line.size() > kMostScriptLineBytes) {
      throw std::invalid_argument(
          fmt::format("a line holds at most {} MiB", kMostScriptLineBytes >> 20));
    }
    const std::size_t comment = std::min(line.find('#'), line.find("//"));
    if (const std::size_t at = line.find("1.#"); at < comment) {
      throw std::invalid_argument(
          "1.#INF and the like are not read; write inf or nan, and a blank before a comment");
    }
    line = line.substr(0, comment);
    if (line.find('\x1B') != std::string_view::npos) {
      throw std::invalid_argument("this line has terminal colour codes; remove them");
    }
    if (line.find('\0') != std::string_view::npos) {
      throw std::invalid_argument("this is binary data, or UTF-16 without its byte order mark");
    }
    const std::size_t arrow = line.find("=>");
    ScriptWords words(line.substr(0, arrow));
    if (words.empty() && arrow == std::string_view::npos) return;

    const std::string_view first = words.next("the operation's name");
    const std::string keyword = lowercase(first);
    if (keyword == "version" || keyword == "product") {
      if (arrow != std::string_view::npos) throw std::invalid_argument(keyword + " has no result");
      keyword == "version" ? read_version(words) : read_product(words);
      words.finish();
      return;
    }
    if (script_.lines.size() == kMostScriptSteps) {
      throw std::invalid_argument(
          fmt::format("a script holds at most {} operations", with_commas(kMostScriptSteps)));
    }
    ScriptLine read{number, {OperationReader(words, values_).read(first)}};
    if (const auto core = words.attribute("core")) {
      read.step.core = parse_count("core", *core, std::numeric_limits<std::uint32_t>::max());
    }
    words.finish();
    read.note = values_.take_note();
    if (arrow != std::string_view::npos) {
      read.observed = read_observed(ScriptWords(line.substr(arrow + 2)), read.step.operation);
    }
    script_.lines.push_back(std::move(read));
  }

  Script take() { return std::move(script_); }

 private:
  void read_version(ScriptWords& words) const {
    const std::uint64_t version = parse_count("the version", words.next("the version"));
    if (version != kScriptVersion) {
      throw std::invalid_argument(
          fmt::format("this script has version {}, and this castcheck reads version {}{}", version,
                      kScriptVersion, version > kScriptVersion ? "; use a newer castcheck" : ""));
    }
  }

  void read_product(ScriptWords& words) {
    if (std::exchange(has_product_, true) || !script_.lines.empty()) {
      throw std::invalid_argument("a script has one product line, before its first operation");
    }
    script_.setup.product = parse_product(words.next("the product's name"));
    if (const auto cores = words.attribute("cores")) {
      script_.setup.cores = parse_count("cores", *cores, kMostScriptCores);
      if (script_.setup.cores == 0) throw std::invalid_argument("a device needs at least 1 core");
    }
  }

  Observed read_observed(ScriptWords words, const Operation& operation) {
    if (words.empty()) throw std::invalid_argument("=> needs a result, ok or refused");
    const auto result = words.next_if_any();
    const std::string keyword = lowercase(result.value_or(""));
    Observed observed{.refused = keyword == "refused"};
    if (result && !observed.refused && keyword != "ok") {
      const bool gives_nothing = is_one_of<SetSaturationFlag, SetCtrl, ResetCtrl>(operation);
      if (gives_nothing) throw std::invalid_argument("a write has no result; say ok or refused");
      observed.result = values_.list(result_format(operation), *result);
    }
    const bool has_addr = is_one_of<ClearFloatStatus, GetFloatStatus>(operation);
    if (const auto addr = has_addr && !observed.refused ? words.attribute("addr") : std::nullopt) {
      observed.addr = values_.list(Format::f32, *addr);
    }
    words.finish();
    values_.take_note();  // logs print few digits, so the nearest value is what they mean
    return observed;
  }

  Script script_;
  bool has_product_ = false;
  ValueReader values_{kMostScriptElements};
};

}  // namespace

Script parse_script(std::string_view text) {
  if (text.size() > kMostScriptBytes) {
    throw std::invalid_argument(
        fmt::format("a script holds at most {} MiB", kMostScriptBytes >> 20));
  }
  const Source source = memory_source("script", std::string(text));
  ScriptReader reader;
  for (LineReader lines(*source); lines.next();) {
    try {
      reader.read_line(lines.line(), lines.number());
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("line {}: {}", lines.number(), error.what()));
    }
  }
  return reader.take();
}

Scenario scenario_of(const Script& script) {
  Scenario scenario{script.setup};
  for (const ScriptLine& line : script.lines) scenario.steps.push_back(line.step);
  return scenario;
}

}  // namespace castcheck
