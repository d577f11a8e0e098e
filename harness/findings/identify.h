// Which conventions a black box follows, from its answers alone.
#pragma once

#include "harness/checks/elements/black_box.h"
#include "harness/findings/platform_fit.h"
#include "reports/report.h"

namespace castcheck {

struct Convention {
  std::string subject;    // "overflow, negative"
  std::string behaviour;  // "gives infinity (all 412)"
};

struct Identity {
  std::vector<Conversion>
      nearest;  // the cells that fit best, which these answers cannot tell apart
  std::vector<Convention> conventions;
  Report departures;  // from the first of those cells, diagnosed
  PlatformFit platforms;
  std::vector<std::uint64_t> wrongly_uncoded;  // inputs for which that cell binds the result
};

// The box must have answers.
Identity identify(Format from, Format to, BlackBox box);

}  // namespace castcheck
