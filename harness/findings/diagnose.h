// Finds causes from the samples that findings keep, where nothing better has been done.
#pragma once

#include "harness/judge/causes/diagnosis.h"

namespace castcheck {

// The conversion findings that have wrong answers, and have not been examined.
std::map<Conversion, CellFindings> undiagnosed_findings(Results& results);

// The first cell of each pair of formats, then the second of each, and so on.
std::vector<Conversion> in_turns(const std::map<Conversion, CellFindings>& cells);

void diagnose(Results& results, const Policy& policy);

}  // namespace castcheck
