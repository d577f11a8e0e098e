// Judges the log of a device that cannot be called.
#pragma once

#include <functional>

#include "reports/policy.h"

namespace castcheck {

// Judges the results that a copy of the script `asked` carries. Returns the number of its first
// line that lacks all or part of a result. Throws if its operations are not those that were asked.
std::optional<std::size_t> judge_answered_script(const std::string& asked,
                                                 const std::string& answered, const CheckKey& check,
                                                 const Policy& policy, Results& results);

}  // namespace castcheck
