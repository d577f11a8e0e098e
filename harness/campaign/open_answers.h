// What the built-in implementation answers where a target's open answer differs.
#pragma once

#include "reports/results.h"

namespace castcheck {

// For each class's example. The renderers cannot ask the reference themselves.
void add_builtin_open_answers(Results& results);

}  // namespace castcheck
