// The optimized library as a target, with one variant for each instruction set.
#pragma once

#include "harness/targets/target.h"
#include "impl/device/device.h"

namespace castcheck {

class BuiltinTarget : public Target {
 public:
  std::string name() const override { return "built-in"; }
  std::vector<std::string> variants() const override;
  Support support(const Conversion& /*cell*/) const override { return {true, true, true}; }
  void convert(const Call& call) override;
  bool start_device(const DeviceSetup& setup, std::size_t variant) override;
  std::optional<Outcome> execute(const Step& step) override { return device_.execute(step); }

 private:
  impl::Device device_;
};

}  // namespace castcheck
