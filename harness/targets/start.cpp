#include "harness/targets/start.h"

#include "harness/targets/guard.h"
#include "reference/device/ctrl.h"

namespace castcheck {
namespace {

bool write_differing_bits(Target& target, const DeviceSetup& wanted, Start given) {
  const reference::Ctrl has = reference::ctrl_at(given, wanted.product);
  const reference::Ctrl needs = reference::ctrl_at(wanted.start, wanted.product);
  for (const int bit : kSettingBits) {
    for (std::uint32_t core = 0; has.bit(bit) != needs.bit(bit) && core < wanted.cores; ++core) {
      const CallGuard guard;
      const auto outcome = target.execute({SetCtrl{bit, bit, needs.bit(bit) ? 1U : 0U}, core});
      if (!outcome || outcome->refusal) return false;
    }
  }
  return true;
}

}  // namespace

bool bring_to_start(Target& target, const DeviceSetup& setup, std::size_t variant) {
  const auto starts_at = [&](Start start) {
    const CallGuard guard;
    return target.start_device({setup.product, setup.cores, start}, variant);
  };
  if (starts_at(setup.start)) return true;
  for (const Start other : kStarts) {
    if (other != setup.start && starts_at(other) && write_differing_bits(target, setup, other))
      return true;
  }
  return false;
}

}  // namespace castcheck
