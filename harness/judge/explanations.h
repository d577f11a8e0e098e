// Ways in which converters go wrong, each as a prediction built from the reference.
#pragma once

#include <functional>

#include "castcheck/reference.h"
#include "reports/policy.h"

namespace castcheck {

struct Explanation {
  // How much of a prediction binds.
  enum class Claim : std::uint8_t {
    always,
    sometimes,        // the right answer is possible too
    some_number,      // as `sometimes`, for any finite result
    something_wrong,  // as `sometimes`, for any result at all
  };

  std::string id;  // stable: users name it in known-deviation files
  std::string text;
  // Nothing for an input that it leaves right.
  std::function<std::optional<reference::Result>(std::uint64_t input)> predict;
  Claim claim = Claim::always;

  bool names_one_answer() const { return claim <= Claim::sometimes; }
};

// Those that can apply to the cell, the plainest first.
std::vector<Explanation> explanations_for(const Conversion& cell, const Policy& policy);

// Whether the answer is the predicted one, in its flags too for a fault of flags.
// Nothing if the explanation leaves the input right.
std::optional<bool> predicts(const Explanation& explanation, const Policy& policy,
                             const Conversion& cell, Fault fault, const Sample& answer);

// Whether it is the predicted answer to the bit, with the predicted flags or the right ones.
bool predicts_exactly(const Explanation& explanation, const Policy& policy, const Conversion& cell,
                      const Sample& answer);

}  // namespace castcheck
