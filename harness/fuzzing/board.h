// What a fuzz campaign and its fuzzers share: a file that all of them map. It outlives a crash.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include "model/format.h"
#include "reports/report.h"

namespace castcheck {

// The environment of a fuzzer that a campaign started.
inline constexpr const char* kFuzzFolderVariable = "CASTCHECK_FUZZ_FOLDER";
inline constexpr const char* kFuzzPluginVariable = "CASTCHECK_FUZZ_PLUGIN";
inline constexpr const char* kFuzzExecVariable = "CASTCHECK_FUZZ_EXEC";

inline constexpr std::size_t kSuiteCount = 4;

// Every combination of a cell's fields has a slot, whether or not the cell exists.
inline constexpr std::size_t kCellSlots = kFormats.size() * kFormats.size() * kRoundCount * 4;

// The profile is the lowest bit.
constexpr std::size_t slot_of(const Conversion& cell) {
  const std::size_t pair =
      static_cast<std::size_t>(cell.from) * kFormats.size() + static_cast<std::size_t>(cell.to);
  return (pair * kRoundCount + static_cast<std::size_t>(cell.round)) * 4 + (cell.saturate ? 2 : 0) +
         static_cast<std::size_t>(cell.profile);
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
    std::atomic<bool> abandoned;  // the target has crashed or hung there
    std::atomic<bool> flags_checked;
    std::array<SharedCounts, kCaseClassCount> classes;
  };

  static constexpr std::size_t kCountedDeviations = 1 << 16;

  bool strict;
  bool ignore_flags;
  Tininess tininess;
  double timeout_seconds;
  std::array<std::atomic<std::uint64_t>, kSuiteCount> executions;
  std::array<SharedCounts, kSuiteCount> elements;  // of the device and scalar suites
  std::atomic<std::uint64_t> saved_cases;
  std::array<std::atomic<pid_t>, 1 << 12> dismissed;  // fuzzers that are to exit, by their pid
  std::array<std::atomic<std::uint64_t>, kCountedDeviations> deviation_matches;
  std::array<Cell, kCellSlots> cells;

  void dismiss(pid_t fuzzer) { dismissed[fuzzer % dismissed.size()] = fuzzer; }
  bool take_dismissal(pid_t fuzzer) {
    std::atomic<pid_t>& slot = dismissed[fuzzer % dismissed.size()];
    return slot == fuzzer && slot.exchange(0) == fuzzer;
  }
};

// Maps `folder`/board, which starts as zeros. Throws if it is of another size than this build's.
std::shared_ptr<Board> map_board(const std::string& folder, bool create);

// Of the conversions.
FuzzReach reach_of(const Board& board);

}  // namespace castcheck
