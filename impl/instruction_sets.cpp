#include "impl/instruction_sets.h"

#include "impl/highway_targets.h"

#include <hwy/targets.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace castcheck {
namespace {

std::vector<InstructionSet> detect_instruction_sets() {
  const std::int64_t targets = hwy::SupportedTargets();
  std::vector<InstructionSet> sets;
  for (const impl::InstructionSetInfo& row : impl::instruction_sets()) {
    if (row.select_kernel != nullptr && (targets & row.highway_target) == row.highway_target) {
      sets.push_back(row.set);
    }
  }
  return sets;
}

}  // namespace

const impl::InstructionSetInfo* impl::find_instruction_set(InstructionSet set) {
  for (const InstructionSetInfo& row : instruction_sets()) {
    if (row.set == set) return &row;
  }
  return nullptr;
}

void impl::require_supported(InstructionSet set) {
  const auto supported = supported_instruction_sets();
  if (std::find(supported.begin(), supported.end(), set) == supported.end()) {
    std::string message("instruction set ");
    message.append(name(set)).append(" is not available on this machine; choose from");
    for (const InstructionSet choice : supported) message.append(" ").append(name(choice));
    throw std::invalid_argument(message);
  }
}

std::string_view name(InstructionSet set) {
  const impl::InstructionSetInfo* const row = impl::find_instruction_set(set);
  return row != nullptr ? row->name : "unknown";
}

std::span<const InstructionSet> supported_instruction_sets() {
  static const std::vector<InstructionSet> sets = detect_instruction_sets();
  return sets;
}

InstructionSet best_instruction_set() { return supported_instruction_sets().front(); }

}  // namespace castcheck
