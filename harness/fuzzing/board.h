// What a fuzz campaign and its fuzzers share: files that they map, and that outlive a crash.
#pragma once

#include <atomic>
#include <memory>

#include "harness/fuzzing/cells.h"
#include "harness/targets/guard.h"
#include "reports/report.h"

namespace castcheck {

// The environment of a fuzzer that a campaign started.
inline constexpr const char* kFuzzFolderVariable = "CASTCHECK_FUZZ_FOLDER";
inline constexpr const char* kFuzzSeatVariable = "CASTCHECK_FUZZ_SEAT";

// While minimizing, the input that gave a saved case lies beside it.
inline constexpr const char* kFoundInputExtension = ".input";

inline constexpr std::size_t kSuiteCount = 5;
inline constexpr std::size_t kLongestFuzzInput = 4096;

// Mismatches are left to triage, which counts only those that it can reproduce.
struct SharedCounts {
  std::atomic<std::uint64_t> passed;
  std::atomic<std::uint64_t> open;
  std::atomic<std::uint64_t> known;

  void add(const Counts& counts);
  Counts load() const { return {.passed = passed, .open = open, .known = known}; }
};

struct SharedCell {
  std::atomic<bool> abandoned;  // the target has crashed or hung there
  std::atomic<bool> flags_checked;
  std::array<SharedCounts, kCaseClassCount> classes;
};

struct SharedBlockCell {
  std::atomic<bool> abandoned;
  SharedCounts counts;
  std::atomic<std::uint64_t> blocks;
  std::atomic<std::uint64_t> zero_signs;

  void add(const CheckResult& check);
  void add_to(CheckResult& check) const;
};

struct Board {
  static constexpr std::size_t kCountedDeviations = 1 << 16;

  bool strict;
  bool ignore_flags;
  std::optional<Tininess> tininess;
  int bias_bits;
  bool notexact;
  bool minimizing;  // then every input runs, in an abandoned cell too
  std::array<std::atomic<std::uint64_t>, kSuiteCount> executions;
  std::array<SharedCounts, kSuiteCount> elements;  // of the device and scalar suites
  std::atomic<std::uint64_t> saved_cases;
  std::array<std::atomic<std::uint64_t>, kCountedDeviations> deviation_matches;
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

// A shared record for each cell of the campaign. The block cells that are not listed have one
// between them.
class CellBoard {
 public:
  CellBoard(FuzzedCells cells, const std::string& folder, bool create);

  const FuzzedCells& cells() const { return cells_; }
  SharedCell& operator[](const Conversion& cell) const {
    return shared_.get()[cells_.index_of(cell)];
  }
  SharedBlockCell& operator[](const BlockCell& cell) const {
    return shared_blocks_.get()[cells_.blocks().index_of(cell)];
  }
  SharedBlockCell& unlisted_blocks() const {
    return shared_blocks_.get()[cells_.blocks().listed().size()];
  }
  // It is left alone from now on, unless that would take others with it.
  void abandon(const BlockCell& cell) const;
  FuzzReach reach() const;

 private:
  FuzzedCells cells_;
  std::shared_ptr<SharedCell> shared_;
  std::shared_ptr<SharedBlockCell> shared_blocks_;
};

}  // namespace castcheck
