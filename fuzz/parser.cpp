#include "harness/fuzzing/session.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  castcheck::FuzzSession::instance().parse({data, size});
  return 0;
}
