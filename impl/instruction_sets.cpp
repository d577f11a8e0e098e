#include "impl/highway_targets.h"

#include <hwy/targets.h>

#include <vector>

#include "castcheck/convert.h"

namespace castcheck {
namespace {

std::vector<InstructionSet> detect_instruction_sets() {
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<InstructionSet> sets;
  if ((targets & HWY_AVX3) != 0) sets.push_back(InstructionSet::avx512);
  if ((targets & HWY_AVX2) != 0) sets.push_back(InstructionSet::avx2);
  if ((targets & HWY_SSE4) != 0) sets.push_back(InstructionSet::sse4);
  sets.push_back(InstructionSet::portable);
  return sets;
}

}  // namespace

std::string_view name(InstructionSet set) {
  switch (set) {
    case InstructionSet::portable: return "portable";
    case InstructionSet::sse4: return "sse4";
    case InstructionSet::avx2: return "avx2";
    case InstructionSet::avx512: return "avx512";
  }
  return "unknown";
}

std::span<const InstructionSet> supported_instruction_sets() {
  static const std::vector<InstructionSet> sets = detect_instruction_sets();
  return sets;
}

InstructionSet best_instruction_set() { return supported_instruction_sets().front(); }

}  // namespace castcheck
