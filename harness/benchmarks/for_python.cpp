// The kernels for ctypes, so that peers.py times them in the same process as the Python peers.
#include "castcheck/convert.h"

// By `rint`, with saturation off. False if this machine lacks the instruction set.
extern "C" bool convert(const char* from, const char* to, const char* set_name, const void* input,
                        void* output, std::size_t count) {
  using namespace castcheck;
  for (const InstructionSet set : supported_instruction_sets()) {
    if (name(set) != set_name) continue;
    castcheck::convert({parse_format(from), parse_format(to)}, input, output, count, set);
    return true;
  }
  return false;
}
