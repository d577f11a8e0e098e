// Targets that are wrong in one chosen way.
#pragma once

#include "harness/targets/builtin.h"
#include "harness/targets/spec.h"
#include "model/elements.h"
#include "reports/json.h"

namespace castcheck {

inline constexpr Conversion kToHalf{Format::f32, Format::f16};

inline std::string timeless_json(Results results) {
  results.seconds.clear();
  return results_to_json(results);
}

// The built-in implementation, with each call's answer tampered with afterwards.
inline TargetSpec tampered(const std::function<void(const Call&)>& tamper) {
  struct Tampered : BuiltinTarget {
    std::function<void(const Call&)> after;
    std::vector<std::string> variants() const override { return {}; }
    void convert(const Call& call) override {
      BuiltinTarget::convert(call);
      after(call);
    }
  };
  const auto open = [tamper] {
    auto target = std::make_unique<Tampered>();
    target->after = tamper;
    return target;
  };
  return {TargetSpec::Kind::plugin, "wrong.so", 60, open, 1e6};
}

inline TargetSpec on_input(std::uint64_t input,
                           const std::function<void(const Call&, std::size_t)>& act) {
  return tampered([=](const Call& call) {
    for (std::size_t i = 0; i < call.count; ++i) {
      if (load_element(call.input, element_size(call.cell.from), i) == input) act(call, i);
    }
  });
}

}  // namespace castcheck
