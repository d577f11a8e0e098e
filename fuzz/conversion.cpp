#include "fuzz/counters.h"
#include "harness/fuzzing/compared_constants.h"
#include "harness/fuzzing/session.h"

using castcheck::FuzzSession;

CASTCHECK_EXTRA_COUNTERS static std::array<std::uint8_t, castcheck::kConversionCounters> counters;

static castcheck::ComparedConstants<std::uint64_t> compared;

// The linker puts these in the place of libFuzzer's hooks for comparisons with a constant.
extern "C" void __sanitizer_cov_trace_cmp8(std::uint64_t a, std::uint64_t b);
extern "C" void __sanitizer_cov_trace_cmp4(std::uint32_t a, std::uint32_t b);
extern "C" void castcheck_compared_64(std::uint64_t constant, std::uint64_t value) {
  compared.note(constant);
  __sanitizer_cov_trace_cmp8(constant, value);
}
extern "C" void castcheck_compared_32(std::uint32_t constant, std::uint32_t value) {
  compared.note(constant);
  __sanitizer_cov_trace_cmp4(constant, value);
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

// libFuzzer's own mutations put those constants at any byte, and ours make them whole inputs.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t capacity, unsigned seed) {
  if (seed % 3 == 0) return LLVMFuzzerMutate(data, size, capacity);
  const bool tries_a_constant = seed % 16 == 1;
  return FuzzSession::instance().mutate(
      data, size, capacity, seed, tries_a_constant ? compared.all() : std::vector<std::uint64_t>());
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzSession::instance().convert({data, size}, counters);
  return 0;
}
