// Reads off the wrong answers which numbers the explanations should be tried with.
#include <fmt/format.h>

#include <bit>
#include <set>

#include "harness/cases/approximate.h"
#include "harness/judge/causes/blocks/explanations.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"

namespace castcheck {
namespace {

class Hints {
 public:
  explicit Hints(const BlockEvidence& evidence) : cell_(evidence.cell), format_(cell_.format) {}

  void take(const KeptBlock& kept) {
    const Block& block = kept.block;
    const std::uint32_t largest = largest_of(cell_.from, block);
    for (std::size_t lane = 0; lane < block.size(); ++lane) {
      if (reference::largest_magnitude(cell_.from, {&block.inputs[lane], 1}) != largest) continue;
      vote("lane-ignored", std::to_string(lane));
      break;
    }
    if (cell_.has_values() || format_.family == BlockFamily::hif4) return;
    const reference::Value scale = reference::scale_value(format_, block.scale, 0);
    if (!scale.is_finite() || scale.negative || scale.is_zero()) return;
    const double value = approximately(scale.magnitude);
    const bool is_high = block.scale > scale_range(cell_.from, block.format, largest).expected;
    if (is_high) vote_for_least(value);
    if (!is_high) vote("scale-at-most", option_text(static_cast<float>(value)));
    if (format_.family != BlockFamily::scaled) return;
    const double limit = approximately(reference::decode(cell_.from, largest).magnitude) / value;
    vote("limit", fmt::format("{:.5g}", limit));
  }

  BlockHints most_voted() const {
    constexpr std::size_t kMostOfAKind = 3;
    std::multimap<std::size_t, std::pair<std::string, std::string>, std::greater<>> by_votes;
    for (const auto& [hint, votes] : votes_) by_votes.emplace(votes, hint);
    BlockHints hints;
    for (const auto& entry : by_votes) {
      if (hints.count(entry.second.first) < kMostOfAKind) hints.insert(entry.second);
    }
    return hints;
  }

 private:
  void vote(const char* kind, const std::string& number) { ++votes_[{kind, number}]; }

  void vote_for_least(double scale) {
    if (format_.family == BlockFamily::nvfp4)
      return vote("least", option_text(static_cast<float>(scale)));
    if (format_.family == BlockFamily::mx) {
      return vote(
          "least",
          option_text(static_cast<float>(std::ldexp(scale, reference::top_binade(format_)))));
    }
    vote("scale-epsilon", fmt::format("{:.3g}", scale));
    // People write such a number with few digits, for the largest magnitude or for the scale.
    const double least = scale * approximately(reference::largest_element(format_));
    const double round = std::strtod(fmt::format("{:.3g}", least).c_str(), nullptr);
    vote("least",
         option_text(static_cast<float>(std::abs(round / least - 1) < 3e-7 ? round : least)));
  }

  BlockCell cell_;
  BlockFormat format_;
  std::map<std::pair<std::string, std::string>, std::size_t> votes_;
};

// The shortest number that every largest magnitude stays within, and would not under half its
// scale.
void add_mx_limit(const BlockEvidence& evidence, BlockHints& hints) {
  double reached = 0;
  double passed = HUGE_VAL;
  for (const KeptBlock* kept : evidence.blocks) {
    const Block& block = kept->block;
    const reference::Value a =
        reference::decode(evidence.cell.from, largest_of(evidence.cell.from, block));
    if (!a.is_finite() || a.is_zero() || block.scale < 0x40 || block.scale > 0xC0) continue;
    const double scaled =
        std::ldexp(approximately(a.magnitude), 0x7F - static_cast<int>(block.scale));
    reached = std::max(reached, scaled);
    passed = std::min(passed, 2 * scaled);
  }
  for (int digits = 0; digits < 4 && reached > 0; ++digits) {
    const double unit = std::pow(10, -digits);
    const double limit = std::ceil(reached / unit * (1 - 0x1p-19)) * unit;
    if (limit > passed * (1 + 0x1p-19)) continue;
    // These would be other rules, but with a band to hide a fault in.
    const bool is_a_rule =
        limit == approximately(reference::largest_element(evidence.cell.format)) ||
        limit == std::ldexp(1, std::ilogb(limit));
    if (!is_a_rule) hints.emplace("limit", option_text(static_cast<float>(limit)));
    return;
  }
}

// The values of fake quantization do not say, so these are the numbers that libraries have.
void add_usual_numbers(const BlockFormat& format, BlockHints& hints) {
  const auto add = [&](const char* kind, std::initializer_list<const char*> numbers) {
    for (const char* number : numbers) {
      const BlockHints::value_type hint(kind, number);
      if (std::find(hints.begin(), hints.end(), hint) == hints.end()) hints.insert(hint);
    }
  };
  add("least", {"0"});
  if (format.family == BlockFamily::nvfp4) add("least", {"2^-9", "2^-6"});
  if (format.family == BlockFamily::scaled)
    add("least", {"1e-04", "1e-05", "1e-06", "1e-08", "1e-10", "1e-12"});
  if (format.family == BlockFamily::mx) {
    for (const int exponent : {-126, -126 + reference::top_binade(format)})
      add("least", {option_text(std::ldexp(1.0F, exponent)).c_str()});
    return;
  }
  add("scale-epsilon", {"1e-05", "1e-06", "1e-08", "1e-12"});
  const auto top = static_cast<float>(approximately(reference::largest_element(format)));
  if (is_integer(format.element))
    add("limit", {option_text(top + 0.5F).c_str(), option_text(top + 1).c_str()});
  add("limit", {"4", "224", "240", "448"});
}

}  // namespace

BlockHints hints_from(const BlockEvidence& evidence) {
  if (!evidence.cell.has_inputs()) return {};
  Hints votes(evidence);
  for (const KeptBlock* kept : evidence.blocks) {
    const auto is_telling = [&](const JudgedAnswer& answer) {
      return answer.wrong && (answer.lane == kScaleLane || evidence.cell.has_values());
    };
    if (std::any_of(kept->answers.begin(), kept->answers.end(), is_telling)) votes.take(*kept);
  }
  BlockHints hints = votes.most_voted();
  if (evidence.cell.format.family == BlockFamily::mx) add_mx_limit(evidence, hints);
  add_usual_numbers(evidence.cell.format, hints);
  return hints;
}

}  // namespace castcheck
