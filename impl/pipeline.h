// Runs a cell's steps over buffers of any length.
#pragma once

#include <array>
#include <optional>

#include "impl/instruction_sets.h"
#include "impl/plan.h"

namespace castcheck::impl {

// From this length on, a one-byte source may be converted through a table of its 256 results.
inline constexpr std::size_t kTableFromCount = 1024;

class Pipeline {
 public:
  // `set` must be supported. `total_count` is the number of elements that all calls to run() will
  // convert.
  Pipeline(const Conversion& cell, bool with_flags, InstructionSet set, std::size_t total_count);
  Pipeline(const Pipeline&) = delete;  // its steps point into its tables
  Pipeline& operator=(const Pipeline&) = delete;

  // Converts `count` elements from index `first` on. `flags` is null, or receives `count` bytes.
  // `random` has `count` words if the mode takes them.
  void run(const void* input, void* output, std::size_t first, std::size_t count, Flags* flags,
           const std::uint32_t* random = nullptr) const;

 private:
  void tabulate(Format from, bool with_flags);
  void run_granules(const std::uint8_t* input, const std::uint32_t* random, std::uint8_t* output,
                    Flags* flags, std::size_t count) const;
  void run_tail(const std::uint8_t* input, const std::uint32_t* random, std::uint8_t* output,
                Flags* flags, std::size_t count) const;

  const InstructionSetInfo& set_;
  std::size_t input_size_;
  Plan plan_;
  std::optional<Step> flag_look_up_;

  // Left unset unless tabulate() runs.
  alignas(64) std::array<std::uint64_t, 256> wide_results_;
  alignas(64) std::array<std::uint32_t, 256> results_;
  alignas(64) std::array<std::uint32_t, 256> flags_;
};

}  // namespace castcheck::impl
