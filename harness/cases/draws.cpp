#include "harness/cases/draws.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "model/cells.h"
#include "model/format.h"
#include "model/hash.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

// Picks steps of the target by their lower rank, and then a value of the source within the step.
class StepPicker {
 public:
  StepPicker(Format from, Format to, std::uint64_t seed)
      : from_(from),
        to_(to),
        first_(rank_below({reference::value_at_rank(from, 1)})),
        first_normal_(is_float(to) ? rank_below(reference::least_normal(to)) : 1),
        last_(rank_below(reference::value_at_rank(from, reference::largest_rank(from)))),
        random_{seed, stable_key(from), stable_key(to)} {}

  std::optional<std::uint64_t> next() {
    const bool negative = random_.below(2) == 1;
    const std::uint64_t rank = any_rank(negative);
    const reference::Exact lower = reference::value_at_rank(to_, rank);
    const reference::Exact upper = reference::value_at_rank(to_, reference::Integer(rank) + 1);
    const reference::Exact x = lower + (upper - lower) * reference::Exact{random_.next(), -64};
    const reference::Integer in_source = reference::bracket(from_, x).lower_rank;
    if (in_source > reference::largest_rank(from_) ||
        !(lower < reference::value_at_rank(from_, in_source)))
      return std::nullopt;
    return reference::encode(from_, negative, static_cast<std::uint64_t>(in_source));
  }

 private:
  // At most the largest.
  std::uint64_t rank_below(const reference::Exact& x) const {
    return static_cast<std::uint64_t>(
        std::min<reference::Integer>(reference::bracket(to_, x).lower_rank, top_rank()));
  }

  std::uint64_t top_rank() const {
    return std::max(reference::largest_rank(to_, false), reference::largest_rank(to_, true));
  }

  // Each length in bits is as likely, and so each binade of integers or subnormals.
  std::uint64_t of_any_length(std::uint64_t most) {
    const auto length = static_cast<int>(random_.below(std::bit_width(most) + 1));
    if (length == 0) return 0;
    return std::min(most, (random_.next() | std::uint64_t{1} << 63) >> (64 - length));
  }

  std::uint64_t any_rank(bool negative) {
    const std::uint64_t part = random_.below(8);
    if (part == 0) return std::min(last_, reference::largest_rank(to_, negative));
    if (part <= 2) return of_any_length(std::max<std::uint64_t>(first_normal_, 1) - 1);
    if (!is_float(to_)) {
      const std::uint64_t last_inexact = (std::uint64_t{1} << info(from_).mantissa_bits) - 1;
      return of_any_length(std::min(last_, last_inexact));
    }
    const std::uint64_t least = std::min(std::max(first_, first_normal_), last_);
    return least + random_.below(last_ - least + 1);
  }

  Format from_;
  Format to_;
  std::uint64_t first_;  // of the steps that the source reaches, as is the last
  std::uint64_t first_normal_;
  std::uint64_t last_;
  Random random_;
};

}  // namespace

std::vector<std::uint32_t> randoms_to_try(Round round, std::uint64_t input,
                                          const reference::Placement& placed) {
  const std::uint64_t end = std::uint64_t{random_mask(round)} + 1;
  const std::uint64_t flip = reference::flip_point(round, placed.fraction);
  Random random{input, static_cast<std::uint64_t>(round)};
  std::vector<std::uint32_t> randoms;
  for (const auto& [first, count] : {std::pair(std::uint64_t{0}, flip), {flip, end - flip}}) {
    if (count == 0) continue;
    for (const std::uint64_t offset : {std::uint64_t{0}, random.below(count), count - 1})
      randoms.push_back(static_cast<std::uint32_t>(first + offset));
  }
  randoms.erase(std::unique(randoms.begin(), randoms.end()), randoms.end());
  return randoms;
}

Codes inputs_to_draw(Format from, Format to, std::size_t count, std::uint64_t seed) {
  constexpr std::size_t kTriesForEach = 8;
  StepPicker picker(from, to, seed);
  Codes codes;
  for (std::size_t tries = 0; codes.size() < count && tries < kTriesForEach * count; ++tries) {
    if (const auto code = picker.next()) codes.push_back(*code);
  }
  return codes;
}

}  // namespace castcheck
