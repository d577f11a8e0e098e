// The inside of a fuzzer: one execution, through the same judge as everything else.
#pragma once

#include <set>

#include "harness/fuzzing/board.h"
#include "harness/fuzzing/decode.h"
#include "harness/targets/target.h"

namespace castcheck {

// The kernels are branch-free, so edges say little. These counters tell libFuzzer what is new.
// Of (pair, mode, saturation, case class) for the standard cells, then hashed for the others:
inline constexpr std::size_t kStandardCellCounters = kStandardFormats.size() *
                                                     kStandardFormats.size() *
                                                     kStandardRounds.size() * 2 * kCaseClassCount;
inline constexpr std::size_t kOtherCellCounters = 1 << 14;
inline constexpr std::size_t kConversionCounters = kStandardCellCounters + kOtherCellCounters;
// Hashed, of (CTRL setting, check, refused), and of (scalar check, answer):
inline constexpr std::size_t kScenarioCounters = 1 << 15;
// Hashed, of (formats, operation, kind of block), and of (options, way of calling, outcome):
inline constexpr std::size_t kBlockCounters = 1 << 14;

// Under a campaign it saves each new finding as a case and goes on. On its own it checks the
// built-in implementation, and aborts at a finding, as libFuzzer expects.
class FuzzSession {
 public:
  static FuzzSession& instance();

  void convert(FuzzBytes bytes, std::span<std::uint8_t> counters);
  void convert_blocks(FuzzBytes bytes, std::span<std::uint8_t> counters);
  void operate(Suite suite, FuzzBytes bytes, std::span<std::uint8_t> counters);
  void parse(FuzzBytes bytes);

  // As LLVMFuzzerCustomMutator. `compared` has constants of the target's, to try as inputs.
  std::size_t mutate(std::uint8_t* data, std::size_t size, std::size_t capacity, unsigned seed,
                     std::span<const std::uint64_t> compared) const;
  std::size_t mutate_blocks(std::uint8_t* data, std::size_t size, std::size_t capacity,
                            unsigned seed, std::span<const std::uint32_t> compared) const;

 private:
  FuzzSession();

  void check_call(ConversionCase saved, std::span<std::uint8_t> counters);
  void check_block_call(const BlockCase& saved, std::span<std::uint8_t> counters);
  bool is_one_of_many(const BlockCell& cell, Fault fault);
  void expect_setup(bool first_of_its_kind);
  void count_execution(Suite suite);
  void record(const Results& results);
  void save(const FindingKey& key, const Finding& finding);

  std::string folder_;
  std::shared_ptr<Board> board_;
  std::optional<CellBoard> shared_cells_;
  std::shared_ptr<Seat> seat_;
  const FatalCalls no_fatal_calls_;
  Policy policy_{.strict = true};
  FuzzedCells cells_{{}};
  std::unique_ptr<Target> target_;
  bool is_users_target_ = false;
  std::set<FindingKey> seen_;
  std::set<Conversion> called_cells_;
  std::set<std::size_t> called_block_cells_;
  std::map<std::tuple<BlockOperation, BlockFamily, Fault>, int> block_findings_;
  std::set<std::size_t> answered_operations_;
};

}  // namespace castcheck
