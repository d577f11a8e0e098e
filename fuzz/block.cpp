#include "fuzz/counters.h"
#include "harness/fuzzing/compared_constants.h"
#include "harness/fuzzing/session.h"

using castcheck::FuzzSession;

CASTCHECK_EXTRA_COUNTERS static std::array<std::uint8_t, castcheck::kBlockCounters> counters;

static castcheck::ComparedConstants<std::uint32_t> compared;

// The linker puts these in the place of libFuzzer's hooks for comparisons with a constant.
extern "C" void castcheck_compared_32(std::uint32_t constant, std::uint32_t /*value*/) {
  compared.note(constant);
}
extern "C" void castcheck_compared_16(std::uint16_t constant, std::uint16_t /*value*/) {
  compared.note(constant);
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  if (seed % 3 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return FuzzSession::instance().mutate_blocks(data, size, capacity, seed, compared.all());
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzSession::instance().convert_blocks({data, size}, counters);
  return 0;
}
