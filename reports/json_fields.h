// The JSON form of the small types. Codes are hex strings, since JSON readers round 64-bit numbers.
#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "model/format.h"
#include "model/names.h"
#include "reports/report.h"

namespace castcheck::json_fields {

using Json = nlohmann::ordered_json;

// Text from a target need not be valid UTF-8.
inline std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Refuses what would cost too much: parsed, a value takes about 80 bytes however short its text, an
// object takes time by the square of its fields, and deep nesting overflows the stack.
inline Json parse(std::string_view text) {
  constexpr std::size_t kMostValues = 120'000'000;
  constexpr std::size_t kMostFields = 200;
  constexpr std::size_t kDeepest = 16;
  std::vector<std::size_t> fields = {0};  // of the text, and of each open object or list
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\' ? 1 : 0;
      continue;
    }
    if (c == '[' || c == '{') fields.push_back(0);
    if ((c == ']' || c == '}') && fields.size() > 1) fields.pop_back();
    if (fields.size() > 1 + kDeepest) throw std::runtime_error("the JSON is nested too deeply");
    if (c == ':' && ++fields.back() > kMostFields)
      throw std::runtime_error("an object is over the limit of " + counted(kMostFields, "field"));
    if ((c == ',' || c == ':' || c == '[' || c == '{') && ++values > kMostValues)
      throw std::runtime_error("it is over the limit of " + counted(kMostValues, "JSON value"));
  }
  return Json::parse(text);
}

inline const std::string& text_at(const Json& json, const char* key) {
  return json.at(key).get_ref<const std::string&>();
}

inline std::string text_or_empty(const Json& json, const char* key) {
  return json.contains(key) ? text_at(json, key) : std::string();
}

// Times of this one shape compare as their texts do.
inline std::string time_or_empty(const Json& json, const char* key) {
  std::string time = text_or_empty(json, key);
  std::string shape = time;
  for (char& c : shape) c = c >= '0' && c <= '9' ? '0' : c;
  if (!time.empty() && shape != "0000-00-00T00:00:00Z")
    throw std::runtime_error(in_quotes(time) + " is not a time in UTC");
  return time;
}

inline void put_if_any(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

inline void put_if_any(Json& json, const char* key, std::uint64_t count) {
  if (count > 0) json[key] = count;
}

inline std::uint64_t count_of(const Json& json) {
  if (!json.is_number_unsigned()) throw std::runtime_error("a count is not a whole number");
  return json.get<std::uint64_t>();
}

inline std::uint64_t count_or_zero(const Json& json, const char* key) {
  return json.contains(key) ? count_of(json.at(key)) : 0;
}

// An optional list.
inline const Json& list_at(const Json& json, const char* key) {
  static const Json none = Json::array();
  const Json& list = json.contains(key) ? json.at(key) : none;
  if (!list.is_array()) throw std::runtime_error(in_quotes(key) + " is not a list");
  return list;
}

inline std::uint64_t code_of(const Json& json, std::uint64_t mask = ~std::uint64_t{0}) {
  const auto& text = json.get_ref<const std::string&>();
  const auto code = parse_hex(text);
  if (!code || *code > mask) throw std::runtime_error(in_quotes(text) + " is not a valid code");
  return *code;
}

inline void put_hash(Json& json, const char* key, std::uint64_t hash) {
  if (hash != 0) json[key] = hex_digits(hash, 8);
}

inline std::uint32_t hash_of(const Json& json) { return code_of(json, 0xFFFFFFFF); }

inline std::uint32_t hash_or_zero(const Json& json, const char* key) {
  return json.contains(key) ? hash_of(json.at(key)) : 0;
}

inline Json write_cell(const Conversion& cell) {
  Json json;
  json["from"] = name(cell.from);
  json["to"] = name(cell.to);
  json["round"] = name(cell.round);
  json["sat"] = on_off(cell.saturate);
  json["profile"] = name(cell.profile);
  return json;
}

inline Conversion read_cell(const Json& json) {
  const Conversion cell{parse_format(text_at(json, "from")), parse_format(text_at(json, "to")),
                        parse_round(text_at(json, "round")), parse_on_off(text_at(json, "sat")),
                        parse_profile(text_at(json, "profile"))};
  require_exists(cell);
  return cell;
}

// Zeros are left out.
inline Json write_counts(const Counts& counts) {
  Json json = Json::object();
  put_if_any(json, "passed", counts.passed);
  put_if_any(json, "mismatched", counts.mismatched);
  put_if_any(json, "open", counts.open);
  put_if_any(json, "known", counts.known);
  put_if_any(json, "unchecked", counts.unchecked);
  return json;
}

inline Counts read_counts(const Json& json) {
  return {count_or_zero(json, "passed"), count_or_zero(json, "mismatched"),
          count_or_zero(json, "open"), count_or_zero(json, "known"),
          count_or_zero(json, "unchecked")};
}

// [input, result] or [input, result, flags]. With given bits, [input, result, flags or null, R].
inline Json write_sample(const Conversion& cell, const Sample& sample) {
  Json json = Json::array({hex_code(cell.from, sample.input), hex_code(cell.to, sample.got)});
  if (sample.flags) json.push_back(hex_digits(*sample.flags, 2));
  if (takes_random_bits(cell.round)) json[3] = random_text(cell.round, sample.random);
  return json;
}

inline Sample read_sample(const Conversion& cell, const Json& json) {
  Sample sample{code_of(json.at(0), code_mask(cell.from)), code_of(json.at(1))};
  if (json.size() > 2 && !json.at(2).is_null())
    sample.flags = static_cast<Flags>(code_of(json.at(2), 0xFF));
  if (json.size() > 3)
    sample.random = static_cast<std::uint32_t>(code_of(json.at(3), random_mask(cell.round)));
  return sample;
}

inline void put_samples(Json& json, const char* key, const Conversion& cell,
                        const std::vector<Sample>& samples) {
  for (const Sample& sample : samples) json[key].push_back(write_sample(cell, sample));
}

inline std::vector<Sample> read_samples(const Json& json, const char* key, const Conversion& cell) {
  std::vector<Sample> samples;
  for (const Json& sample : list_at(json, key)) samples.push_back(read_sample(cell, sample));
  return samples;
}

// Each is [input, expected, got], then the three as values.
inline void put_nearby(Json& json, const Conversion& cell,
                       const std::vector<NearbyAnswer>& nearby) {
  for (const NearbyAnswer& answer : nearby) {
    json["nearby"].push_back(Json::array(
        {hex_code(cell.from, answer.input), hex_code(cell.to, answer.expected),
         hex_code(cell.to, answer.got), answer.input_text, answer.expected_text, answer.got_text}));
  }
}

inline std::vector<NearbyAnswer> read_nearby(const Json& json, const Conversion& cell) {
  std::vector<NearbyAnswer> nearby;
  for (const Json& row : list_at(json, "nearby")) {
    nearby.push_back({code_of(row.at(0), code_mask(cell.from)),
                      code_of(row.at(1), code_mask(cell.to)), code_of(row.at(2)),
                      row.at(3).get<std::string>(), row.at(4).get<std::string>(),
                      row.at(5).get<std::string>()});
  }
  return nearby;
}

}  // namespace castcheck::json_fields
