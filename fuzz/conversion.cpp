#include "fuzz/counters.h"
#include "harness/fuzzing/session.h"

using castcheck::FuzzSession;

CASTCHECK_EXTRA_COUNTERS static std::array<std::uint8_t, castcheck::kConversionCounters> counters;

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// libFuzzer's own mutations bring in the constants that an instrumented target compares with.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  if (seed % 3 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return FuzzSession::instance().mutate(data, size, capacity, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzSession::instance().convert({data, size}, counters);
  return 0;
}
