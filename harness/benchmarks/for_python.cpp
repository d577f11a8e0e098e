// The kernels for ctypes, so that peers.py times them in the same process as the Python peers.
#include <deque>
#include <functional>
#include <string>

#include "castcheck/convert.h"

using Job = std::function<void()>;

// By `rint`, with saturation off. Null if this machine lacks the instruction set. Names are read
// here, since a timed call takes only a few microseconds.
extern "C" const Job* prepare(const char* from, const char* to, const char* set_name,
                              const void* input, void* output, std::size_t count) {
  using namespace castcheck;
  static std::deque<Job> jobs;
  const Conversion cell{parse_format(from), parse_format(to)};
  for (const InstructionSet set : supported_instruction_sets()) {
    if (name(set) != set_name) continue;
    return &jobs.emplace_back([=] { convert(cell, input, output, count, set); });
  }
  return nullptr;
}

extern "C" void run(const Job* job) { (*job)(); }

extern "C" void repeat(const Job* job, int times) {
  for (int i = 0; i < times; ++i) (*job)();
}

extern "C" const char* best_set() {
  static const std::string best(name(castcheck::best_instruction_set()));
  return best.c_str();
}
