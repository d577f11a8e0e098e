// A conversion that is planned when it is first used, since most calls need few of theirs.
#pragma once

#include <optional>

#include "impl/pipeline.h"

namespace castcheck::impl {

class LazyCast {
 public:
  // `total_count` is about how many elements all calls will convert.
  LazyCast(const Conversion& cell, InstructionSet set, std::size_t total_count)
      : cell_(cell), set_(set), total_count_(total_count) {}

  void operator()(const void* input, void* output, std::size_t count) {
    if (!pipeline_) pipeline_.emplace(plan_.emplace(plan_for(cell_)), false, set_, total_count_);
    pipeline_->run(input, output, 0, count, nullptr);
  }

 private:
  Conversion cell_;
  InstructionSet set_;
  std::size_t total_count_;
  std::optional<Plan> plan_;
  std::optional<Pipeline> pipeline_;
};

}  // namespace castcheck::impl
