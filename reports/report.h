// A campaign's results, with everything needed to read and repeat them.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/policy.h"
#include "reports/results.h"

namespace castcheck {

struct TargetDescription {
  std::string name;
  std::string flags;  // that select it on a command line; empty for the built-in
  // What was checked: the built-in's instruction sets, the best first, or a target's functions.
  std::vector<std::string> variants;
  bool from_files = false;  // its answers were read, so it cannot be asked again
  std::string digest;       // of its name, command and files; equal for equal targets
  std::vector<std::string> partly_checked_variants;  // that only some shards or starts had
  bool in_python = false;  // it ran in the caller's interpreter, and `flags` begin a Python call

  bool has_named_functions() const { return !flags.empty() && !variants.empty(); }
};

// How much of the conversions a fuzz campaign met.
struct FuzzReach {
  std::uint64_t pairs = 0;
  std::uint64_t cells = 0;
  std::uint64_t cell_classes = 0;  // of (cell, case class)
  std::uint64_t combinations = 0;  // of (mode, saturation, case class)
};

struct FuzzerRow {
  Suite suite = Suite::conversion;
  std::uint64_t executions = 0;
  double seconds = 0;  // of one core
  std::uint64_t edges = 0;
  std::uint64_t corpus_files = 0;
  std::uint64_t crashes = 0;
};

struct FuzzStatistics {
  FuzzReach reach;
  std::optional<double> first_finding_seconds;
  std::vector<FuzzerRow> fuzzers;
};

struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
};

enum class Level : std::uint8_t { quick, standard, exhaustive };

std::string_view name(Level level);
Level parse_level(std::string_view text);

// What Report::level says in place of a level's name.
inline constexpr std::string_view kGivenInputs = "given inputs";
inline constexpr std::string_view kReplayedCases = "replay";
inline constexpr std::string_view kFuzzedInputs = "fuzz";

// The one check that stands for a suite of which the target offers nothing.
inline constexpr const char* kEveryCheck = "every check";

// Calls that the contract does not promise, and that are made on request.
enum class ExtraCall : std::uint8_t { empty, host_rounding, host_flushing };

// Which calls a campaign made. Faults of position compare only where this is equal.
struct CallPlan {
  std::uint64_t revision = 1;
  std::uint64_t shared_above = 0;  // longer calls went to some cells only; 0 if all got all
  std::set<ExtraCall> extras;
  std::uint64_t finer_slices = 0;  // of each sweep, where its shards needed more than the usual

  friend bool operator==(const CallPlan&, const CallPlan&) = default;
};

// Work units whose results were read from a journal, and how many of them ran again as a test.
struct Resumed {
  std::uint64_t units = 0;
  std::uint64_t rerun = 0;
};

struct Report {
  std::string castcheck_version;
  std::string command;
  std::string machine;
  std::string level;
  std::uint64_t seed = 0;
  double seconds = 0;
  bool complete = true;  // false if the campaign was interrupted
  TargetDescription target;
  Policy policy;
  Results results;
  std::optional<FuzzStatistics> fuzz;
  std::string plan_digest;     // of what was to be checked, and how it is divided
  std::optional<Shard> shard;  // a shard's findings keep their evidence, for the merge
  CallPlan calls;
  Resumed resumed;
  // When its earliest work began, as "2026-01-31T09:30:00Z". Empty if that was not recorded.
  std::string started;
  std::vector<std::string> profile_files;  // for the commands that it prints
  std::string solver;                      // with its version, if the cells were to be proved

  bool has_seed() const { return level != kGivenInputs && level != kReplayedCases; }
  bool has_level() const { return has_seed() && level != kFuzzedInputs; }
};

enum class Verdict : std::uint8_t { pass, fail, incomplete };

// What keeps a report with no finding from passing; empty if nothing does.
std::string_view why_incomplete(const Report& report);
Verdict verdict(const Report& report);

// The known deviations that were exercised and no longer match in full, by index. None for a shard
// or an incomplete report, which may have missed their matches.
std::vector<std::size_t> stale_deviations(const Report& report);

// 0 for a pass, 1 for a failure, 2 for neither.
int exit_status(const Report& report);

struct Totals {
  Counts inputs;
  std::array<std::uint64_t, 5> cells_by_coverage{};
  std::uint64_t failing_cells = 0;
  std::uint64_t cells_without_flags = 0;  // among those that ran
  std::uint64_t open_differing = 0;
  std::uint64_t open_varying = 0;

  std::uint64_t cells(Coverage kind) const {
    return cells_by_coverage[static_cast<std::size_t>(kind)];
  }
  std::uint64_t checked_cells() const {
    return cells(Coverage::proved) + cells(Coverage::exhaustive) + cells(Coverage::sampled);
  }
};

Totals totals(const Results& results);

struct SuiteTotals {
  Counts counts;
  std::uint64_t checks = 0;  // that compared something
  std::uint64_t failing_checks = 0;
  std::uint64_t checks_not_run = 0;
  std::uint64_t combinations = 0;  // of CTRL setting, argument, path and mode that were checked
};

SuiteTotals suite_totals(const Results& results, Suite suite);

std::string_view name(Verdict verdict);
std::string_view name(Coverage coverage);
std::string_view name(Suite suite);
std::string_view name(Fault fault);
std::string_view name(Tininess tininess);
std::string_view name(ExtraCall call);
std::string_view name(Replayed replayed);
ExtraCall parse_extra_call(std::string_view text);
Replayed parse_replayed(std::string_view text);
Tininess parse_tininess(std::string_view text);
Coverage parse_coverage(std::string_view text);
Suite parse_suite(std::string_view text);
Fault parse_fault(std::string_view text);

// False for the faults that left no answer to compare.
bool has_answer(Fault fault);

// A call failed, and no input of it is to blame. The witness's input then means nothing.
inline bool is_failure_of_a_shape(Fault fault, const Witness& witness) {
  return !has_answer(fault) && witness.call && witness.earlier.empty();
}

// Whether the inputs that it shows on follow from the calls that were made.
bool depends_on_calls(const FindingKey& key);

}  // namespace castcheck
