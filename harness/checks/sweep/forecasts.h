// Tells a sweep where one wrong answer speaks for a whole run of them before the known deviations.
// Asking a cause about each answer would be a thousand times slower than the sweep.
#pragma once

#include "harness/checks/sweep/loops.h"
#include "harness/checks/sweep/sweep.h"
#include "harness/judge/known.h"

namespace castcheck {

// Wrong answers of one class, among the inputs of one piece.
struct WrongAnswers {
  Fault fault;
  const Piece& piece;
  MarkedAnswers marked;
  std::uint32_t count;
  Sample first;
};

class Forecasts {
 public:
  Forecasts(const Sweep& work, const Policy& policy, std::uint32_t batch);

  // True only if the entry's cause predicts all of them, or none.
  bool are_judged_alike(const KnownInCell::Entry& entry, const WrongAnswers& answers);

 private:
  // What an explanation predicts for the sweep's inputs, in the classes where that can be told.
  struct Forecast {
    std::bitset<kCaseClassCount> classes;
    std::vector<Piece> pieces;
  };

  struct Differences {
    std::uint32_t values = 0;
    std::uint32_t flags = 0;
  };

  enum class Predicts : std::uint8_t { all, none, as_the_first, unknown };

  Forecast forecast_of(const Explanation& explanation) const;
  std::span<const Piece> pieces_for(const Explanation& explanation, const WrongAnswers& answers);
  Differences differences(std::span<const Piece> pieces, const MarkedAnswers& marked);
  bool are_all_the_first(const WrongAnswers& answers);
  Predicts predicts(const Explanation& explanation, const WrongAnswers& answers);

  const Sweep& work_;
  const Policy& policy_;
  std::size_t size_;
  const SweepLoops& loops_;
  std::map<const Explanation*, Forecast> forecasts_;
  Bytes chosen_;
  Bytes differing_;
  std::vector<std::uint64_t> predicted_;
  std::vector<Flags> predicted_flags_;
};

}  // namespace castcheck
