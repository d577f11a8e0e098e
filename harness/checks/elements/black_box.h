// The answers of a converter that makes no claim, for `identify`.
#pragma once

#include "harness/targets/target.h"
#include "harness/vectors/answers.h"

namespace castcheck {

struct BlackBox {
  std::vector<Sample> answers;
  // By input, the answers that the target format cannot hold, as values in words. The `got` of
  // their samples means nothing.
  std::map<std::uint64_t, std::string> uncoded;
  std::string failure;  // of a call, in place of the rest
};

BlackBox sample_of_files(Answers files, const Conversion& pair);

// On the inputs of the quick level.
BlackBox sample_of_target(Target& target, const Conversion& cell, std::size_t variant);

}  // namespace castcheck
