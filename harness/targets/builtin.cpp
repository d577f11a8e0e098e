#include "harness/targets/builtin.h"

#include "castcheck/convert.h"
#include "harness/targets/float_controls.h"

namespace castcheck {

std::vector<std::string> BuiltinTarget::variants() const {
  std::vector<std::string> names;
  for (const InstructionSet set : supported_instruction_sets()) {
    names.emplace_back(castcheck::name(set));
  }
  return names;
}

void BuiltinTarget::convert(const Call& call) {
  const InstructionSet set = supported_instruction_sets()[call.variant];
  std::optional<FloatEnvironmentScope> scope;
  if (call.host != HostMode::usual) {
    scope.emplace();
    set_host_mode(call.host);
  }
  switch (call.flags_mode) {
    case FlagsMode::none:
      castcheck::convert(call.cell, call.input, call.output, call.count, set);
      break;
    case FlagsMode::per_element:
      convert_with_flags(call.cell, call.input, call.output, call.flags, call.count, set);
      break;
    case FlagsMode::accumulated:
      *call.flags = convert_accumulating_flags(call.cell, call.input, call.output, call.count, set);
      break;
  }
}

bool BuiltinTarget::start_device(const DeviceSetup& setup, std::size_t variant) {
  device_ = impl::Device(setup, supported_instruction_sets()[variant]);
  return true;
}

}  // namespace castcheck
