// Causes that lie in the call, and not in the input.
#pragma once

#include <set>

#include "harness/judge/causes/evidence.h"

namespace castcheck {

// What the wrong answers of a fault of calls have in common.
struct Nature {
  std::string id;
  std::string text;
};

// One that even a single answer shows.
std::optional<Nature> evident_nature(const CellEvidence& evidence, std::span<const Row> wrong);
// Any other; empty if they have nothing in common.
Nature nature_of(const CellEvidence& evidence, const Explanations& list,
                 std::span<const Row> wrong);

// All that is known of a fault of position until it is shown to repeat.
Cause varying_cause(const Nature& nature);

Cause inconsistent_file_cause(std::size_t inputs);
Cause unrepeatable_cause();

// Of a varying one: it has been seen to follow the call.
void blame_position(Cause& cause);

// Takes in what replaying a witness has shown.
class ReplayReader {
 public:
  // Of results that are diagnosed.
  explicit ReplayReader(const Results& results);

  void learn(const FindingKey& key, const Witness& witness, Cause& cause) const;

 private:
  std::set<Conversion> random_cells_;
};

}  // namespace castcheck
