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
};

struct JournalEntry {
  std::uint64_t unit = 0;
  double seconds = 0;  // that the campaign had run, over all of its starts
  Results results;
};

// Neither has a line break. `results_json` is from results_to_json.
std::string journal_line(const JournalHeader& header);
std::string journal_line(std::uint64_t unit, double seconds, const std::string& results_json);

// These throw std::runtime_error with the cause.
JournalHeader parse_journal_header(std::string_view line);
JournalEntry parse_journal_entry(std::string_view line);

}  // namespace castcheck
