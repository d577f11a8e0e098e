// Sorts a sweep's answers into runs for the tally, with vector loops.
#pragma once

#include "harness/checks/sweep/forecasts.h"
#include "harness/judge/tally.h"
#include "model/elements.h"

namespace castcheck {

// The part of a piece that lies in one call.
struct Stretch {
  const Piece* piece;
  std::uint32_t first;
  std::uint32_t count;
  const std::uint8_t* expected;
  const std::uint8_t* got;
  const Flags* expected_flags;  // both null if the target has none
  const Flags* got_flags;
};

class StretchSorter {
 public:
  enum class Answers : std::uint8_t { as_expected, to_be_compared, missing };

  StretchSorter(const Sweep& work, const Policy& policy, std::uint32_t batch, Fault fault_of_flags,
                Tally& tally);

  // Returns which inputs are wrong, as a byte for each that is not kRight, or null if none is.
  const std::uint8_t* count(const Stretch& stretch, Answers answers);

 private:
  const std::uint8_t* subclasses();
  std::array<std::uint32_t, 3> inputs_by_subclass();
  bool mark_differing();
  std::optional<Sample> first_answer(std::uint64_t from, std::uint8_t subclass, std::uint8_t mark);
  MarkedAnswers marked_answers(std::uint8_t subclass, std::uint8_t mark);
  void count_differing(std::uint8_t subclass, std::uint8_t mark, std::uint32_t count);
  AnswerRun run_of(std::uint8_t subclass, std::uint8_t mark, std::uint32_t count);

  Conversion cell_;
  Fault fault_of_flags_;
  const Policy& policy_;
  std::size_t size_;
  const SweepLoops& loops_;
  Tally& tally_;
  Forecasts forecasts_;

  // The rest is of the stretch in hand. Each list is filled only when it is needed.
  Stretch stretch_{};
  Bytes subclasses_;
  bool has_subclasses_ = false;
  Bytes differing_;
  bool has_differing_ = false;
  bool has_other_flags_ = false;
};

}  // namespace castcheck
