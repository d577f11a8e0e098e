#include "reports/journal.h"

#include <fmt/format.h>

#include "model/digest.h"
#include "reports/json.h"
#include "reports/json_fields.h"

namespace castcheck {
namespace {

constexpr const char* kJournalFormat = "castcheck-journal";
constexpr std::uint64_t kJournalVersion = 1;
constexpr std::string_view kResultsKey = ",\"results\":";

// A line that a disk or a crash has damaged can still be valid JSON.
std::string journal_checksum(std::uint64_t unit, std::string_view results_json) {
  return hex_digits(digest(results_json, unit), 16);
}

// The first release wrote neither a division nor a revision.
std::uint64_t count_or_one(const json_fields::Json& json, const char* key) {
  return json.contains(key) ? json_fields::count_of(json.at(key)) : 1;
}

template <class Read>
auto read_journal_line(std::string_view text, Read read) {
  try {
    return read(json_fields::parse(text));
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(std::string("not a line of a castcheck journal: ") + error.what());
  }
}

}  // namespace

std::string journal_line(const JournalHeader& header) {
  json_fields::Json json;
  json["format"] = kJournalFormat;
  json["version"] = kJournalVersion;
  json["plan_digest"] = header.plan_digest;
  json["target_digest"] = header.target_digest;
  json["shard"] = header.shard.index;
  json["shards"] = header.shard.count;
  json["units"] = header.units;
  json["command"] = header.command;
  json["variants"] = header.variants;
  json["division"] = header.division;
  json_fields::put_if_any(json, "started", header.started);
  return json_fields::dump(json);
}

std::string journal_line(std::uint64_t unit, std::uint64_t revision, double seconds,
                         const std::string& results_json) {
  return fmt::format(R"({{"unit":{},"revision":{},"seconds":{:.3f},"checksum":"{}"{}{}}})", unit,
                     revision, seconds, journal_checksum(unit, results_json), kResultsKey,
                     results_json);
}

JournalHeader parse_journal_header(std::string_view line) {
  using namespace json_fields;
  return read_journal_line(line, [](const Json& json) {
    if (text_at(json, "format") != kJournalFormat)
      throw std::runtime_error("not a castcheck journal");
    if (count_of(json.at("version")) > kJournalVersion) {
      throw std::runtime_error("its version is newer than this castcheck reads");
    }
    return JournalHeader{text_at(json, "plan_digest"),
                         text_at(json, "target_digest"),
                         {count_of(json.at("shard")), count_of(json.at("shards"))},
                         count_of(json.at("units")),
                         text_at(json, "command"),
                         json.at("variants").get<std::vector<std::string>>(),
                         count_or_one(json, "division"),
                         time_or_empty(json, "started")};
  });
}

JournalEntry parse_journal_entry(std::string_view line) {
  using namespace json_fields;
  const std::size_t key = line.find(kResultsKey);
  if (key == std::string_view::npos || !line.ends_with('}'))
    throw std::runtime_error("the line is cut short");
  std::string_view results = line.substr(key + kResultsKey.size());
  results.remove_suffix(1);
  return read_journal_line(std::string(line.substr(0, key)) + '}', [&](const Json& json) {
    const std::uint64_t unit = count_of(json.at("unit"));
    if (text_at(json, "checksum") != journal_checksum(unit, results))
      throw std::runtime_error("the line is damaged");
    return JournalEntry{unit, json.at("seconds").get<double>(), results_from_json(results),
                        count_or_one(json, "revision")};
  });
}

std::string why_foreign(const JournalHeader& stored, const JournalHeader& wanted) {
  if (stored.target_digest != wanted.target_digest)
    return "another target, or one that has changed since";
  if (stored.plan_digest != wanted.plan_digest)
    return "another plan, or another definition of a profile";
  if (stored.shard.index != wanted.shard.index || stored.shard.count != wanted.shard.count) {
    return fmt::format("shard {}/{}", stored.shard.index, stored.shard.count);
  }
  return "";
}

}  // namespace castcheck
