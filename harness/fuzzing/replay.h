// Cases that come from the fuzzers.
#pragma once

#include "harness/campaign/plan.h"
#include "harness/targets/spec.h"

namespace castcheck {

// Of these files and folders. With `fuzzer`, they are its raw input, and not saved cases.
std::vector<Case> read_cases(const std::vector<std::string>& paths, std::optional<Suite> fuzzer,
                             const TargetSpec& target);

// As plan_of_cases, and able to replay a parser's.
Plan replay_plan(std::vector<Case> cases, Policy policy);

std::string check_of(const ParserCase& saved);

}  // namespace castcheck
