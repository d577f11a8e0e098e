// What a fuzz campaign and its fuzzers share: files that they map, and that outlive a crash.
#pragma once

#include <atomic>
#include <memory>

#include "harness/targets/guard.h"
#include "model/format.h"
#include "reports/report.h"

namespace castcheck {

// The environment of a fuzzer that a campaign started.
inline constexpr const char* kFuzzFolderVariable = "CASTCHECK_FUZZ_FOLDER";
inline constexpr const char* kFuzzSeatVariable = "CASTCHECK_FUZZ_SEAT";

// While minimizing, the input that gave a saved case lies beside it.
inline constexpr const char* kFoundInputExtension = ".input";

inline constexpr std::size_t kSuiteCount = 4;
inline constexpr std::size_t kLongestFuzzInput = 4096;

// Every combination of the registry's choices has a slot, whether or not the cell exists.
inline constexpr std::size_t kSlotsPerPair = kStandardRounds.size() * 2 * kStandardProfiles.size();
inline constexpr std::size_t kCellSlots =
    kStandardFormats.size() * kStandardFormats.size() * kSlotsPerPair;

// Slots ascend as cells do, so those that differ only in their profile are adjacent.
constexpr std::size_t slot_of(const Conversion& cell) {
  const auto index = [](auto choice) { return static_cast<std::size_t>(choice); };
  return (index(cell.from) * kStandardFormats.size() + index(cell.to)) * kSlotsPerPair +
         (index(cell.round) * 2 + index(cell.saturate)) * kStandardProfiles.size() +
         index(cell.profile);
}

// Mismatches are left to triage, which counts only those that it can reproduce.
struct SharedCounts {
  std::atomic<std::uint64_t> passed;
  std::atomic<std::uint64_t> open;
  std::atomic<std::uint64_t> known;

  void add(const Counts& counts);
  Counts load() const { return {.passed = passed, .open = open, .known = known}; }
};

struct Board {
  struct Cell {
    bool selected;
    Conversion cell;              // if it is selected
    std::atomic<bool> abandoned;  // the target has crashed or hung there
    std::atomic<bool> flags_checked;
    std::array<SharedCounts, kCaseClassCount> classes;
  };

  static constexpr std::size_t kCountedDeviations = 1 << 16;

  bool strict;
  bool ignore_flags;
  std::optional<Tininess> tininess;
  bool minimizing;  // then every input runs, in an abandoned cell too
  std::array<std::atomic<std::uint64_t>, kSuiteCount> executions;
  std::array<SharedCounts, kSuiteCount> elements;  // of the device and scalar suites
  std::atomic<std::uint64_t> saved_cases;
  std::array<std::atomic<std::uint64_t>, kCountedDeviations> deviation_matches;
  std::array<Cell, kCellSlots> cells;
};

// What one fuzzer is doing. The campaign learns from this why it ended, since a target can end it
// in ways that libFuzzer never sees.
struct Seat {
  CallClock calls;
  CallClock executions;                 // counted as calls are
  std::atomic<bool> first_of_its_kind;  // the call is, so the target may be setting itself up
  std::atomic<bool> dismissed;          // the campaign asks it to exit
  std::atomic<bool> left;               // and it did
  std::size_t input_size;               // of the latest execution
  std::array<std::uint8_t, kLongestFuzzInput> input;
};

// Each starts as zeros. They throw if the file is of another size than this build's.
std::shared_ptr<Board> map_board(const std::string& folder, bool create);
std::shared_ptr<Seat> map_seat(const std::string& path, bool create);

// Of the conversions.
FuzzReach reach_of(const Board& board);

}  // namespace castcheck
