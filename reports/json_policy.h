// The JSON form of a policy and its known deviations.
#pragma once

#include "reports/json_fields.h"
#include "reports/recorded.h"

namespace castcheck::json_fields {

template <class T, class Name>
void put_names(Json& json, const char* key, const std::vector<T>& items, Name name_of) {
  for (const T& item : items) json[key].push_back(name_of(item));
}

template <class T>
std::vector<T> read_names(const Json& json, const char* key, T (*parse_name)(std::string_view)) {
  std::vector<T> items;
  for (const Json& item : list_at(json, key)) items.push_back(parse_name(item.get<std::string>()));
  return items;
}

inline void put_intervals(Json& json, const char* key, Format format,
                          const std::vector<Interval>& intervals) {
  for (const Interval& interval : intervals) {
    json[key].push_back(
        Json::array({hex_code(format, interval.first), hex_code(format, interval.last)}));
  }
}

inline std::vector<Interval> read_intervals(const Json& json, const char* key) {
  std::vector<Interval> intervals;
  for (const Json& pair : list_at(json, key))
    intervals.push_back({code_of(pair.at(0)), code_of(pair.at(1))});
  return intervals;
}

inline int bias_bits_at(const Json& json, std::uint64_t least) {
  const std::uint64_t bits = count_of(json.at("bias_bits"));
  if (bits < least || bits > kMostRandomBits)
    throw std::runtime_error("`bias_bits` is out of range");
  return static_cast<int>(bits);
}

inline Json write_deviation(const Deviation& deviation) {
  const auto named = [](auto item) { return name(item); };
  Json json;
  json["reason"] = deviation.reason;
  json["fault"] = name(deviation.fault);
  put_if_any(json, "cause", deviation.cause);
  put_if_any(json, "check", deviation.check);
  if (deviation.exact) json["exact"] = true;
  if (deviation.bias_bits) json["bias_bits"] = *deviation.bias_bits;
  put_if_any(json, "recorded", deviation.recorded_run);
  put_if_any(json, "policy", deviation.recorded_policy);
  if (!deviation.digests.empty()) json["digests"] = digest_lines(deviation);
  if (deviation.cells.from.empty()) return json;
  if (!deviation.cells.to.empty())
    put_samples(json, "answers", {deviation.cells.from[0], deviation.cells.to[0]},
                deviation.answers);
  put_names(json, "from", deviation.cells.from, named);
  put_names(json, "to", deviation.cells.to, named);
  put_names(json, "round", deviation.cells.round, named);
  put_names(json, "sat", deviation.cells.saturate, on_off);
  put_names(json, "profile", deviation.cells.profile, named);
  put_names(json, "class", deviation.classes, named);
  put_intervals(json, "inputs", deviation.cells.from[0], deviation.inputs);
  if (deviation.example) json["example"] = hex_code(deviation.cells.from[0], *deviation.example);
  return json;
}

inline Deviation read_deviation(const Json& json) {
  Deviation deviation{text_at(json, "reason"), parse_fault(text_at(json, "fault")),
                      text_or_empty(json, "cause"), text_or_empty(json, "check")};
  deviation.cells = {read_names(json, "from", parse_format), read_names(json, "to", parse_format),
                     read_names(json, "round", parse_round), read_names(json, "sat", parse_on_off),
                     read_names(json, "profile", parse_profile)};
  deviation.classes = read_names(json, "class", parse_case_class);
  deviation.inputs = read_intervals(json, "inputs");
  if (json.contains("example")) deviation.example = code_of(json.at("example"));
  deviation.exact = json.value("exact", false);
  if (json.contains("bias_bits")) deviation.bias_bits = bias_bits_at(json, 0);
  deviation.recorded_run = text_or_empty(json, "recorded");
  deviation.recorded_policy = text_or_empty(json, "policy");
  for (const Json& line : list_at(json, "digests"))
    deviation.digests.insert(parse_digest_line(deviation, line.get<std::string>()));
  if (!deviation.cells.from.empty() && !deviation.cells.to.empty())
    deviation.answers = read_samples(json, "answers", {deviation.cells.from[0]});
  return deviation;
}

inline Json write_policy(const Policy& policy) {
  Json json;
  json["strict"] = policy.strict;
  json["ignore_flags"] = policy.ignore_flags;
  // Both standard profiles judge it after rounding, and the first release wrote that.
  json["tininess"] = name(policy.tininess.value_or(Tininess::after));
  if (policy.tininess == Tininess::after) json["tininess_given"] = true;
  if (policy.bias_bits != kDefaultBiasBits) json["bias_bits"] = policy.bias_bits;
  if (policy.notexact) json["notexact"] = true;
  put_names(json, "known", policy.known, write_deviation);
  return json;
}

inline Policy read_policy(const Json& json) {
  Policy policy{json.at("strict").get<bool>(), json.at("ignore_flags").get<bool>(),
                parse_tininess(text_at(json, "tininess"))};
  if (policy.tininess == Tininess::after && !json.value("tininess_given", false))
    policy.tininess.reset();
  if (json.contains("bias_bits")) policy.bias_bits = bias_bits_at(json, 1);
  policy.notexact = json.value("notexact", false);
  for (const Json& entry : list_at(json, "known")) policy.known.push_back(read_deviation(entry));
  return policy;
}

}  // namespace castcheck::json_fields
