#include "reports/json.h"

#include <charconv>

#include "reports/json_fields.h"
#include "reports/json_policy.h"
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
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    const ClassResult& of_class = result.classes[i];
    if (of_class.counts.total() == 0) continue;
    Json entry = write_counts(of_class.counts);
    if (of_class.open_example) {
      entry["open_differing"] = of_class.open_differing;
      entry["open_example"] = write_sample(cell, *of_class.open_example);
    }
    json["classes"][std::string(name(static_cast<CaseClass>(i)))] = std::move(entry);
  }
  put_samples(json, "matches", cell, result.matches);
  return json;
}

CellResult read_cell_result(const Conversion& cell, const Json& json) {
  CellResult result;
  result.supported = parse_coverage(text_at(json, "coverage")) != Coverage::unsupported;
  result.enumerated = json.value("enumerated", true);
  result.flags_checked = json.value("flags_checked", false);
  result.matches = read_samples(json, "matches", cell);
  if (!json.contains("classes")) return result;
  for (const auto& item : json.at("classes").items()) {
    ClassResult& of_class = result.of(parse_case_class(item.key()));
    of_class.counts = read_counts(item.value());
    of_class.open_differing = count_or_zero(item.value(), "open_differing");
    if (item.value().contains("open_example")) {
      of_class.open_example = read_sample(cell, item.value().at("open_example"));
    }
  }
  return result;
}

Json write_witness(const Conversion& cell, const Witness& witness) {
  Json json;
  json["input"] = hex_code(cell.from, witness.answer.input);
  json["expected"] = hex_code(cell.to, witness.expected);
  json["expected_flags"] = hex_digits(witness.expected_flags, 2);
  json["got"] = hex_code(cell.to, witness.answer.got);
  if (witness.answer.flags) json["got_flags"] = hex_digits(*witness.answer.flags, 2);
  put_if_any(json, "variant", witness.variant);
  put_if_any(json, "detail", witness.detail);
  if (witness.call) {
    Json& call = json["call"];
    call["index"] = witness.call->index;
    call["offset"] = witness.call->offset;
    for (const std::uint64_t code : witness.call->buffer) {
      call["buffer"].push_back(hex_code(cell.from, code));
    }
  }
  put_nearby(json, cell, witness.nearby);
  return json;
}

Witness read_witness(const Conversion& cell, const Json& json) {
  Witness witness;
  witness.answer = {code_of(json.at("input"), code_mask(cell.from)), code_of(json.at("got"))};
  if (json.contains("got_flags")) witness.answer.flags = code_of(json.at("got_flags"), 0xFF);
  witness.expected = code_of(json.at("expected"), code_mask(cell.to));
  witness.expected_flags = code_of(json.at("expected_flags"), 0xFF);
  witness.variant = text_or_empty(json, "variant");
  witness.detail = text_or_empty(json, "detail");
  if (json.contains("call")) {
    const Json& call = json.at("call");
    witness.call = {{}, count_of(call.at("index")), count_of(call.at("offset"))};
    for (const Json& code : list_at(call, "buffer")) {
      witness.call->buffer.push_back(code_of(code, code_mask(cell.from)));
    }
  }
  witness.nearby = read_nearby(json, cell);
  return witness;
}

Json write_cause(const Cause& cause) {
  Json json;
  json["id"] = cause.id;
  json["text"] = cause.text;
  json["fits"] = cause.fits();
  json["mismatches"] = cause.mismatches;
  json["mismatches_explained"] = cause.mismatches_explained;
  json["matches"] = cause.matches;
  json["matches_explained"] = cause.matches_explained;
  return json;
}

Cause read_cause(const Json& json) {
  return {text_at(json, "id"),
          text_at(json, "text"),
          count_of(json.at("mismatches")),
          count_of(json.at("mismatches_explained")),
          count_of(json.at("matches")),
          count_of(json.at("matches_explained"))};
}

Json write_deviation_use(std::size_t index, const DeviationUse& use) {
  Json json;
  json["index"] = index;
  json["exercised"] = use.exercised;
  json["matched"] = use.matched;
  return json;
}

Json write_finding(const FindingKey& key, const Finding& finding) {
  Json json;
  json["suite"] = name(key.suite);
  json["fault"] = name(key.fault);
  json["count"] = finding.count;
  if (key.suite == Suite::conversion) {
    json["cell"] = write_cell(key.cell);
    json["class"] = name(key.case_class);
    json["witness"] = write_witness(key.cell, finding.witness);
  } else {
    json["check"] = key.check;
    json["script"] = finding.witness.script;
    json["detail"] = finding.witness.detail;
    put_if_any(json, "variant", finding.witness.variant);
  }
  put_intervals(json, "intervals", key.cell.from, finding.intervals);
  if (finding.cause.mismatches > 0 || !finding.cause.id.empty())
    json["cause"] = write_cause(finding.cause);
  if (finding.intervals_cut) json["intervals_cut"] = true;
  put_samples(json, "mismatches", key.cell, finding.mismatches);
  put_if_any(json, "input_text", finding.input_text);
  put_if_any(json, "between", finding.between);
  put_if_any(json, "expected_text", finding.expected_text);
  put_if_any(json, "got_text", finding.got_text);
  put_if_any(json, "replay", finding.replay);
  return json;
}

std::pair<FindingKey, Finding> read_finding(const Json& json) {
  FindingKey key{.suite = parse_suite(text_at(json, "suite")),
                 .fault = parse_fault(text_at(json, "fault"))};
  Finding finding{.count = count_of(json.at("count"))};
  if (key.suite == Suite::conversion) {
    key.cell = read_cell(json.at("cell"));
    key.case_class = parse_case_class(text_at(json, "class"));
    finding.witness = read_witness(key.cell, json.at("witness"));
  } else {
    key.check = text_at(json, "check");
    finding.witness = {.variant = text_or_empty(json, "variant"),
                       .detail = text_at(json, "detail"),
                       .script = text_at(json, "script")};
  }
  finding.intervals = read_intervals(json, "intervals");
  if (json.contains("cause")) finding.cause = read_cause(json.at("cause"));
  finding.intervals_cut = json.value("intervals_cut", false);
  finding.mismatches = read_samples(json, "mismatches", key.cell);
  finding.input_text = text_or_empty(json, "input_text");
  finding.between = text_or_empty(json, "between");
  finding.expected_text = text_or_empty(json, "expected_text");
  finding.got_text = text_or_empty(json, "got_text");
  finding.replay = text_or_empty(json, "replay");
  return {key, finding};
}

Json write_check(const CheckKey& key, const CheckResult& check) {
  Json json;
  json["suite"] = name(key.suite);
  json["name"] = key.name;
  json["counts"] = write_counts(check.counts);
  put_if_any(json, "settings", check.settings);
  return json;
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
  std::string text = dump(head);
  text.pop_back();
  append_list(text, "findings", results.findings, write_finding, gap);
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
    results.deviations[count_of(entry.at("index"))] = {entry.at("exercised").get<bool>(),
                                                       count_of(entry.at("matched"))};
  }
  for (const Json& entry : list_at(json, "checks")) {
    results.checks[{parse_suite(text_at(entry, "suite")), text_at(entry, "name")}] = {
        read_counts(entry.at("counts")), text_or_empty(entry, "settings")};
  }
  for (const Json& entry : list_at(json, "findings")) results.findings.insert(read_finding(entry));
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
  Report report;
  report.castcheck_version = text_at(json, "castcheck_version");
  report.command = text_at(json, "command");
  report.machine = text_at(json, "machine");
  report.level = text_at(json, "level");
  report.seed = read_seed(text_at(json, "seed"));
  report.seconds = json.at("seconds").get<double>();
  report.complete = json.at("complete").get<bool>();
  const Json& target = json.at("target");
  report.target = {text_at(target, "name"), text_at(target, "flags"),
                   target.at("variants").get<std::vector<std::string>>()};
  report.target.from_files = target.value("from_files", false);
  report.policy = read_policy(json.at("policy"));
  report.target.digest = text_or_empty(target, "digest");
  report.plan_digest = text_or_empty(json, "plan_digest");
  if (json.contains("shard")) {
    report.shard = {count_of(json.at("shard").at("index")), count_of(json.at("shard").at("count"))};
    if (report.shard->index >= report.shard->count)
      throw std::runtime_error("its shard is out of range");
  }
  if (json.contains("fuzz")) report.fuzz = read_fuzz(json.at("fuzz"));
  report.results = read_results(json);
  const auto& uses = report.results.deviations;
  if (!uses.empty() && uses.rbegin()->first >= report.policy.known.size()) {
    throw std::runtime_error("it counts a deviation that its policy does not list");
  }
  return report;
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
  head["gaps"] = Json::array();
  for (const Gap& gap : summary.gaps)
    head["gaps"].push_back({{"kind", gap.kind}, {"text", gap.text}});
  head["complete"] = report.complete;
  head["castcheck_version"] = report.castcheck_version;
  head["command"] = report.command;
  head["machine"] = report.machine;
  head["level"] = report.level;
  head["seed"] = std::to_string(report.seed);
  head["seconds"] = report.seconds;
  head["target"]["name"] = report.target.name;
  head["target"]["flags"] = report.target.flags;
  head["target"]["variants"] = report.target.variants;
  head["target"]["from_files"] = report.target.from_files;
  head["policy"] = write_policy(report.policy);
  put_if_any(head["target"], "digest", report.target.digest);
  put_if_any(head, "plan_digest", report.plan_digest);
  if (report.shard) {
    head["shard"]["index"] = report.shard->index;
    head["shard"]["count"] = report.shard->count;
  }
  if (report.fuzz) head["fuzz"] = write_fuzz(*report.fuzz);
  head["inputs"] = write_counts(totals(report.results).inputs);
  return with_results(std::move(head), report.results, "\n");
}

std::string results_to_json(const Results& results) { return with_results({}, results, ""); }

Report report_from_json(std::string_view text) { return read_json(text, read_report); }
Results results_from_json(std::string_view text) { return read_json(text, read_results); }

}  // namespace castcheck
