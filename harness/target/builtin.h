// The optimized library as a target, with one variant for each instruction set.
#pragma once

#include "harness/target/target.h"

namespace castcheck {

class BuiltinTarget : public Target {
 public:
  std::string name() const override { return "built-in"; }
  std::vector<std::string> variants() const override;
  Support support(const Conversion& /*cell*/) const override { return {true, true, true}; }
  void convert(const Call& call) override;
};

}  // namespace castcheck
