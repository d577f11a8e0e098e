// What holds of a vcast whatever its elements are: whether it exists, and how it reads its types.
#pragma once

#include "model/paths.h"

namespace castcheck::reference {

struct VcastRuling {
  std::optional<std::string> refusal;  // then the rest says nothing
  std::vector<Dispute> disputes;
  Format from = Format::f32;  // as the attributes read them
  Format to = Format::f32;
  DeviceRound round = DeviceRound::rint;
  const VerifiedPath* verified = nullptr;  // null if the verifier's table lacks the path
  bool may_round_twice = false;
};

// The compiler builds these pairs from two conversions.
bool may_round_twice(Format from, Format to);

// It does not look at the source's codes, and sets no limit on a tensor's size.
VcastRuling rule_on(const Vcast& op, Product product);

}  // namespace castcheck::reference
