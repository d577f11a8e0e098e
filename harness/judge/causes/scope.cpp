#include "harness/judge/causes/scope.h"

#include <fmt/format.h>

#include <bit>

#include "harness/judge/causes/regions.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

std::string magnitude_text(Format format, std::uint64_t rank) {
  constexpr int kLongInDecimal = 11;
  const bool beyond = rank > reference::largest_rank(format);
  if (beyond && is_float(format)) return "inf";
  const reference::Exact value = reference::value_at_rank(format, rank);
  if (!value.significand.is_zero() && msb(value.significand) == lsb(value.significand) &&
      std::abs(binade(value)) >= kLongInDecimal) {
    return fmt::format("2^{}", binade(value));
  }
  return value_text(format, reference::encode(format, beyond, rank)).substr(beyond ? 1 : 0);
}

// Each end is given by the rounder of the two values beside it.
std::string ranks_text(Format format, const Interval& ranks) {
  const auto [first, last] = ranks;
  if (first == last) return "inputs of magnitude " + magnitude_text(format, first);
  const bool is_wide = info(format).bits > 8;
  const bool above = is_wide && is_float(format) && first % 2 == 1;
  const bool below = is_wide && last % 4 == 3 && last < reference::largest_rank(format);
  const std::string low =
      (above ? "above " : "at least ") + magnitude_text(format, first - (above ? 1 : 0));
  if (last > reference::largest_rank(format, is_signed_integer(format)))
    return first == 0 ? "inputs other than NaN" : "inputs of magnitude " + low;
  const std::string high =
      (below ? "below " : "at most ") + magnitude_text(format, last + (below ? 1 : 0));
  return "inputs of magnitude " + (first == 0 && has_zero(format) ? high : low + " and " + high);
}

std::string pattern_text(const Scope::Pattern& pattern, const Conversion& cell) {
  const char* const noun = pattern.of_result ? "results" : "inputs";
  const Format format = pattern.of_result ? cell.to : cell.from;
  if (std::has_single_bit(pattern.mask + 1)) {
    return fmt::format("{} that end in binary {:0{}b}", noun, pattern.bits,
                       std::popcount(pattern.mask));
  }
  return fmt::format("{} whose bits under the mask {} are {}", noun, hex_code(format, pattern.mask),
                     hex_code(format, pattern.bits));
}

}  // namespace

std::uint32_t regions_of(Format from, const Row& row) {
  std::uint32_t regions = 0;
  for (std::size_t i = 0; i < kRegions.size(); ++i)
    regions |= kRegions[i].holds(from, row) ? 1U << i : 0;
  return regions;
}

bool Scope::holds(const Row& row, std::uint64_t result) const {
  const bool in_tail = row.tail_width > 0 && row.tail_width <= width;
  if (place != Place::anywhere && in_tail != (place == Place::tail)) return false;
  if (negative && *negative != row.x.negative) return false;
  if (region) return (row.regions >> *region & 1) != 0;
  if (indices && row.index) return indices->first <= *row.index && *row.index <= indices->last;
  if (lane && row.index) return *row.index % lane->width == lane->index;
  if (ranks) return !row.is_nan() && ranks->first <= row.rank && row.rank <= ranks->last;
  return !pattern ||
         ((pattern->of_result ? result : row.answer.input) & pattern->mask) == pattern->bits;
}

int Scope::cost() const {
  return (place != Place::anywhere ? 10 : 0) + (negative ? 10 : 0) + (region ? 10 : 0) +
         (lane ? 15 : 0) + (indices ? (indices->first == indices->last ? 20 : 45) : 0) +
         (patchy ? 25 : 0) + (ranks ? 30 : 0) + (pattern ? 32 + std::popcount(pattern->mask) : 0);
}

std::string scope_text(const Scope& scope, const Conversion& cell) {
  std::string text = scope.region ? kRegions[*scope.region].noun : "inputs";
  if (scope.ranks) text = ranks_text(cell.from, *scope.ranks);
  if (scope.pattern) text = pattern_text(*scope.pattern, cell);
  if (scope.lane)
    text = fmt::format("elements in lane {} of {}", scope.lane->index, scope.lane->width);
  if (scope.indices) {
    const auto [first, last] = *scope.indices;
    text = first == last               ? fmt::format("element {}", first)
           : last == ~std::uint64_t{0} ? fmt::format("elements from {} on", first)
                                       : fmt::format("elements from {} to {}", first, last);
  }
  if (scope.negative) {
    const std::string sign = *scope.negative ? "negative" : "positive";
    text = text.starts_with("results") ? fmt::format("{}, of {} inputs", text, sign)
                                       : sign + ' ' + text;
  }
  if (scope.patchy) text = "some " + text;
  if (scope.place == Scope::Place::anywhere) return text;
  text += scope.place == Scope::Place::body ? " in the vector body" : " in the tail of a call";
  return scope.width > 1 ? fmt::format("{}, as with vectors of {}", text, scope.width) : text;
}

std::string scope_story(const Scope& scope) {
  std::string story;
  if (scope.place != Scope::Place::anywhere)
    story += scope.place == Scope::Place::body ? "@body" : "@tail";
  if (scope.negative) story += *scope.negative ? "@negative" : "@positive";
  if (scope.region) story += std::string("@") + kRegions[*scope.region].name;
  if (scope.lane) story += fmt::format("@lane{}/{}", scope.lane->index, scope.lane->width);
  if (scope.indices) story += fmt::format("@{}", scope.indices->first);
  if (scope.patchy) story += "@some";
  return scope.ranks || scope.pattern ? story + kToldApartByMarks : story;
}

}  // namespace castcheck
