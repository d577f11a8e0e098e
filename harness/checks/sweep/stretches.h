// Counts a sweep's verdicts a stretch at a time. Its time and memory do not grow with the number
// of wrong inputs: only the first intervals and a few samples are looked at one by one.
#pragma once

#include "harness/checks/sweep/loops.h"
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
};

class SweepTally {
 public:
  SweepTally(const Conversion& cell, const Policy& policy, std::uint32_t batch);

  void all_as_expected(const Stretch& stretch);
  void unanswered(const Stretch& stretch);
  // Returns which inputs are wrong, as a byte for each, or null if none is.
  const std::uint8_t* judge_stretch(const Stretch& stretch);

  Results finish();

 private:
  using BySort = std::array<std::uint32_t, 3>;

  struct Wrong {
    std::uint64_t count = 0;  // beyond those that the tally has seen
    std::uint64_t stretches = 0;
    Finding intervals;
  };

  BySort sort_inputs(const Stretch& stretch);
  void mark_wrong(const Stretch& stretch);
  Sample answer_at(const Stretch& stretch, std::uint32_t index) const;
  std::uint32_t next_wrong(const Stretch& stretch, std::uint8_t sort, std::uint32_t from) const;
  void count_open(const Stretch& stretch, std::uint8_t sort, std::uint32_t differing);
  void count_wrong(const Stretch& stretch, std::uint8_t sort, std::uint32_t wrong);
  void add_intervals(const Stretch& stretch, std::uint8_t sort, std::uint32_t wrong,
                     Finding& finding) const;
  bool report_one(const Stretch& stretch, std::uint32_t index);

  Conversion cell_;
  const Policy& policy_;
  const SweepLoops& loops_;
  std::size_t size_;
  bool has_known_;
  Tally tally_;
  Bytes sorts_;
  Bytes wrong_;
  std::array<Wrong, kCaseClassCount> by_class_;
};

}  // namespace castcheck
