// Which conventions a black box follows, from its answers alone.
#pragma once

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
};

// `answers` must not be empty.
Identity identify(Format from, Format to, std::vector<Sample> answers);

}  // namespace castcheck
