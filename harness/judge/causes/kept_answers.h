// Answers that cannot be asked for again, such as a file's, kept as evidence in bounded memory.
#pragma once

#include <deque>

#include "harness/judge/causes/diagnosis.h"

namespace castcheck {

class KeptAnswers {
 public:
  // In the order of one call, a fault may keep to some elements, a lane or a loop's tail.
  enum class Order : std::uint8_t { of_one_call, any };

  KeptAnswers(const Conversion& cell, const Policy& policy, Order order)
      : first_answers_{cell, policy, {}, false}, order_(order) {}

  void add(const reference::Result& expected, const Sample& answer);

  // Gives the cell's findings their causes, and returns them.
  CellFindings diagnose(Results& results, SearchBudget& budget);

 private:
  // Of one class, right or wrong. Once it is full, it takes only indices with a low hash.
  struct Shelf {
    std::vector<CountedAnswer> answers;
    std::uint64_t highest_hash = ~std::uint64_t{0};
  };

  struct Latest {
    CountedAnswer counted;
    std::size_t shelf;
  };

  void shelve(const Latest& latest);
  void form_first_theory();
  bool sets_aside(const CountedAnswer& wrong);
  std::vector<Row> rows() const;

  // Before any wrong answer is dropped, those so far are diagnosed. From then on each that this
  // does not predict is kept, so that a rare second fault is not lost among a common one's.
  CellEvidence first_answers_;
  std::optional<Diagnosis> first_diagnosis_;
  std::vector<CountedAnswer> surprises_;

  Order order_;
  std::array<Shelf, 2 * kCaseClassCount> shelves_;
  std::deque<Latest> latest_;
  std::uint64_t count_ = 0;
};

}  // namespace castcheck
