// How often inputs went to the larger magnitude, and the tests of that against what is due.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "reports/results.h"

namespace castcheck {

// Of one input; in calls, of one input in one place.
struct DrawCount {
  std::uint64_t input = 0;
  std::uint64_t fraction = 0;  // p, in units of 2^-64
  std::uint64_t lower = 0;     // the two results
  std::uint64_t upper = 0;
  bool negative = false;
  bool subnormal = false;  // in the target
  bool last_step = false;  // of a binade
  int binade = 0;
  std::optional<std::size_t> place;
  std::uint64_t draws = 0;
  std::uint64_t ups = 0;

  double p() const { return static_cast<double>(fraction) * 0x1p-64; }
};

// The share of the larger magnitude that an input should have.
using DueShare = std::function<double(const DrawCount&)>;

struct FailedTest {
  Bias bias;
  std::size_t worst;  // the count that shows it best
};

class DrawTests {
 public:
  // `dispersion` is how many times the variance is that of independent draws. The counts must
  // outlive the tests.
  DrawTests(const Conversion& cell, std::span<const DrawCount> counts, double dispersion);

  // The most significant first. `caution` scales the margin for chance.
  std::vector<FailedTest> failures(const DueShare& due, double tolerance, double caution = 1) const;

  BiasReach reach(double tolerance) const;

 private:
  enum class Kind : std::uint8_t { region, pattern, input, place };

  struct Group {
    Kind kind;
    std::string where;  // empty for an input or a place, which are too many to spell out
    std::vector<std::uint32_t> members;
  };

  struct Sums {
    double draws = 0;
    double ups = 0;
    double due = 0;
    double margin = 0;
  };

  void add_group(Kind kind, std::string where, const std::function<bool(const DrawCount&)>& has);
  void add_regions();
  void add_patterns();
  Sums sums_of(const Group& group, const DueShare& due, double tolerance) const;
  FailedTest failure_of(const Group& group, const Sums& sums, const DueShare& due) const;

  Conversion cell_;
  std::span<const DrawCount> counts_;
  double dispersion_;
  std::vector<Group> groups_;
  std::size_t named_groups_ = 0;  // they come first
};

// A rule for the shares that passes every test, if just one of the known ones does.
std::optional<Cause> cause_of_bias(const DrawTests& tests, std::span<const DrawCount> counts);

}  // namespace castcheck
