#include "impl/pipeline.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "model/elements.h"
#include "model/standard.h"

namespace castcheck::impl {
namespace {

// Elements per pass when two steps share them, so that they stay in the first-level cache.
constexpr std::size_t kBlock = 2048;

template <class Element>
Element* advance(Element* optional, std::size_t count) {
  return optional == nullptr ? nullptr : optional + count;
}

}  // namespace

// Planning takes as long as converting some hundred elements, and callers tend to stay in one cell.
// Only a standard cell means the same for good.
const Plan& plan_for(const Conversion& cell) {
  thread_local std::optional<Conversion> planned;
  thread_local Plan steps;
  if (planned != cell || !is_standard(cell)) {
    steps = plan(cell);
    planned = cell;
  }
  return steps;
}

Pipeline::Pipeline(const Plan& plan, bool with_flags, InstructionSet set, std::size_t total_count)
    : set_(*find_instruction_set(set)), plan_(plan) {
  // A look-up beats two steps and the general kernels, but no specialised one.
  const bool slow = plan_.preparation || plan_.result.kernel >= Kernel::general_to_float;
  if (plan_.input_size == 1 && total_count >= kTableFromCount && slow) {
    tabulate(with_flags && plan_.raises_flags);
  }
}

void Pipeline::tabulate(bool with_flags) {
  std::array<std::uint8_t, 256> codes;
  std::iota(codes.begin(), codes.end(), 0);
  std::array<Flags, 256> flags;
  run(codes.data(), wide_results_.data(), 0, codes.size(), with_flags ? flags.data() : nullptr);

  const std::size_t size = plan_.result.target_size;
  const void* table = wide_results_.data();
  if (size < sizeof(std::uint32_t)) {
    for (const std::uint8_t code : codes) results_[code] = load_element(table, size, code);
    table = results_.data();
  } else if (size == sizeof(std::uint32_t)) {
    table = std::memcpy(results_.data(), table, sizeof results_);
  }
  result_look_up_ = plan_look_up(plan_.from, size, table);
  if (with_flags) {
    std::copy(flags.begin(), flags.end(), flags_.begin());
    flag_look_up_ = plan_look_up(plan_.from, sizeof(Flags), flags_.data());
  }
  tabulated_ = true;
}

void Pipeline::run(const void* input, void* output, std::size_t first, std::size_t count,
                   Flags* flags, const std::uint32_t* random) const {
  if (flags != nullptr && !plan_.raises_flags) {
    std::fill_n(flags, count, Flags{0});
    flags = nullptr;
  }
  const auto* from = static_cast<const std::uint8_t*>(input) + first * plan_.input_size;
  auto* to = static_cast<std::uint8_t*>(output) + first * plan_.result.target_size;
  const std::size_t whole = count & ~(set_.granule - 1);
  if (whole > 0) run_granules(from, random, to, flags, whole);
  if (whole < count) {
    run_tail(from + whole * plan_.input_size, advance(random, whole),
             to + whole * plan_.result.target_size, advance(flags, whole), count - whole);
  }
}

void Pipeline::run_granules(const std::uint8_t* input, const std::uint32_t* random,
                            std::uint8_t* output, Flags* flags, std::size_t count) const {
  if (tabulated_) {
    set_.select_kernel(result_look_up_, false)(result_look_up_, input, output, nullptr, count);
    if (flags != nullptr)
      set_.select_kernel(flag_look_up_, false)(flag_look_up_, input, flags, nullptr, count);
    return;
  }
  const KernelFunction finish = set_.select_kernel(plan_.result, flags != nullptr);
  if (plan_.preparation) {
    const KernelFunction prepare = set_.select_kernel(*plan_.preparation, flags != nullptr);
    alignas(64) std::uint8_t prepared[kBlock * sizeof(std::uint32_t)];
    for (std::size_t done = 0; done < count; done += kBlock) {
      const std::size_t block = std::min(kBlock, count - done);
      // The second step may read further than the first would write.
      prepare(*plan_.preparation, input + done * plan_.input_size, prepared, nullptr,
              (block + set_.granule - 1) & ~(set_.granule - 1));
      finish(plan_.result, prepared, output + done * plan_.result.target_size, advance(flags, done),
             block);
    }
  } else if (random != nullptr) {
    Step step = plan_.result;
    step.chance.random = random;
    finish(step, input, output, flags, count);
  } else {
    finish(plan_.result, input, output, flags, count);
  }
}

// Pads to a granule on the stack, so that no vector reaches past the caller's buffers.
void Pipeline::run_tail(const std::uint8_t* input, const std::uint32_t* random,
                        std::uint8_t* output, Flags* flags, std::size_t count) const {
  alignas(64) std::uint8_t padded_input[kLargestGranule * sizeof(std::uint64_t)];
  alignas(64) std::uint8_t padded_output[kLargestGranule * sizeof(std::uint64_t)];
  Flags padded_flags[kLargestGranule];
  std::memset(padded_input, 0, set_.granule * plan_.input_size);
  std::memcpy(padded_input, input, count * plan_.input_size);
  std::uint32_t padded_random[kLargestGranule];
  if (random != nullptr) {
    std::fill_n(padded_random, set_.granule, 0);
    std::memcpy(padded_random, random, count * sizeof *random);
  }
  run_granules(padded_input, random == nullptr ? nullptr : padded_random, padded_output,
               flags == nullptr ? nullptr : padded_flags, count);
  std::memcpy(output, padded_output, count * plan_.result.target_size);
  if (flags != nullptr) std::memcpy(flags, padded_flags, count);
}

}  // namespace castcheck::impl
