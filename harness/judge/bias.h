// The judge of how often a converter with its own generator takes each neighbour.
// docs/stochastic.md states the tests and their size.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "harness/judge/draw_counts.h"
#include "harness/judge/judge.h"

namespace castcheck {

struct BiasVerdict {
  BiasReach reach;
  std::optional<Witness> witness;  // if there is a bias
  Cause cause;
  double dispersion = 1;  // how many times the variance is that of independent draws
};

class BiasMeter {
 public:
  // The policy must outlive the meter.
  BiasMeter(const Conversion& cell, const Policy& policy) : cell_(cell), policy_(policy) {}

  // For calls that all have the same elements: first each of those, in order, and then the outputs
  // of each call.
  void add_element(const reference::Placement& placed, std::uint64_t input);
  void add_call(const std::uint8_t* output);

  // For a file, whose answers are taken to be independent.
  void add_answer(const Sample& answer);

  BiasVerdict verdict() const;

 private:
  // Of the number of upper neighbours in a call.
  struct Spread {
    double sum = 0;
    double sum_of_squares = 0;
  };

  std::optional<DrawCount> count_for(const reference::Placement& placed, std::uint64_t input) const;
  bool draw(DrawCount& count, std::uint64_t got);
  double dispersion() const;

  Conversion cell_;
  const Policy& policy_;
  std::vector<DrawCount> counts_;
  std::unordered_map<std::uint64_t, std::size_t> by_input_;  // its first count
  std::unordered_set<std::uint64_t> spoiled_;
  std::size_t elements_ = 0;
  std::size_t calls_ = 0;
  std::array<Spread, 3> spreads_;  // for positive inputs, negative ones, and both
};

}  // namespace castcheck
