// Block formats as users write them.
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "model/blocks.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 4> kFamilyNames = {"mx", "nvfp4", "scaled", "hif4"};
constexpr std::array<std::string_view, 4> kScaleRuleNames = {"floor", "even", "rceil", "ceil"};
constexpr std::array<std::string_view, 2> kRecipeNames = {"reference", "ascend"};
constexpr std::array<std::string_view, 2> kNoOrYes = {"no", "yes"};
constexpr std::array<std::string_view, 4> kOptionsByFamily = {
    "rule size round least limit", "t g least", "size scale zero zero-first least", "recipe"};
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kBlockAliases = {
    {{"mxfp8", "mx:e4m3fn"}, {"mxfp4", "mx:e2m1"}, {"mxint8", "mx:mxint8"}, {"hifloat4", "hif4"}}};

std::vector<std::string> fields_of(const std::string& text) {
  std::vector<std::string> fields(1);
  for (const char c : text) {
    if (c == ':') {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

// A decimal, a hex float or 2^N, rounded to f32.
float parse_option_value(std::string_view key, std::string_view text) {
  float value = -1;
  if (text.starts_with("2^")) {
    const auto exponent = whole_number<int>(text.substr(2));
    if (exponent && *exponent >= -149 && *exponent <= 127) value = std::ldexp(1.0F, *exponent);
  } else {
    const bool hex = text.starts_with("0x") && text.find('p') != std::string_view::npos;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + (hex ? 2 : 0), end, value,
                                        hex ? std::chars_format::hex : std::chars_format::general);
    if (parsed.ec != std::errc() || parsed.ptr != end) value = -1;
  }
  if (!std::isfinite(value) || std::signbit(value)) {
    throw std::invalid_argument(
        std::string(key) + " is " + in_quotes(text) +
        ", but must be a number within f32's range that is not negative, "
        "and not so small that it rounds to zero, such as 0.25, 0x1.8p-3 or 2^-9");
  }
  return value;
}

void parse_block_size(BlockFormat& format, std::string_view text) {
  const bool scaled = format.family == BlockFamily::scaled;
  if (scaled && (text == "row" || text == "tensor")) {
    format.columns = 0;
    format.rows = text == "row" ? 1 : 0;
    return;
  }
  const std::size_t cross = scaled ? text.find('x') : std::string_view::npos;
  const bool tile = cross != std::string_view::npos;
  format.rows = tile ? whole_number<std::uint32_t>(text.substr(0, cross)).value_or(0) : 1;
  format.columns = whole_number<std::uint32_t>(text.substr(tile ? cross + 1 : 0)).value_or(0);
  if (format.rows == 0 || format.columns == 0) {
    throw std::invalid_argument("size is " + in_quotes(text) + ", but must be a number from 1" +
                                (scaled ? ", a tile such as 128x128, row or tensor" : ""));
  }
}

void set_block_option(BlockFormat& format, const std::string& key, std::string_view text) {
  if (key == "rule") {
    format.rule = text == "ocp"
                      ? ScaleRule::floor
                      : static_cast<ScaleRule>(parse_choice("scale rule", text, kScaleRuleNames));
  } else if (key == "size") {
    parse_block_size(format, text);
  } else if (key == "round") {
    format.round = parse_round(text);
  } else if (key == "least") {
    format.least = parse_option_value(key, text);
  } else if (key == "limit") {
    format.limit = parse_option_value(key, text);
    if (format.limit == 0) throw std::invalid_argument("limit must be positive");
  } else if (key == "zero") {
    const auto zero_point = whole_number<std::int32_t>(text);
    if (!zero_point) throw std::invalid_argument("zero is " + in_quotes(text) + ", not an integer");
    format.zero_point = *zero_point;
  } else if (key == "zero-first") {
    format.zero_first = parse_choice("zero-first", text, kNoOrYes) == 1;
  } else if (key == "recipe") {
    format.recipe = static_cast<Hif4Recipe>(parse_choice("recipe", text, kRecipeNames));
  } else if (key == "t" && text == "amax") {
    format.source = ScaleSource::derived;
    format.scale = 0;
  } else {
    format.source = key == "g" ? ScaleSource::inverse : ScaleSource::given;
    format.scale = parse_option_value(key, text);
  }
}

BlockFormat defaults_of(BlockFamily family) {
  switch (family) {
    case BlockFamily::mx: return {};
    case BlockFamily::nvfp4:
      return {.family = family,
              .element = Format::e2m1,
              .columns = 16,
              .source = ScaleSource::given,
              .scale = 1};
    case BlockFamily::scaled: return {.family = family, .columns = 0, .rows = 0};
    default: return {.family = family, .element = Format::hif4, .columns = 64};
  }
}

BlockFormat parse_block_fields(const std::vector<std::string>& fields) {
  const std::size_t family = parse_choice("family", fields[0], kFamilyNames);
  BlockFormat format = defaults_of(static_cast<BlockFamily>(family));
  const std::vector<std::string_view> keys = words_of(kOptionsByFamily[family]);
  const auto key_of = [](const std::string& field) { return field.substr(0, field.find('=')); };
  const auto is_option = [&](const std::string& field) {
    return std::find(keys.begin(), keys.end(), key_of(field)) != keys.end();
  };

  std::size_t next = 1;
  if (format.family == BlockFamily::mx || format.family == BlockFamily::scaled) {
    if (fields.size() == 1 || fields[1].find('=') != std::string::npos)
      throw std::invalid_argument("it needs an element format, as in " + fields[0] + ":e4m3fn");
    std::string element = fields[next++];
    // A descriptor has options of its own.
    const bool described = format.family == BlockFamily::scaled &&
                           (element.starts_with('e') || element.starts_with("ue"));
    while (described && next < fields.size() &&
           std::set<std::string>{"nan", "inf", "bias", "low", "pad"}.contains(key_of(fields[next])))
      element += ':' + fields[next++];
    const bool mxint8 = format.family == BlockFamily::mx && element == "mxint8";
    format.element = mxint8 ? Format::i8 : parse_format(element);
  }

  std::set<std::string> seen;
  for (; next < fields.size(); ++next) {
    const std::string key = key_of(fields[next]);
    if (!is_option(fields[next])) throw unknown_choice("option", key, keys);
    if (key == fields[next]) throw std::invalid_argument(key + " needs a value");
    if (!seen.insert(key == "g" ? "t" : key).second)
      throw std::invalid_argument((key == "g" || key == "t" ? "t or g" : key) + " is given twice");
    set_block_option(format, key, std::string_view(fields[next]).substr(key.size() + 1));
  }
  require_valid(format);
  return format;
}

std::string size_text(const BlockFormat& format) {
  if (format.columns == 0) return "row";
  return (format.rows == 1 ? "" : std::to_string(format.rows) + 'x') +
         std::to_string(format.columns);
}

}  // namespace

std::string_view name(ScaleRule rule) { return kScaleRuleNames.at(static_cast<std::size_t>(rule)); }
std::string_view name(Hif4Recipe recipe) {
  return kRecipeNames.at(static_cast<std::size_t>(recipe));
}

std::string_view element_name(const BlockFormat& format) {
  return is_mxint8(format) ? "mxint8" : name(format.element);
}

std::string option_text(float value) {
  int exponent = 0;
  if (std::frexp(value, &exponent) == 0.5F && std::abs(exponent - 1) > 4)
    return "2^" + std::to_string(exponent - 1);
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

BlockFormat parse_block_format(std::string_view text) {
  std::string spelled = lowercase(text);
  const std::string head = spelled.substr(0, spelled.find(':'));
  for (const auto& [alias, meaning] : kBlockAliases) {
    if (head == alias) spelled.replace(0, head.size(), meaning);
  }
  try {
    return parse_block_fields(fields_of(spelled));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("block format " + in_quotes(text) + ": " + error.what());
  }
}

std::string name(const BlockFormat& format) {
  const BlockFormat usual = defaults_of(format.family);
  std::string text(kFamilyNames.at(static_cast<std::size_t>(format.family)));
  const auto add = [&](bool differs, std::string_view key, std::string_view value) {
    if (differs) ((text += ':') += key) += value;
  };
  const bool nvfp4 = format.family == BlockFamily::nvfp4;
  add(!nvfp4 && format.family != BlockFamily::hif4, "", element_name(format));
  add(format.rule != usual.rule, "rule=", name(format.rule));
  add(format.columns != usual.columns || format.rows != usual.rows, "size=", size_text(format));
  add(format.round != usual.round, "round=", name(format.round));
  const char* const scale_key = format.source == ScaleSource::inverse ? "g=" : "t=";
  add(format.source != usual.source || format.scale != usual.scale, nvfp4 ? scale_key : "scale=",
      format.source == ScaleSource::derived ? "amax" : option_text(format.scale));
  add(format.zero_point != 0, "zero=", std::to_string(format.zero_point));
  add(format.zero_first, "zero-first=", "yes");
  add(format.least != 0, "least=", option_text(format.least));
  add(format.limit != 0, "limit=", option_text(format.limit));
  add(format.recipe != usual.recipe, "recipe=", name(format.recipe));
  return text;
}

}  // namespace castcheck
