// The optimized library as a target, with one variant for each instruction set.
#pragma once

#include "castcheck/convert.h"
#include "harness/targets/target.h"
#include "impl/device/device.h"
#include "model/hash.h"

namespace castcheck {

class BuiltinTarget : public Target {
 public:
  std::string name() const override { return "built-in"; }
  std::vector<std::string> variants() const override;
  Support support(const Conversion& /*cell*/) const override { return {true, true, true}; }
  void convert(const Call& call) override;
  std::vector<BlockCell> block_cells() const override;
  std::optional<BlockCell> serving(const BlockCell& cell) const override;
  bool is_bit_exact() const override { return true; }
  void convert_blocks(const BlockCall& call) override;
  bool start_device(const DeviceSetup& setup, std::size_t variant) override;
  std::optional<Outcome> execute(const Step& step) override { return device_.execute(step); }
  bool may_refuse_disputed() const override { return false; }

 private:
  void convert_stochastically(const Call& call, InstructionSet set);

  impl::Device device_;
  Random generator_{0};  // for the mode `stochastic`; it runs on from call to call
  std::vector<std::uint32_t> drawn_;
  std::vector<Flags> element_flags_;
};

}  // namespace castcheck
