#include "harness/judge/draw_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/text/values.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

// The chance that one measurement fails a right converter. A run would need 16,384 of
// them to come to one in a million.
constexpr double kChanceOfFalseAlarm = 1e-6 / 16384;

// A bias of this many margins is missed less than once in a thousand runs.
constexpr double kMarginsToBeSeen = 1.5;

}  // namespace

DrawTests::DrawTests(const Conversion& cell, std::span<const DrawCount> counts, double dispersion)
    : cell_(cell), counts_(counts), dispersion_(dispersion) {
  add_regions();
  add_patterns();
  named_groups_ = groups_.size();
  std::map<std::uint64_t, std::vector<std::uint32_t>> by_input;
  for (std::uint32_t i = 0; i < counts.size(); ++i) {
    by_input[counts[i].input].push_back(i);
    if (counts[i].place) groups_.push_back({Kind::place, "", {i}});
  }
  for (auto& entry : by_input) groups_.push_back({Kind::input, "", std::move(entry.second)});
}

void DrawTests::add_group(Kind kind, std::string where,
                          const std::function<bool(const DrawCount&)>& has) {
  Group group{kind, std::move(where)};
  for (std::uint32_t i = 0; i < counts_.size(); ++i) {
    if (has(counts_[i])) group.members.push_back(i);
  }
  const auto is_same = [&](const Group& other) { return other.members == group.members; };
  if (!group.members.empty() && std::none_of(groups_.begin(), groups_.end(), is_same))
    groups_.push_back(std::move(group));
}

void DrawTests::add_regions() {
  const auto add = [&](const std::string& inputs,
                       const std::function<bool(const DrawCount&)>& has) {
    add_group(Kind::region, "over all " + inputs, has);
    for (const bool negative : {false, true}) {
      add_group(Kind::region, (negative ? "over negative " : "over positive ") + inputs,
                [&](const DrawCount& c) { return c.negative == negative && has(c); });
    }
  };
  add("inputs", [](const DrawCount& /*c*/) { return true; });
  add("inputs in the target's subnormal range or below",
      [](const DrawCount& c) { return c.subnormal; });
  add("inputs in the target's normal range", [](const DrawCount& c) { return !c.subnormal; });
  add("inputs just below a power of two", [](const DrawCount& c) { return c.last_step; });
  for (const std::uint64_t quarter : {0, 1, 2, 3}) {
    add(fmt::format("inputs from {}% to {}% of the way to the larger magnitude", 25 * quarter,
                    25 * quarter + 25),
        [=](const DrawCount& c) { return c.fraction >> 62 == quarter; });
  }
  std::vector<int> binades;
  for (const DrawCount& count : counts_) binades.push_back(count.binade);
  std::sort(binades.begin(), binades.end());
  constexpr std::size_t kBands = 8;
  for (std::size_t band = 0; band < kBands && !binades.empty(); ++band) {
    const int first = binades[(binades.size() - 1) * band / kBands];
    const int last = binades[(binades.size() - 1) * (band + 1) / kBands];
    add_group(Kind::region, fmt::format("over magnitudes from 2^{} to below 2^{}", first, last + 1),
              [=](const DrawCount& c) { return first <= c.binade && c.binade <= last; });
  }
}

// Too few random bits give an error that repeats within a step, and cancels in any region.
void DrawTests::add_patterns() {
  constexpr int kLastBit = 12;
  constexpr std::size_t kLanes = 16;
  for (int bit = 2; bit < kLastBit; ++bit) {
    for (const std::uint64_t pair : {0, 3}) {
      add_group(Kind::pattern,
                fmt::format("over inputs whose discarded bits {} and {} are both {}", bit, bit + 1,
                            pair % 2),
                [=](const DrawCount& c) { return (c.fraction >> (63 - bit)) % 4 == pair; });
    }
  }
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    add_group(Kind::pattern, fmt::format("over elements in lane {} of {}", lane, kLanes),
              [=](const DrawCount& c) { return c.place && *c.place % kLanes == lane; });
  }
}

// The margin is Bernstein's bound, for shares that may each be off by the tolerance.
DrawTests::Sums DrawTests::sums_of(const Group& group, const DueShare& due,
                                   double tolerance) const {
  Sums sums;
  double variance = 0;
  for (const std::uint32_t i : group.members) {
    const DrawCount& count = counts_[i];
    const double share = due(count);
    const auto draws = static_cast<double>(count.draws);
    sums.draws += draws;
    sums.ups += static_cast<double>(count.ups);
    sums.due += draws * share;
    variance += draws * std::min(0.25, share * (1 - share) + tolerance);
  }
  // The named groups share one half of the chance, and the others the rest. Each has two sides.
  const std::size_t peers = group.where.empty() ? groups_.size() - named_groups_ : named_groups_;
  const double log_odds = std::log(4 * static_cast<double>(peers) / kChanceOfFalseAlarm);
  // One place has one draw in each call. Otherwise as many as the dispersion may go together.
  const double together = group.kind == Kind::place
                              ? 1
                              : std::min(dispersion_, static_cast<double>(group.members.size()));
  const double third = together * log_odds / 3;
  sums.margin = third + std::sqrt(third * third + 2 * log_odds * together * variance);
  return sums;
}

FailedTest DrawTests::failure_of(const Group& group, const Sums& sums, const DueShare& due) const {
  const double direction = sums.ups > sums.due ? 1 : -1;
  std::map<std::uint64_t, std::pair<double, double>> by_input;  // excess, and draws
  for (const std::uint32_t i : group.members) {
    const DrawCount& count = counts_[i];
    const auto draws = static_cast<double>(count.draws);
    by_input[count.input].first +=
        direction * (static_cast<double>(count.ups) - draws * due(count));
    by_input[count.input].second += draws;
  }
  const auto excess = [&](std::uint32_t i) {
    const auto [sum, draws] = by_input[counts_[i].input];
    return sum / std::max(draws, 1.0);
  };
  const std::uint32_t worst =
      *std::max_element(group.members.begin(), group.members.end(),
                        [&](auto a, auto b) { return excess(a) < excess(b); });
  const DrawCount& count = counts_[worst];
  std::string where = group.where;
  if (where.empty()) where = "for the input " + value_text(cell_.from, count.input);
  if (group.kind == Kind::place) where += fmt::format(" as element {} of a call", *count.place);
  return {
      {where, static_cast<std::uint64_t>(sums.draws), sums.ups / sums.draws, sums.due / sums.draws},
      worst};
}

std::vector<FailedTest> DrawTests::failures(const DueShare& due, double tolerance,
                                            double caution) const {
  constexpr std::size_t kKept = 3;
  std::multimap<double, std::pair<const Group*, Sums>, std::greater<>> failed;
  for (const Group& group : groups_) {
    const Sums sums = sums_of(group, due, tolerance);
    const double excess = std::abs(sums.ups - sums.due) - tolerance * sums.draws;
    if (excess > caution * sums.margin)
      failed.emplace(excess / sums.margin, std::pair(&group, sums));
  }
  std::vector<FailedTest> kept;
  for (const auto& entry : failed) {
    if (kept.size() == kKept) break;
    kept.push_back(failure_of(*entry.second.first, entry.second.second, due));
  }
  return kept;
}

BiasReach DrawTests::reach(double tolerance) const {
  if (named_groups_ == 0) return {};
  const auto least_seen = [&](const Group& group) {
    const Sums sums = sums_of(group, &DrawCount::p, tolerance);
    return std::min(1.0, tolerance + kMarginsToBeSeen * sums.margin / std::max(sums.draws, 1.0));
  };
  const Sums all = sums_of(groups_.front(), &DrawCount::p, tolerance);
  BiasReach reach{static_cast<std::uint64_t>(all.draws), least_seen(groups_.front()), 0};
  for (const Group& group : groups_) {
    if (group.kind == Kind::region) reach.regional = std::max(reach.regional, least_seen(group));
  }
  return reach;
}

}  // namespace castcheck
