// The platforms that a black box agrees with, or a profile of its own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "castcheck/profiles.h"
#include "reference/placement.h"
#include "reports/results.h"

namespace castcheck {

struct PlacedAnswer {
  Sample answer;
  reference::Placement x;
  const std::string* uncoded = nullptr;
};

struct PlatformFit {
  // Those that give every answer, in open cases too: shipped ones, with no more options than they
  // need, and then the user's own.
  std::vector<Conversion> agreeing;
  // If there is none: a profile that gives every answer, and the cell that goes with it.
  std::optional<ProfileDefinition> own;
  Conversion own_cell;
  std::size_t left_open = 0;  // answers that it allows, and that no value of a field would give
};

// `nearest` are the standard cells that fit best, and give the modes to try. `withheld` is
// the flags that the policy takes from every profile.
PlatformFit fit_platforms(std::span<const Conversion> nearest, Flags withheld,
                          std::span<const PlacedAnswer> answers);

}  // namespace castcheck
