// Ways in which a generator is misused, each as a rule for the share of the larger magnitude.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/judge/draw_counts.h"
#include "model/names.h"

namespace castcheck {
namespace {

struct ShareRule {
  std::string id;
  std::string text;
  DueShare share;
};

std::vector<ShareRule> share_rules() {
  constexpr int kMostBits = 7;
  std::vector<ShareRule> rules = {
      {"not-random:trunc", "is not random: it always takes the smaller magnitude",
       [](const DrawCount& /*c*/) { return 0.0; }},
      {"not-random:nearest", "is not random: it always takes the nearer neighbour",
       [](const DrawCount& c) {
         if (c.p() != 0.5) return std::round(c.p());
         return c.ups == 0 ? 0.0 : 1.0;
       }},
      {"even-odds", "takes either neighbour as often, however near the other is",
       [](const DrawCount& /*c*/) { return 0.5; }},
      {"odds-inverted", "has its odds the wrong way round",
       [](const DrawCount& c) { return 1 - c.p(); }},
      {"odds-inverted:negative", "has its odds the wrong way round for negative inputs",
       [](const DrawCount& c) { return c.negative ? 1 - c.p() : c.p(); }}};
  for (int bits = 1; bits <= kMostBits; ++bits) {
    rules.push_back(
        {fmt::format("random-bits-missing:{}", bits),
         fmt::format("adds {} too few, so its noise spans 1/{} of a step",
                     counted(bits, "random bit"), 1 << bits),
         [=](const DrawCount& c) { return std::max(0.0, 1 - std::ldexp(1 - c.p(), bits)); }});
    for (const char variant : {'a', 'b'}) {
      rules.push_back({fmt::format("round:sr-{}:{}", variant, bits),
                       fmt::format("draws only {}, as sr-{}:{} does", counted(bits, "random bit"),
                                   variant, bits),
                       [=](const DrawCount& c) {
                         const double half = variant == 'b' ? 0.5 : 0;
                         return std::ldexp(std::floor(std::ldexp(c.p(), bits) + half), -bits);
                       }});
    }
  }
  return rules;
}

bool has_one_answer(const DrawCount& count) { return count.ups == 0 || count.ups == count.draws; }

}  // namespace

std::optional<Cause> cause_of_bias(const DrawTests& tests, std::span<const DrawCount> counts) {
  // With fewer inputs, a rule says no more than the measurement.
  constexpr std::size_t kEnoughInputs = 64;
  constexpr double kTolerance = 0x1p-12;
  std::set<std::uint64_t> inputs;
  for (const DrawCount& count : counts) inputs.insert(count.input);
  if (inputs.size() < kEnoughInputs) return std::nullopt;

  std::vector<Cause> fitting;
  for (const ShareRule& rule : share_rules()) {
    // What a rule calls certain must have been so.
    const auto contradicts = [&](const DrawCount& count) {
      const double share = rule.share(count);
      return (share == 0 && count.ups > 0) || (share == 1 && count.ups < count.draws);
    };
    if (std::none_of(counts.begin(), counts.end(), contradicts) &&
        tests.failures(rule.share, kTolerance).empty()) {
      fitting.push_back({.id = rule.id, .text = rule.text});
    }
  }
  if (fitting.size() == 1) return fitting.front();
  if (counts.front().place && std::all_of(counts.begin(), counts.end(), has_one_answer)) {
    return Cause{.id = "same-draws",
                 .text =
                     "gives the same answers whenever a call is repeated, as if its generator "
                     "started afresh each time"};
  }
  return std::nullopt;
}

}  // namespace castcheck
