// Runs a cell's steps over buffers of any length.
#pragma once

#include <array>

#include "impl/instruction_sets.h"
#include "impl/plan.h"

namespace castcheck::impl {

// From this length on, a one-byte source may be converted through a table of its 256 results.
inline constexpr std::size_t kTableFromCount = 1024;

// The thread's next call replaces the result.
const Plan& plan_for(const Conversion& cell);

class Pipeline {
 public:
  // `plan` must outlive the pipeline, and `set` be supported. `total_count` is the number of
  // elements that all calls to run() will convert.
  Pipeline(const Plan& plan, bool with_flags, InstructionSet set, std::size_t total_count);
  Pipeline(const Pipeline&) = delete;  // its steps point into its tables
  Pipeline& operator=(const Pipeline&) = delete;

  // Converts `count` elements from index `first` on. `flags` is null, or receives `count` bytes.
  // `random` has `count` words if the mode takes them.
  void run(const void* input, void* output, std::size_t first, std::size_t count, Flags* flags,
           const std::uint32_t* random = nullptr) const;

 private:
  void tabulate(bool with_flags);
  // The buffers must hold whole granules, even if `count` stops short of that.
  void run_granules(const std::uint8_t* input, const std::uint32_t* random, std::uint8_t* output,
                    Flags* flags, std::size_t count) const;
  void run_tail(const std::uint8_t* input, const std::uint32_t* random, std::uint8_t* output,
                Flags* flags, std::size_t count) const;

  const InstructionSetInfo& set_;
  const Plan& plan_;
  bool tabulated_ = false;

  // Left unset unless tabulate() runs.
  Step result_look_up_;
  Step flag_look_up_;
  alignas(64) std::array<std::uint64_t, 256> wide_results_;
  alignas(64) std::array<std::uint32_t, 256> results_;
  alignas(64) std::array<std::uint32_t, 256> flags_;
};

}  // namespace castcheck::impl
