// Turns a cell into the one or two kernel passes that compute it.
#pragma once

#include <optional>

#include "impl/step.h"
#include "model/rules.h"

namespace castcheck::impl {

struct Plan {
  // The first of two steps, where no kernel converts the pair directly. It writes 32-bit floats
  // that give the same results and flags as the inputs would; its own flags are not used.
  std::optional<Step> preparation;
  Step result;
  Format from;
  std::size_t input_size;
  bool raises_flags;
};

Plan plan(const Conversion& cell);

// `table` has 256 entries: of 64 bits if `target_size` is 8, else of 32.
Step plan_look_up(Format from, std::size_t target_size, const void* table);

// The rest is what the planners' files share.

// No flush, no payload, no random bits, and the like: what the specialised kernels assume.
bool has_common_rules(const Conversion& cell, const Rules& rules);

// Whether `Narrow` gives the pair's results. Its flags also need a sign and a mantissa.
bool narrows(Format from, Format to);

Step plan_general(const Conversion& cell, const Rules& rules);

// Fills in the step's shortcut and batch kernel, where those give its results.
void plan_shortcut(const Conversion& cell, const Rules& rules, Step& step);

}  // namespace castcheck::impl
