// What the solver is asked about a cell.
#pragma once

#include <bitset>

#include "harness/judge/judge.h"

namespace castcheck {

using CaseClasses = std::bitset<kCaseClassCount>;

inline CaseClasses class_alone(CaseClass case_class) {
  return CaseClasses().set(static_cast<std::size_t>(case_class));
}

// The answers that a cause predicts: those of `cell`, on the input less its ignored bits, or on
// what `first` makes of that.
struct Prediction {
  Conversion cell;
  Expectation expectation;
  std::uint64_t ignored_bits = 0;
  std::optional<Conversion> first;
  Flags spurious = 0;
  bool is_exact = false;  // as in a Deviation
};

// Wrong answers that the solver passes over. Each part that is given narrows it.
struct Excuse {
  Fault fault = Fault::value;
  CaseClasses classes;
  std::vector<Interval> inputs;
  std::vector<Sample> answers;
  std::optional<Prediction> prediction;

  bool takes_any_answer() const { return answers.empty() && !prediction; }
};

struct Question {
  enum class Goal : std::uint8_t {
    wrong,    // an answer that is wrong, in one of the classes below, and not excused
    unknown,  // an answer with an x
    bound,    // an input whose value is not open, and that no excuse leaves free
  };
  // What follows the input into a pipeline.
  enum class Stream : std::uint8_t { any, one_mode, steady };

  Goal goal = Goal::wrong;
  Stream stream = Stream::any;
  std::vector<Excuse> excuses;
  CaseClasses wrong_values = CaseClasses().set();
  CaseClasses wrong_flags = CaseClasses().set();

  CaseClasses& classes(Fault fault) { return fault == Fault::value ? wrong_values : wrong_flags; }
};

}  // namespace castcheck
