#include "fuzz/counters.h"
#include "harness/fuzzing/session.h"

CASTCHECK_EXTRA_COUNTERS static std::array<std::uint8_t, castcheck::kScenarioCounters> counters;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  castcheck::FuzzSession::instance().operate(castcheck::Suite::device, {data, size}, counters);
  return 0;
}
