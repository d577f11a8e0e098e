// The device on packed words and the SIMD kernels.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "castcheck/convert.h"
#include "model/device.h"

namespace castcheck::impl {

class Device {
 public:
  explicit Device(const DeviceSetup& setup = {}, InstructionSet set = best_instruction_set());

  // Any operation, the scalar helpers too. A refused one changes nothing.
  // The namespace is spelled out because the kernels have a Step of their own.
  Outcome execute(const castcheck::Step& step);

 private:
  class Executor;

  DeviceSetup setup_;
  InstructionSet set_;
  // Only what differs from the start is stored, so that no operation's cost grows with the cores.
  std::map<std::uint32_t, std::uint64_t> written_ctrl_;
  std::set<std::uint32_t> overflowed_cores_;
};

}  // namespace castcheck::impl
