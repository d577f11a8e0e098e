// The constants that an instrumented target has compared with. libFuzzer keeps only the last few
// comparisons, and cannot know that a constant must be a whole input, or a block's largest
// magnitude, to matter.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "model/hash.h"

namespace castcheck {

template <class Word>
class ComparedConstants {
 public:
  // From any of the target's threads. The small ones are counts and indices.
  void note(Word constant) {
    if (constant > 0xFF) slots_[mix(constant) % slots_.size()] = constant;
  }

  std::vector<Word> all() const {
    std::vector<Word> constants;
    for (const Word constant : slots_) {
      if (constant != 0) constants.push_back(constant);
    }
    return constants;
  }

 private:
  std::array<std::atomic<Word>, 509> slots_{};
};

}  // namespace castcheck
