#include "harness/fuzzing/session.h"

// The target is opened before libFuzzer looks for instrumented modules, and outside any timeout.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  castcheck::FuzzSession::instance();
  return 0;
}
