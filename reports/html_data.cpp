#include "reports/html_data.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "model/device_names.h"
#include "model/stochastic.h"
#include "reports/block_text.h"
#include "reports/group_text.h"
#include "reports/html_markup.h"
#include "reports/json_policy.h"
#include "reports/prominent.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using namespace json_fields;

// Stores equal entries once: most cells of a pair have the same counts.
struct SharedEntries {
  Json entries = Json::array();
  std::unordered_map<std::string, std::size_t> indices;

  std::size_t index_of(Json entry) {
    const auto [known, is_new] = indices.try_emplace(dump(entry), entries.size());
    if (is_new) entries.push_back(std::move(entry));
    return known->second;
  }
};

// With no '<', nothing in it can end the element or open a comment.
std::string script_safe(const Json& json) {
  std::string safe;
  for (const char c : dump(json)) {
    if (c == '<') {
      safe += "\\u003c";
    } else {
      safe += c;
    }
  }
  return safe;
}

template <class Enum>
Json enumerator_names(std::size_t count) {
  Json names;
  for (std::size_t i = 0; i < count; ++i) names.push_back(name(static_cast<Enum>(i)));
  return names;
}

template <class Choice>
std::vector<Choice> choices_in(const Results& results, Choice Conversion::*field) {
  std::set<Choice> met;
  for (const auto& entry : results.cells) met.insert(entry.first.*field);
  return {met.begin(), met.end()};
}

Json page_formats(const std::vector<Format>& formats) {
  constexpr std::array kEncodings = {"fixed", "tapered", "signed", "unsigned", "bool"};
  constexpr std::array kSpecials = {"none", "ieee", "all-ones", "negative-zero"};
  constexpr std::array kLows = {"subnormal", "zero", "normal"};
  Json list = Json::array();
  for (const Format format : formats) {
    const FormatInfo& row = info(format);
    Json entry;
    entry["name"] = row.name;
    entry["bits"] = row.bits;
    entry["encoding"] = kEncodings.at(static_cast<std::size_t>(row.encoding));
    entry["exponentBits"] = row.exponent_bits;
    entry["mantissaBits"] = row.mantissa_bits;
    entry["paddingBits"] = row.padding_bits;
    entry["infinity"] = row.infinity;
    entry["low"] = kLows.at(static_cast<std::size_t>(row.low));
    entry["bias"] = row.bias;
    entry["specials"] = kSpecials.at(static_cast<std::size_t>(row.nan));
    list.push_back(std::move(entry));
  }
  return list;
}

// Without the zeros at the end.
Json count_list(const Counts& counts, bool whole = false) {
  std::vector<std::uint64_t> list = {counts.passed, counts.mismatched, counts.open, counts.known,
                                     counts.unchecked};
  while (!whole && !list.empty() && list.back() == 0) list.pop_back();
  return list;
}

// For each class its counts. If open answers differ from the built-in ones, then their number, an
// input and both answers to it; or 0 alone if only the hash of the answers shows a difference.
Json class_lists(const Conversion& cell, const CellResult& result) {
  Json classes;
  for (const ClassResult& of_class : result.classes) {
    const bool differs =
        of_class.open_example || (of_class.counts.open > 0 && of_class.open_hash != 0);
    Json list = count_list(of_class.counts, differs);
    if (differs) list.push_back(of_class.open_differing);
    if (of_class.open_example) {
      list.push_back(hex_code(cell.from, of_class.open_example->input));
      list.push_back(hex_code(cell.to, of_class.open_example->got));
      if (of_class.open_builtin) list.push_back(hex_code(cell.to, *of_class.open_builtin));
    }
    classes.push_back(std::move(list));
  }
  return classes;
}

// The matrix spans the choices that the report's own cells have. A cell is [round, saturate,
// profile], as indices, and if it was selected also [coverage, flags, classes].
void put_matrix(Json& data, const Results& results) {
  const CellFilter axes{
      choices_in(results, &Conversion::from), choices_in(results, &Conversion::to),
      choices_in(results, &Conversion::round), choices_in(results, &Conversion::saturate),
      choices_in(results, &Conversion::profile)};
  const auto named = [](auto item) { return name(item); };
  const auto index = [](const auto& axis, auto item) {
    return std::find(axis.begin(), axis.end(), item) - axis.begin();
  };
  data["sources"] = page_formats(axes.from);
  data["targets"] = page_formats(axes.to);
  if (results.cells.empty()) return;
  put_names(data, "rounds", axes.round, named);
  put_names(data, "saturations", axes.saturate, on_off);
  put_names(data, "profiles", axes.profile, named);

  SharedEntries classes;
  std::map<std::pair<Format, Format>, Json> pairs;
  for (const Format from : axes.from) {
    for (const Format to : axes.to) pairs[{from, to}] = Json::array();
  }
  for (const Conversion& cell : cells_of(axes)) {
    Json entry = Json::array({index(axes.round, cell.round), index(axes.saturate, cell.saturate),
                              index(axes.profile, cell.profile)});
    if (const auto found = results.cells.find(cell); found != results.cells.end()) {
      entry.push_back(coverage(cell, found->second));
      entry.push_back(found->second.flags_checked ? 1 : 0);
      entry.push_back(classes.index_of(class_lists(cell, found->second)));
    }
    pairs[{cell.from, cell.to}].push_back(std::move(entry));
  }
  SharedEntries cell_lists;
  for (auto& pair : pairs) data["pairs"].push_back(cell_lists.index_of(std::move(pair.second)));
  data["cellLists"] = std::move(cell_lists.entries);
  data["classLists"] = std::move(classes.entries);
}

// The pair of formats or the check, under which the page lists a finding.
std::string place_of(const FindingKey& key) {
  if (key.suite != Suite::conversion)
    return std::string(name(key.suite)) + ' ' + page_text(key.check);
  return std::string(name(key.cell.from)) + ' ' + std::string(name(key.cell.to));
}

void put_page_text(Json& json, const char* key, const std::string& text) {
  put_if_any(json, key, page_text(text));
}

// It is there to be copied, which the page offers only if nothing was cut or escaped.
void put_copyable(Json& json, const char* key, const std::string& text) {
  constexpr std::size_t kLongest = 50'000;
  if (text.empty()) return;
  const std::string shown = text.size() < kLongest ? page_text(text, kLongest) : page_text(text);
  json[key] = shown;
  if (shown != text) json["inexact"].push_back(key);
}

void put_page_answer(Json& json, const FindingKey& key, const Finding& finding) {
  constexpr std::size_t kIntervalsShown = 6;
  const Witness& witness = finding.witness;
  json["cell"] = write_cell(key.cell);
  if (is_failure_of_a_shape(key.fault, witness)) return;
  json["input"] = hex_code(key.cell.from, witness.answer.input);
  put_page_text(json, "inputText", finding.input_text);
  if (takes_random_bits(key.cell.round))
    json["random"] = random_text(key.cell.round, witness.answer.random);
  for (const Bias& bias : witness.biases) json["biases"].push_back(page_text(bias_text(bias)));
  if (!has_answer(key.fault) || key.fault == Fault::bias) return;
  json["expected"] = hex_code(key.cell.to, witness.expected);
  json["got"] = hex_code(key.cell.to, witness.answer.got);
  put_page_text(json, "expectedText", finding.expected_text);
  put_page_text(json, "gotText", finding.got_text);
  put_page_text(json, "between", finding.between);
  if (witness.answer.flags) {
    json["expectedFlags"] = flag_names(witness.expected_flags);
    json["gotFlags"] = flag_names(*witness.answer.flags);
  }
  std::vector<Interval> shown = finding.intervals;
  shown.resize(finding.count < 2 ? 0 : std::min(shown.size(), kIntervalsShown));
  put_intervals(json, "intervals", key.cell.from, shown);
  json["moreIntervals"] = finding.intervals_cut || finding.intervals.size() > kIntervalsShown;
  if (!witness.nearby.empty() && !witness.nearby[0].input_text.empty()) {
    put_nearby(json, key.cell, witness.nearby);
  }
}

// Each lane is [input, expected, got, whether that is wrong].
Json page_block(const FindingKey& key, const ShownBlock& block) {
  constexpr std::size_t kMostLanes = 64;
  constexpr std::size_t kLongestValue = 24;
  Json json;
  json["facts"] = Json::object();
  for (const auto& [label, fact] : block_facts(key, block))
    put_page_text(json["facts"], label, fact);
  json["firstLane"] = block.first_lane;
  json["length"] = block.length;
  json["dequantizes"] = key.check.starts_with("dequantize");
  for (const ShownLane& lane :
       std::span(block.lanes).first(std::min(block.lanes.size(), kMostLanes))) {
    json["lanes"].push_back(
        Json::array({page_text(lane.input, kLongestValue), page_text(lane.expected, kLongestValue),
                     page_text(lane.got, kLongestValue), lane.wrong ? 1 : 0}));
  }
  return json;
}

Json page_finding(const Results& results, const FindingGroup& group) {
  const FindingKey& key = group.front().key;
  const Finding& finding = *group.front().finding;
  const Witness& witness = finding.witness;
  Json json;
  json["place"] = place_of(key);
  put_page_text(json, "subject", subject_of(key));
  put_page_text(json, "headline", headline(results, group));
  put_page_text(json, "cause", cause_text(results, group));
  put_page_text(json, "variants", variants_text(group));
  put_page_text(json, "rivals", rivals_text(group));
  put_copyable(json, "replay", finding.replay);
  if (!finding.replay.empty())
    put_if_any(json, "replayCaveat", std::string(replay_caveat(witness)));
  put_page_text(json, "known", results.at(whole_of(key)).known_note);
  put_page_text(json, "where", where_text(key, witness));
  put_copyable(json, "script", witness.script);
  if (key.suite == Suite::block && !witness.block.lanes.empty()) {
    json["block"] = page_block(key, witness.block);
  } else if (has_answer(key.fault)) {
    put_page_text(json, "detail", witness.detail);
  }
  if (key.suite == Suite::conversion) put_page_answer(json, key, finding);
  return json;
}

// Each is [bit, name, what 0 means, what 1 means], in the order of kSettingBits.
Json setting_bits() {
  constexpr std::array<std::array<const char*, 3>, kSettingBits.size()> kMeanings = {{
      {"FLOAT", "float results saturate", "they do not saturate"},
      {"FLOAT8", "saturating into e5m2 or e4m3fn makes NaN +0", "NaN is kept"},
      {"INT", "integer arithmetic wraps", "it clamps"},
      {"CAST", "conversions to an integer saturate", "they do not saturate"},
      {"mode", "per instruction: its saturate argument decides", "global: FLOAT and CAST decide"},
  }};
  Json bits;
  for (std::size_t i = 0; i < kSettingBits.size(); ++i) {
    const auto& [flag, zero, one] = kMeanings[i];
    bits.push_back(Json::array({kSettingBits[i], flag, zero, one}));
  }
  return bits;
}

// [suite, name, counts, settings, [product, settings]...]
Json page_check(const CheckKey& key, const CheckResult& check) {
  Json entry = Json::array(
      {name(key.suite), page_text(key.name), count_list(check.counts), page_text(check.settings)});
  for (const auto& [product, marks] : check.product_settings)
    entry.push_back(Json::array({page_text(product), page_text(marks)}));
  return entry;
}

// [name, counts, blocks, zeros of the wrong sign, whether it was exhaustive]
Json page_block_check(const CheckKey& key, const CheckResult& check) {
  return Json::array({page_text(key.name), count_list(check.counts), check.blocks, check.zero_signs,
                      check.is_exhaustive()});
}

// Adds a list to the open object in `json`, and returns how many of the findings had room.
std::size_t append_findings(std::string& json, const char* key, const Results& results,
                            std::span<const FindingGroup> entries, std::size_t bytes) {
  json.append(",\"").append(key).append("\":[");
  std::size_t added = 0;
  for (const FindingGroup& entry : entries) {
    const std::string finding = script_safe(page_finding(results, entry));
    if (json.size() + finding.size() > bytes) break;
    json.append(added++ > 0 ? ",\n" : "\n").append(finding);
  }
  json += ']';
  return added;
}

}  // namespace

PageData page_data(const Report& report, const std::vector<FindingGroup>& groups,
                   std::size_t causes, std::size_t bytes) {
  const Results& results = report.results;
  Json data;
  data["strict"] = report.policy.strict;
  data["fuzzed"] = report.fuzz.has_value();
  data["fromFiles"] = report.target.from_files;
  data["commandIsExact"] = page_text(report.command) == report.command;
  data["classes"] = enumerator_names<CaseClass>(kCaseClassCount);
  data["coverages"] = enumerator_names<Coverage>(Totals{}.cells_by_coverage.size());
  data["settingBits"] = setting_bits();
  data["castProduct"] = name(DeviceSetup{}.product);
  put_matrix(data, results);
  data["checks"] = Json::array();
  data["blockChecks"] = Json::array();
  for (const auto& [key, check] : results.checks) {
    if (key.suite == Suite::block) {
      data["blockChecks"].push_back(page_block_check(key, check));
    } else {
      data["checks"].push_back(page_check(key, check));
    }
  }
  std::map<std::string, std::uint64_t> findings_at;
  for (const auto& [key, finding] : results.findings)
    findings_at[place_of(key)] += std::max<std::size_t>(finding.parts.size(), 1);
  data["findingsAt"] = findings_at;

  std::vector<FindingGroup> singles;
  for (const FindingEntry& entry : by_prominence(groups)) singles.push_back({entry});
  PageData page{script_safe(data)};
  page.json.pop_back();
  append_findings(page.json, "causes", results, std::span(groups).first(causes), bytes);
  page.findings = append_findings(page.json, "findings", results, singles, bytes);
  page.json += '}';
  return page;
}

}  // namespace castcheck
