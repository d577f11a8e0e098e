// Answers that cannot be asked for again, such as a file's, kept as evidence in bounded memory.
#pragma once

#include <deque>

#include "harness/judge/causes/diagnosis.h"

namespace castcheck {

class KeptAnswers {
 public:
  // In the order of one call, the last answers may have come from a loop's tail.
  enum class Order : std::uint8_t { of_one_call, any };

  KeptAnswers(const Conversion& cell, const Policy& policy, Order order)
      : cell_(cell), policy_(policy), order_(order) {}

  void add(const reference::Result& expected, const Sample& answer);

  // Gives the cell's findings their causes, and returns them.
  CellFindings diagnose(Results& results, SearchBudget& budget);

 private:
  // Of one class, right or wrong. Once it is full, it takes only inputs with a low hash.
  struct Shelf {
    std::vector<CountedAnswer> answers;
    std::uint64_t highest_hash = ~std::uint64_t{0};
  };

  struct Latest {
    Sample answer;
    std::size_t shelf;
  };

  void shelve(const Latest& latest);
  std::vector<Row> take_rows(const CellEvidence& evidence);

  Conversion cell_;
  const Policy& policy_;
  Order order_;
  std::array<Shelf, 2 * kCaseClassCount> shelves_;
  std::deque<Latest> latest_;
  std::uint64_t count_ = 0;
};

}  // namespace castcheck
