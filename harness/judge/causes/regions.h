// The named sets of inputs to which a fault may keep.
#pragma once

#include "harness/judge/causes/evidence.h"

namespace castcheck {

struct Region {
  const char* name;
  const char* noun;
  bool (*holds)(Format from, const Row& row);
};

template <CaseClass... kClasses>
bool is_of_class(Format /*from*/, const Row& row) {
  return ((row.right.case_class == kClasses) || ...);
}

template <reference::Placement::Kind kKind>
bool is_of_kind(Format /*from*/, const Row& row) {
  return row.x.kind == kKind;
}

inline bool is_subnormal_input(Format from, const Row& row) {
  return info(from).encoding == Encoding::fixed_field && info(from).low == Low::subnormal &&
         row.rank != 0 && row.rank >> info(from).mantissa_bits == 0;
}

// Of two that fit equally, the earlier is named.
inline constexpr auto kRegions = std::to_array<Region>({
    {"nan", "NaNs", is_of_class<CaseClass::nan>},
    {"infinity", "infinities", is_of_class<CaseClass::infinity>},
    {"zero", "zeros", is_of_class<CaseClass::zero>},
    {"overflow", "inputs that overflow", is_of_class<CaseClass::overflow>},
    {"tiny", "inputs in the target's subnormal range or below", is_of_class<CaseClass::tiny>},
    {"tie", "ties in the normal range", is_of_class<CaseClass::tie>},
    {"rounded", "inputs that are rounded and no ties", is_of_class<CaseClass::rounded>},
    {"exact", "inputs that need no rounding", is_of_class<CaseClass::exact>},
    {"subnormal", "subnormal inputs", is_subnormal_input},
    {"signalling", "signalling NaNs", is_of_kind<reference::Placement::Kind::signalling_nan>},
    {"quiet", "quiet NaNs", is_of_kind<reference::Placement::Kind::quiet_nan>},
    {"special", "NaNs and infinities", is_of_class<CaseClass::nan, CaseClass::infinity>},
    {"beyond", "infinities and inputs that overflow",
     is_of_class<CaseClass::infinity, CaseClass::overflow>},
    {"invalid", "NaNs, infinities and inputs that overflow",
     is_of_class<CaseClass::nan, CaseClass::infinity, CaseClass::overflow>},
    {"normal", "inputs in the target's normal range",
     is_of_class<CaseClass::tie, CaseClass::rounded, CaseClass::exact>},
    {"large", "inputs above the target's subnormal range",
     is_of_class<CaseClass::tie, CaseClass::rounded, CaseClass::exact, CaseClass::overflow>},
    {"finite", "finite inputs",
     is_of_class<CaseClass::zero, CaseClass::tiny, CaseClass::tie, CaseClass::rounded,
                 CaseClass::exact, CaseClass::overflow>},
});

}  // namespace castcheck
