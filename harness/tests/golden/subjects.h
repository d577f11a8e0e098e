// The cells whose golden circuits are checked.
#pragma once

#include "reports/policy.h"

namespace castcheck::test {

struct Subject {
  Conversion cell;
  Policy policy;
};

// Every named format on both sides, and some random descriptors, under random rules.
std::vector<Subject> spread_of_subjects();

// Every standard cell, the platform suite's, and many more random ones.
std::vector<Subject> every_subject();

}  // namespace castcheck::test
