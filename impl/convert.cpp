#include "castcheck/convert.h"

#include <algorithm>
#include <stdexcept>

#include "impl/float_environment.h"
#include "impl/pipeline.h"
#include "model/cells.h"
#include "model/format.h"

namespace castcheck {
namespace {

void require_valid(const Conversion& cell, InstructionSet set) {
  if (!is_standard(cell)) {  // naming them throws for numbers that stand for nothing
    static_cast<void>(name(cell.round));
    static_cast<void>(name(cell.profile));
  }
  impl::require_supported(set);
}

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
  require_no_random_bits(conversion);
  require_valid(conversion, set);
  const impl::DefaultFloatEnvironment environment;
  impl::Pipeline(impl::plan_for(conversion), flags != nullptr, set, count)
      .run(input, output, 0, count, flags);
}

void convert_stochastic(const Conversion& conversion, const void* input,
                        const std::uint32_t* random, void* output, Flags* flags, std::size_t count,
                        InstructionSet set) {
  require_given_bits(conversion);
  require_valid(conversion, set);
  if (random == nullptr && count > 0)
    throw std::invalid_argument("convert_stochastic needs a random word for each input");
  const impl::DefaultFloatEnvironment environment;
  impl::Pipeline(impl::plan_for(conversion), flags != nullptr, set, count)
      .run(input, output, 0, count, flags, random);
}

Flags convert_accumulating_flags(const Conversion& conversion, const void* input, void* output,
                                 std::size_t count, InstructionSet set) {
  require_no_random_bits(conversion);
  require_valid(conversion, set);
  const impl::DefaultFloatEnvironment environment;
  const impl::Pipeline pipeline(impl::plan_for(conversion), true, set, count);
  alignas(64) Flags flags[4096];
  Flags all = 0;
  for (std::size_t done = 0; done < count; done += sizeof flags) {
    const std::size_t block = std::min(sizeof flags, count - done);
    pipeline.run(input, output, done, block, flags);
    all |= union_of(flags, block);
  }
  return all;
}

}  // namespace castcheck
