#include "reports/json.h"

#include <charconv>

#include "model/profiles.h"
#include "reports/json_findings.h"
#include "reports/json_policy.h"
#include "reports/json_profiles.h"
#include "reports/json_proof.h"
#include "reports/summary.h"

namespace castcheck {
namespace {

using namespace json_fields;

constexpr const char* kReportFormat = "castcheck-report";

Json write_cell_result(const Conversion& cell, const CellResult& result) {
  Json json = write_cell(cell);
  json["coverage"] = name(coverage(cell, result));
  if (!result.enumerated) json["enumerated"] = false;
  if (result.flags_checked) json["flags_checked"] = true;
  put_hash(json, "inputs_hash", result.inputs_hash);
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    const ClassResult& of_class = result.classes[i];
    if (of_class.counts.total() == 0) continue;
    Json entry = write_counts(of_class.counts);
    if (of_class.open_example) {
      entry["open_differing"] = of_class.open_differing;
      entry["open_example"] = write_sample(cell, *of_class.open_example);
      if (of_class.open_builtin) entry["open_builtin"] = hex_code(cell.to, *of_class.open_builtin);
    }
    put_hash(entry, "open_hash", of_class.open_hash);
    put_if_any(entry, "open_varying", of_class.open_varying);
    put_if_any(entry, "borrowed", of_class.borrowed);
    json["classes"][std::string(name(static_cast<CaseClass>(i)))] = std::move(entry);
  }
  for (const CaseClass unreached : result.unreached) json["unreached"].push_back(name(unreached));
  if (const BiasReach& reach = result.bias_reach; reach.draws > 0) {
    json["least_bias_seen"] = {
        {"draws", reach.draws}, {"overall", reach.overall}, {"regional", reach.regional}};
  }
  if (result.proof) json["proof"] = write_proof(cell.from, *result.proof);
  put_samples(json, "matches", cell, result.matches);
  return json;
}

CellResult read_cell_result(const Conversion& cell, const Json& json) {
  CellResult result;
  result.supported = parse_coverage(text_at(json, "coverage")) != Coverage::unsupported;
  result.enumerated = json.value("enumerated", true);
  result.flags_checked = json.value("flags_checked", false);
  result.inputs_hash = code_of(json.value("inputs_hash", Json("0")));
  for (const Json& unreached : list_at(json, "unreached"))
    result.unreached.push_back(parse_case_class(unreached.get<std::string>()));
  result.matches = read_samples(json, "matches", cell);
  if (json.contains("proof")) result.proof = read_proof(cell.from, json.at("proof"));
  if (json.contains("least_bias_seen")) {
    const Json& reach = json.at("least_bias_seen");
    result.bias_reach = {count_of(reach.at("draws")), reach.at("overall").get<double>(),
                         reach.at("regional").get<double>()};
  }
  if (!json.contains("classes")) return result;
  for (const auto& item : json.at("classes").items()) {
    ClassResult& of_class = result.of(parse_case_class(item.key()));
    of_class.counts = read_counts(item.value());
    of_class.open_differing = count_or_zero(item.value(), "open_differing");
    of_class.open_hash = hash_or_zero(item.value(), "open_hash");
    of_class.open_varying = count_or_zero(item.value(), "open_varying");
    of_class.borrowed = count_or_zero(item.value(), "borrowed");
    if (item.value().contains("open_example")) {
      of_class.open_example = read_sample(cell, item.value().at("open_example"));
      if (item.value().contains("open_builtin"))
        of_class.open_builtin = code_of(item.value().at("open_builtin"), code_mask(cell.to));
    }
  }
  return result;
}

Json write_deviation_use(std::size_t index, const DeviationUse& use) {
  Json json;
  json["index"] = index;
  json["exercised"] = use.exercised;
  json["matched"] = use.matched;
  put_if_any(json, "outdated", use.outdated);
  if (use.from_elsewhere) json["from_elsewhere"] = true;
  return json;
}

Json write_check(const CheckKey& key, const CheckResult& check) {
  Json json;
  json["suite"] = name(key.suite);
  json["name"] = key.name;
  json["counts"] = write_counts(check.counts);
  put_if_any(json, "settings", check.settings);
  for (const auto& [product, marks] : check.product_settings)
    json["product_settings"][product] = marks;
  put_hash(json, "open_hash", check.open_hash);
  if (key.suite != Suite::block) return json;
  json["coverage"] = name(check.counts.answered() == 0 ? Coverage::not_run
                          : check.is_exhaustive()      ? Coverage::exhaustive
                                                       : Coverage::sampled);
  json["blocks"] = check.blocks;
  put_if_any(json, "zero_signs", check.zero_signs);
  put_if_any(json, "sweep_parts", check.sweep_parts);
  put_if_any(json, "swept_parts", check.swept_parts);
  return json;
}

CheckResult read_check(const Json& json) {
  CheckResult check{read_counts(json.at("counts")), text_or_empty(json, "settings"),
                    hash_or_zero(json, "open_hash")};
  if (json.contains("product_settings")) json.at("product_settings").get_to(check.product_settings);
  check.blocks = count_or_zero(json, "blocks");
  check.zero_signs = count_or_zero(json, "zero_signs");
  check.sweep_parts = count_or_zero(json, "sweep_parts");
  check.swept_parts = count_or_zero(json, "swept_parts");
  return check;
}

// Entry by entry, so that the whole matrix is never held as a tree. `gap` goes before each entry.
template <class Map, class Write>
void append_list(std::string& text, const char* key, const Map& entries, Write write,
                 const char* gap) {
  text.append(",").append(gap).append("\"").append(key).append("\":[");
  for (const auto& entry : entries) {
    text.append(gap).append(dump(write(entry.first, entry.second))).append(",");
  }
  if (!entries.empty()) text.pop_back();
  text += ']';
}

std::string with_results(Json head, const Results& results, const char* gap) {
  head["curated_vectors"] = results.curated_vectors;
  for (const auto& [subject, seconds] : results.seconds)
    head["core_seconds"].push_back(Json::array({subject, seconds}));
  std::string text = dump(head);
  text.pop_back();
  append_list(text, "findings", results.findings, write_finding, gap);
  if (!results.excused.empty()) append_list(text, "excused", results.excused, write_finding, gap);
  if (!results.held.empty()) append_list(text, "held", results.held, write_finding, gap);
  append_list(text, "deviations", results.deviations, write_deviation_use, gap);
  append_list(text, "checks", results.checks, write_check, gap);
  append_list(text, "cells", results.cells, write_cell_result, gap);
  return text + '}' + gap;
}

// A sum that wrapped could make a failing report pass.
void require_counts_add_up(const Results& results) {
  constexpr std::uint64_t kMostCounted = std::uint64_t{1} << 53;
  std::uint64_t sum = 0;
  const auto add = [&](const Counts& counts) {
    for (const std::uint64_t count :
         {counts.passed, counts.mismatched, counts.open, counts.known, counts.unchecked}) {
      if (count > kMostCounted - sum) throw std::runtime_error("its counts add up to over 2^53");
      sum += count;
    }
  };
  for (const auto& entry : results.cells) {
    for (const ClassResult& of_class : entry.second.classes) add(of_class.counts);
  }
  for (const auto& entry : results.checks) add(entry.second.counts);
}

Results read_results(const Json& json) {
  Results results;
  results.curated_vectors = count_or_zero(json, "curated_vectors");
  for (const Json& entry : list_at(json, "cells")) {
    const Conversion cell = read_cell(entry);
    results.cells[cell] = read_cell_result(cell, entry);
  }
  for (const Json& entry : list_at(json, "deviations")) {
    results.deviations[count_of(entry.at("index"))] = {
        entry.at("exercised").get<bool>(), count_of(entry.at("matched")),
        count_or_zero(entry, "outdated"), entry.value("from_elsewhere", false)};
  }
  for (const Json& entry : list_at(json, "checks")) {
    results.checks[{parse_suite(text_at(entry, "suite")), text_at(entry, "name")}] =
        read_check(entry);
  }
  for (const Json& entry : list_at(json, "findings")) results.findings.insert(read_finding(entry));
  for (const Json& entry : list_at(json, "excused")) results.excused.insert(read_finding(entry));
  for (const Json& entry : list_at(json, "held")) results.held.insert(read_finding(entry));
  for (const Json& entry : list_at(json, "core_seconds"))
    results.seconds[entry.at(0).get<std::string>()] = entry.at(1).get<double>();
  require_counts_add_up(results);
  return results;
}

Json write_fuzz(const FuzzStatistics& fuzz) {
  Json json;
  json["pairs"] = fuzz.reach.pairs;
  json["cells"] = fuzz.reach.cells;
  json["cell_classes"] = fuzz.reach.cell_classes;
  json["combinations"] = fuzz.reach.combinations;
  if (fuzz.first_finding_seconds) json["first_finding_seconds"] = *fuzz.first_finding_seconds;
  for (const FuzzerRow& fuzzer : fuzz.fuzzers) {
    Json row;
    row["suite"] = name(fuzzer.suite);
    row["executions"] = fuzzer.executions;
    row["seconds"] = fuzzer.seconds;
    row["edges"] = fuzzer.edges;
    row["corpus_files"] = fuzzer.corpus_files;
    row["crashes"] = fuzzer.crashes;
    json["fuzzers"].push_back(row);
  }
  return json;
}

FuzzStatistics read_fuzz(const Json& json) {
  FuzzStatistics fuzz{{count_of(json.at("pairs")), count_of(json.at("cells")),
                       count_of(json.at("cell_classes")), count_of(json.at("combinations"))}};
  if (json.contains("first_finding_seconds"))
    fuzz.first_finding_seconds = json.at("first_finding_seconds").get<double>();
  for (const Json& row : list_at(json, "fuzzers")) {
    fuzz.fuzzers.push_back({parse_suite(text_at(row, "suite")), count_of(row.at("executions")),
                            row.at("seconds").get<double>(), count_of(row.at("edges")),
                            count_of(row.at("corpus_files")), count_of(row.at("crashes"))});
  }
  return fuzz;
}

std::uint64_t read_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (parsed.ec != std::errc()) throw std::runtime_error(in_quotes(text) + " is not a seed");
  return seed;
}

Report read_report(const Json& json) {
  if (!json.is_object() || json.value("format", "") != kReportFormat) {
    throw std::runtime_error("it does not say \"format\": \"castcheck-report\"");
  }
  if (count_of(json.at("version")) > kReportVersion) {
    throw std::runtime_error("its version, " + dump(json.at("version")) +
                             ", is newer than this castcheck reads");
  }
  adopt_profiles(json);
  Report report;
  report.castcheck_version = text_at(json, "castcheck_version");
  report.command = text_at(json, "command");
  report.machine = text_at(json, "machine");
  report.level = text_at(json, "level");
  report.seed = read_seed(text_at(json, "seed"));
  report.started = time_or_empty(json, "started");
  report.profile_files = list_at(json, "profile_files").get<std::vector<std::string>>();
  report.solver = text_or_empty(json, "solver");
  report.seconds = json.at("seconds").get<double>();
  report.complete = json.at("complete").get<bool>();
  const Json& target = json.at("target");
  report.target = {text_at(target, "name"), text_at(target, "flags"),
                   target.at("variants").get<std::vector<std::string>>()};
  report.target.from_files = target.value("from_files", false);
  report.target.in_python = target.value("in_python", false);
  report.policy = read_policy(json.at("policy"));
  report.target.digest = text_or_empty(target, "digest");
  report.plan_digest = text_or_empty(json, "plan_digest");
  if (json.contains("shard")) {
    report.shard = {count_of(json.at("shard").at("index")), count_of(json.at("shard").at("count"))};
    if (report.shard->index >= report.shard->count)
      throw std::runtime_error("its shard is out of range");
  }
  for (const Json& variant : list_at(target, "partly_checked_variants"))
    report.target.partly_checked_variants.push_back(variant.get<std::string>());
  if (json.contains("calls")) {
    const Json& calls = json.at("calls");
    const std::vector<ExtraCall> extras = read_names(calls, "extras", parse_extra_call);
    report.calls = {count_of(calls.at("revision")),
                    count_or_zero(calls, "shared_above"),
                    {extras.begin(), extras.end()},
                    count_or_zero(calls, "finer_slices")};
  }
  if (json.contains("resumed")) {
    report.resumed = {count_of(json.at("resumed").at("units")),
                      count_of(json.at("resumed").at("rerun"))};
  }
  if (json.contains("fuzz")) report.fuzz = read_fuzz(json.at("fuzz"));
  report.results = read_results(json);
  const auto& uses = report.results.deviations;
  if (!uses.empty() && uses.rbegin()->first >= report.policy.known.size()) {
    throw std::runtime_error("it counts a deviation that its policy does not list");
  }
  return report;
}

ProfileSet profiles_in(const Report& report) {
  ProfileSet profiles;
  for (const auto& entry : report.results.cells) profiles.insert(entry.first.profile);
  for (const Deviation& deviation : report.policy.known)
    profiles.insert(deviation.cells.profile.begin(), deviation.cells.profile.end());
  return profiles;
}

template <class Read>
auto read_json(std::string_view text, Read read) {
  const auto unreadable = [](const std::exception& cause) {
    return std::runtime_error(std::string("not a readable castcheck report: ") + cause.what());
  };
  // Any other exception is our fault, not the file's.
  try {
    return read(parse(text));
  } catch (const Json::exception& error) {
    throw unreadable(error);
  } catch (const std::runtime_error& error) {
    throw unreadable(error);
  } catch (const ForeignProfile& error) {
    throw std::runtime_error(error.what());
  } catch (const std::invalid_argument& error) {
    throw unreadable(error);
  }
}

}  // namespace

std::string report_to_json(const Report& report) {
  Json head;
  head["format"] = kReportFormat;
  head["version"] = kReportVersion;
  const Summary summary = summarize(report);
  head["verdict"] = name(summary.verdict);
  head["reason"] = summary.reason;
  put_if_any(head, "advice", summary.advice);
  put_entries(head, report.results);
  head["gaps"] = Json::array();
  for (const Gap& gap : summary.gaps)
    head["gaps"].push_back({{"kind", gap.kind}, {"text", gap.text}});
  head["complete"] = report.complete;
  head["castcheck_version"] = report.castcheck_version;
  head["command"] = report.command;
  head["machine"] = report.machine;
  head["level"] = report.level;
  head["seed"] = std::to_string(report.seed);
  put_if_any(head, "started", report.started);
  if (!report.profile_files.empty()) head["profile_files"] = report.profile_files;
  put_if_any(head, "solver", report.solver);
  head["seconds"] = report.seconds;
  head["target"]["name"] = report.target.name;
  head["target"]["flags"] = report.target.flags;
  head["target"]["variants"] = report.target.variants;
  head["target"]["from_files"] = report.target.from_files;
  if (report.target.in_python) head["target"]["in_python"] = true;
  head["policy"] = write_policy(report.policy);
  put_profiles(head, profiles_in(report));
  put_if_any(head["target"], "digest", report.target.digest);
  put_if_any(head, "plan_digest", report.plan_digest);
  if (report.shard) {
    head["shard"]["index"] = report.shard->index;
    head["shard"]["count"] = report.shard->count;
  }
  for (const std::string& variant : report.target.partly_checked_variants)
    head["target"]["partly_checked_variants"].push_back(variant);
  head["calls"]["revision"] = report.calls.revision;
  put_if_any(head["calls"], "shared_above", report.calls.shared_above);
  put_if_any(head["calls"], "finer_slices", report.calls.finer_slices);
  for (const ExtraCall extra : report.calls.extras) head["calls"]["extras"].push_back(name(extra));
  if (report.resumed.units > 0)
    head["resumed"] = {{"units", report.resumed.units}, {"rerun", report.resumed.rerun}};
  if (report.fuzz) head["fuzz"] = write_fuzz(*report.fuzz);
  head["inputs"] = write_counts(totals(report.results).inputs);
  return with_results(std::move(head), report.results, "\n");
}

std::string results_to_json(const Results& results) { return with_results({}, results, ""); }

Report report_from_json(std::string_view text) { return read_json(text, read_report); }
Results results_from_json(std::string_view text) { return read_json(text, read_results); }

}  // namespace castcheck
