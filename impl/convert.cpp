#include "castcheck/convert.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "impl/float_environment.h"
#include "impl/plan.h"
#include "model/cells.h"
#include "model/format.h"

namespace castcheck {
namespace {

using impl::kGranule;

// Elements per pass where a pass writes to the stack. It keeps that data in the first-level cache.
constexpr std::size_t kBlock = 512;

void require_valid(const Conversion& cell, InstructionSet set) {
  if (static_cast<std::size_t>(std::max(cell.from, cell.to)) >= kFormats.size() ||
      static_cast<std::size_t>(cell.round) >= kRoundCount || cell.profile > Profile::ascend) {
    throw std::invalid_argument("the conversion has an unknown format, round mode or profile");
  }
  require_exists(cell);
  const auto supported = supported_instruction_sets();
  if (std::find(supported.begin(), supported.end(), set) == supported.end()) {
    std::string message("instruction set ");
    message.append(name(set)).append(" is not available on this machine; choose from");
    for (const InstructionSet choice : supported) message.append(" ").append(name(choice));
    throw std::invalid_argument(message);
  }
}

// A cell, ready to run on one instruction set.
class Pipeline {
 public:
  Pipeline(const Conversion& cell, bool with_flags, InstructionSet set)
      : preparation_(impl::plan_preparation(cell)),
        result_(impl::plan_result(cell)),
        prepare_(preparation_ ? impl::select_kernel(*preparation_, false, set) : nullptr),
        finish_(impl::select_kernel(result_, with_flags, set)),
        input_size_(element_size(cell.from)) {}

  // Converts the elements from `first` on. `flags` is null, or has room for `count` bytes.
  void run(const void* input, void* output, std::size_t first, std::size_t count,
           Flags* flags) const {
    const auto* from = static_cast<const std::uint8_t*>(input) + first * input_size_;
    auto* to = static_cast<std::uint8_t*>(output) + first * result_.target_size;
    const std::size_t whole = count - count % kGranule;
    if (whole > 0) run_granules(from, to, flags, whole);
    if (whole < count) {
      run_tail(from + whole * input_size_, to + whole * result_.target_size, advance(flags, whole),
               count - whole);
    }
  }

 private:
  static Flags* advance(Flags* flags, std::size_t count) {
    return flags == nullptr ? nullptr : flags + count;
  }

  void run_granules(const std::uint8_t* input, std::uint8_t* output, Flags* flags,
                    std::size_t count) const {
    if (!preparation_) {
      finish_(result_, input, output, flags, count);
      return;
    }
    alignas(64) std::uint8_t prepared[kBlock * sizeof(float)];
    for (std::size_t done = 0; done < count; done += kBlock) {
      const std::size_t block = std::min(kBlock, count - done);
      prepare_(*preparation_, input + done * input_size_, prepared, nullptr, block);
      finish_(result_, prepared, output + done * result_.target_size, advance(flags, done), block);
    }
  }

  // Pads to a granule on the stack, so that no vector reaches past the caller's buffers.
  void run_tail(const std::uint8_t* input, std::uint8_t* output, Flags* flags,
                std::size_t count) const {
    alignas(64) std::uint8_t padded_input[kGranule * sizeof(std::uint64_t)] = {};
    alignas(64) std::uint8_t padded_output[kGranule * sizeof(std::uint64_t)];
    Flags padded_flags[kGranule];
    std::memcpy(padded_input, input, count * input_size_);
    run_granules(padded_input, padded_output, flags == nullptr ? nullptr : padded_flags, kGranule);
    std::memcpy(output, padded_output, count * result_.target_size);
    if (flags != nullptr) std::memcpy(flags, padded_flags, count);
  }

  std::optional<impl::Step> preparation_;
  impl::Step result_;
  impl::KernelFunction prepare_;
  impl::KernelFunction finish_;
  std::size_t input_size_;
};

Flags union_of(const Flags* flags, std::size_t count) {
  Flags columns[16] = {};  // a fixed width, which compilers turn into one vector
  std::size_t done = 0;
  for (; done + sizeof columns <= count; done += sizeof columns) {
    for (std::size_t i = 0; i < sizeof columns; ++i) columns[i] |= flags[done + i];
  }
  Flags all = 0;
  for (const Flags column : columns) all |= column;
  for (; done < count; ++done) all |= flags[done];
  return all;
}

}  // namespace

void convert(const Conversion& conversion, const void* input, void* output, std::size_t count,
             InstructionSet set) {
  convert_with_flags(conversion, input, output, nullptr, count, set);
}

void convert_with_flags(const Conversion& conversion, const void* input, void* output, Flags* flags,
                        std::size_t count, InstructionSet set) {
  require_valid(conversion, set);
  const impl::DefaultFloatEnvironment environment;
  Pipeline(conversion, flags != nullptr, set).run(input, output, 0, count, flags);
}

Flags convert_accumulating_flags(const Conversion& conversion, const void* input, void* output,
                                 std::size_t count, InstructionSet set) {
  require_valid(conversion, set);
  const impl::DefaultFloatEnvironment environment;
  const Pipeline pipeline(conversion, true, set);
  alignas(64) Flags flags[4 * kBlock];
  Flags all = 0;
  for (std::size_t done = 0; done < count; done += sizeof flags) {
    const std::size_t block = std::min(sizeof flags, count - done);
    pipeline.run(input, output, done, block, flags);
    all |= union_of(flags, block);
  }
  return all;
}

}  // namespace castcheck
