// The lines of journal.jsonl: a header, then one for each finished work unit.
#pragma once

#include "reports/report.h"

namespace castcheck {

struct JournalHeader {
  std::string plan_digest;
  std::string target_digest;
  Shard shard;
  std::uint64_t units = 0;  // of this shard
  std::string command;
  std::vector<std::string> variants;  // of the target, on the machine that began it
  std::uint64_t division = 1;         // how its release divided a plan into units
  std::string started;                // as in a report
};

struct JournalEntry {
  std::uint64_t unit = 0;
  double seconds = 0;  // that the campaign had run, over all of its starts
  Results results;
  std::uint64_t revision = 1;  // what its release meant by such a unit
};

// Neither has a line break. `results_json` is from results_to_json.
std::string journal_line(const JournalHeader& header);
std::string journal_line(std::uint64_t unit, std::uint64_t revision, double seconds,
                         const std::string& results_json);

// Whose the stored journal is, such as "another plan"; empty if it is of the wanted work.
std::string why_foreign(const JournalHeader& stored, const JournalHeader& wanted);

// These throw std::runtime_error with the cause.
JournalHeader parse_journal_header(std::string_view line);
JournalEntry parse_journal_entry(std::string_view line);

}  // namespace castcheck
