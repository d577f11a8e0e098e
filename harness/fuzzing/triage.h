// From what the fuzzers left behind to shrunk, diagnosed findings.
#pragma once

#include "harness/fuzzing/stage.h"

namespace castcheck {

// An input that ended a fuzzer.
struct FuzzCrash {
  Case input;
  Suite suite;
  Fault fault;
  std::string last_words;
  std::string log;               // its end; empty for a case that the fuzzer saved and survived
  bool sanitizer_spoke = false;  // the last words are its summary
};

// Replays every saved case and crash in this build, and adds the board's counts.
Report triage(const FuzzStage& stage, const std::vector<FuzzCrash>& crashes, const FuzzPlan& plan,
              const TargetSpec& target, const CampaignOptions& options);

}  // namespace castcheck
