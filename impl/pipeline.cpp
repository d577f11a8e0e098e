#include "impl/pipeline.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "impl/plan.h"
#include "model/elements.h"

namespace castcheck::impl {
namespace {

// Elements per pass when two steps share them, so that they stay in the first-level cache.
constexpr std::size_t kBlock = 1024;

Flags* advance(Flags* flags, std::size_t count) {
  return flags == nullptr ? nullptr : flags + count;
}

struct Plan {
  Conversion cell;
  std::optional<Step> preparation;
  Step result;
};

// Planning takes as long as converting some hundred elements, and callers tend to stay in one cell.
const Plan& plan_for(const Conversion& cell) {
  thread_local std::optional<Plan> last;
  if (!last || last->cell != cell) last = {cell, plan_preparation(cell), plan_result(cell)};
  return *last;
}

}  // namespace

Pipeline::Pipeline(const Conversion& cell, bool with_flags, InstructionSet set,
                   std::size_t total_count)
    : set_(*find_instruction_set(set)), input_size_(element_size(cell.from)) {
  const Plan& plan = plan_for(cell);
  preparation_ = plan.preparation;
  result_ = plan.result;
  // A look-up beats two steps, but not one.
  if (input_size_ == 1 && total_count >= kTableFromCount && preparation_) {
    tabulate(cell.from, with_flags);
  }
}

void Pipeline::tabulate(Format from, bool with_flags) {
  std::array<std::uint8_t, 256> codes;
  std::iota(codes.begin(), codes.end(), 0);
  std::array<Flags, 256> flags;
  run(codes.data(), wide_results_.data(), 0, codes.size(), with_flags ? flags.data() : nullptr);

  const std::size_t size = result_.target_size;
  const void* table = wide_results_.data();
  if (size < sizeof(std::uint32_t)) {
    for (const std::uint8_t code : codes) results_[code] = load_element(table, size, code);
    table = results_.data();
  } else if (size == sizeof(std::uint32_t)) {
    table = std::memcpy(results_.data(), table, sizeof results_);
  }
  preparation_.reset();
  result_ = plan_look_up(from, size, table);
  if (with_flags) {
    std::copy(flags.begin(), flags.end(), flags_.begin());
    flag_look_up_ = plan_look_up(from, sizeof(Flags), flags_.data());
  }
}

void Pipeline::run(const void* input, void* output, std::size_t first, std::size_t count,
                   Flags* flags) const {
  const auto* from = static_cast<const std::uint8_t*>(input) + first * input_size_;
  auto* to = static_cast<std::uint8_t*>(output) + first * result_.target_size;
  const std::size_t whole = count & ~(set_.granule - 1);
  if (whole > 0) run_granules(from, to, flags, whole);
  if (whole < count) {
    run_tail(from + whole * input_size_, to + whole * result_.target_size, advance(flags, whole),
             count - whole);
  }
}

void Pipeline::run_granules(const std::uint8_t* input, std::uint8_t* output, Flags* flags,
                            std::size_t count) const {
  const KernelFunction finish = set_.select_kernel(result_, flags != nullptr);
  if (flag_look_up_) {
    finish(result_, input, output, nullptr, count);
    set_.select_kernel(*flag_look_up_, false)(*flag_look_up_, input, flags, nullptr, count);
  } else if (preparation_) {
    const KernelFunction prepare = set_.select_kernel(*preparation_, flags != nullptr);
    alignas(64) std::uint8_t prepared[kBlock * sizeof(std::uint32_t)];
    for (std::size_t done = 0; done < count; done += kBlock) {
      const std::size_t block = std::min(kBlock, count - done);
      prepare(*preparation_, input + done * input_size_, prepared, nullptr, block);
      finish(result_, prepared, output + done * result_.target_size, advance(flags, done), block);
    }
  } else {
    finish(result_, input, output, flags, count);
  }
}

// Pads to a granule on the stack, so that no vector reaches past the caller's buffers.
void Pipeline::run_tail(const std::uint8_t* input, std::uint8_t* output, Flags* flags,
                        std::size_t count) const {
  alignas(64) std::uint8_t padded_input[kLargestGranule * sizeof(std::uint64_t)];
  alignas(64) std::uint8_t padded_output[kLargestGranule * sizeof(std::uint64_t)];
  Flags padded_flags[kLargestGranule];
  std::memset(padded_input, 0, set_.granule * input_size_);
  std::memcpy(padded_input, input, count * input_size_);
  run_granules(padded_input, padded_output, flags == nullptr ? nullptr : padded_flags,
               set_.granule);
  std::memcpy(output, padded_output, count * result_.target_size);
  if (flags != nullptr) std::memcpy(flags, padded_flags, count);
}

}  // namespace castcheck::impl
