#include "harness/cases/boundary.h"

#include <algorithm>
#include <array>
#include <optional>

#include "harness/cases/curated.h"
#include "harness/cases/inputs.h"
#include "model/cells.h"
#include "model/format.h"
#include "model/hash.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

using reference::Exact;
using reference::Integer;

constexpr unsigned kRandomInputs = 8000;

struct Binade {
  Integer first;  // ranks
  Integer last;
};

Binade binade_ranks(Format format, int exponent) {
  return {reference::bracket(format, {1, exponent}).lower_rank,
          reference::bracket(format, {1, exponent + 1}).lower_rank - 1};
}

int least_exponent(Format format) {
  return reference::binade(reference::value_at_rank(format, has_zero(format) ? 1 : 0));
}

int bits_without_padding(Format format) { return info(format).bits - info(format).padding_bits; }

std::uint64_t top_rank(Format format) {
  return std::max(reference::largest_rank(format, false), reference::largest_rank(format, true));
}

int greatest_exponent(Format format) {
  return reference::binade(reference::value_at_rank(format, top_rank(format)));
}

// Works in ranks of the source, which become codes of both signs as they are added.
class BoundaryMaker {
 public:
  BoundaryMaker(Format from, Format to, std::uint64_t seed, unsigned density)
      : from_(from),
        to_(to),
        list_(rounds_to_integral(from, to) ? Format::u64 : to),
        density_(density),
        largest_ranks_{reference::largest_rank(from, false), reference::largest_rank(from, true)},
        least_(std::max(least_exponent(from), least_exponent(list_))),
        greatest_(std::min(greatest_exponent(from), greatest_exponent(list_) + 1)),
        random_{seed, stable_key(from), stable_key(to)} {}

  // The order of the kinds decides how a level shares its inputs among them.
  std::vector<Codes> kinds() {
    const Seedless& seedless = kept_seedless();
    std::vector<Codes> last = has_few_values() ? seedless.around_ranks : around(spread_ranks());
    std::vector<Codes> kinds = seedless.first;
    kinds.insert(kinds.end(),
                 {finished(within_source_binades()), seedless.nans, finished(hybrid_thresholds()),
                  finished(random_in_range()), finished(random_bits())});
    for (Codes& kind : last) kinds.push_back(std::move(kind));
    return kinds;
  }

 private:
  struct Seedless {
    std::vector<Codes> first;
    Codes nans;
    std::vector<Codes> around_ranks;  // of a target that has few
  };

  bool has_few_values() const { return bits_without_padding(list_) <= 16; }

  // A campaign asks twice about each pair, with two seeds.
  const Seedless& kept_seedless() const {
    thread_local std::optional<std::pair<std::uint64_t, std::uint64_t>> pair;
    thread_local Seedless kept;
    const std::pair wanted(stable_key(from_), stable_key(to_));
    if (pair != wanted) {
      kept = {{finished(curated()), finished(extremes()), finished(thresholds()),
               finished(exponents()), finished(low_bits())},
              finished(nans()),
              has_few_values() ? around(every_target_rank()) : std::vector<Codes>()};
    }
    pair = wanted;
    return kept;
  }

  Codes finished(Codes codes) const {
    add_dirty_copies(codes);
    sort_distinct(codes);
    return codes;
  }

  // The target's values of these ranks, the midpoints above them, and what lies beside either.
  std::vector<Codes> around(const std::vector<Integer>& ranks) const {
    std::vector<Codes> kinds(3);
    for (const Integer& rank : ranks) {
      const Exact value = reference::value_at_rank(list_, rank);
      add_with_sides(kinds[0], kinds[2], value);
      add_with_sides(kinds[1], kinds[2],
                     midpoint(value, reference::value_at_rank(list_, rank + 1)));
    }
    for (Codes& kind : kinds) kind = finished(std::move(kind));
    return kinds;
  }

  // A rank outside the source is dropped. One that wrapped around 2^64 is just another input.
  void add(Codes& codes, std::uint64_t rank) const {
    for (const bool negative : {false, true}) {
      if (rank <= largest_ranks_[negative ? 1 : 0]) {
        codes.push_back(reference::encode(from_, negative, rank));
      }
    }
  }

  void add_around(Codes& codes, std::uint64_t rank, unsigned steps) const {
    for (unsigned i = 0; i <= 2 * steps; ++i) add(codes, rank - steps + i);
  }

  // Padding that is not ignored makes a tie none, and infinity a NaN.
  void add_dirty_copies(Codes& codes) const {
    const std::uint64_t padding = padding_mask(from_);
    for (std::size_t i = 0, clean = codes.size(); padding != 0 && i < clean; ++i) {
      const std::uint64_t lot = mix(codes[i]);
      codes.push_back(codes[i] | (lot >> 63 != 0 ? padding : 1 + lot % padding));
    }
  }

  // Of the source value at or below x, if the source reaches that far.
  std::optional<std::uint64_t> source_rank(const Exact& x) const {
    const Integer rank = reference::bracket(from_, x).lower_rank;
    if (rank > top_rank(from_)) return std::nullopt;
    return static_cast<std::uint64_t>(rank);
  }

  void add_with_sides(Codes& at, Codes& beside, const Exact& x) const {
    const auto rank = source_rank(x);
    if (!rank) return;
    add(at, *rank);
    add(beside, *rank - 1);
    add(beside, *rank + 1);
  }

  Exact midpoint_above(const Integer& rank) const {
    return midpoint(reference::value_at_rank(list_, rank),
                    reference::value_at_rank(list_, rank + 1));
  }

  Integer random_rank(const Binade& ranks) {
    return ranks.first + Integer(random_.next()) % (ranks.last - ranks.first + 1);
  }

  std::vector<Integer> every_target_rank() const {
    std::vector<Integer> ranks;
    for (std::uint64_t rank = 0; rank <= top_rank(list_) + 1; ++rank) ranks.emplace_back(rank);
    return ranks;
  }

  // Both parities and the carry into the next binade.
  std::vector<Integer> edge_ranks(int stride = 1) const {
    constexpr int kBinadesAtEachEnd = 64;
    std::vector<Integer> ranks = {0};
    for (int exponent = least_; exponent <= greatest_; ++exponent) {
      const bool is_inner = std::min(exponent - least_, greatest_ - exponent) >= kBinadesAtEachEnd;
      if (is_inner && exponent % stride != 0) continue;
      const Binade binade = binade_ranks(list_, exponent);
      ranks.insert(ranks.end(), {binade.first, binade.first + 1, binade.last});
    }
    return ranks;
  }

  std::vector<Integer> spread_ranks() {
    std::vector<Integer> ranks = edge_ranks();
    for (int exponent = least_; exponent <= greatest_; ++exponent) {
      const Binade binade = binade_ranks(list_, exponent);
      for (unsigned i = 0; i < 4 * density_; ++i) ranks.push_back(random_rank(binade));
    }
    return ranks;
  }

  // A single bit beside a midpoint or above a value: what a lost sticky bit or an earlier rounding
  // gets wrong.
  Codes low_bits() const {
    // Thousands of binades, each with every low bit, would be millions of inputs.
    constexpr int kMostBinades = 300;
    const int stride = std::max(greatest_ - least_, 0) / kMostBinades + 1;
    Codes codes;
    for (const Integer& rank :
         bits_without_padding(list_) <= 8 ? every_target_rank() : edge_ranks(stride)) {
      const auto value = source_rank(reference::value_at_rank(list_, rank));
      const auto middle = source_rank(midpoint_above(rank));
      if (!value || !middle) continue;
      for (std::uint64_t bit = 1; bit != 0 && bit < *middle - *value; bit <<= 1) {
        add(codes, *middle + bit);
        add(codes, *middle - bit);
        add(codes, *value + bit);
      }
    }
    return codes;
  }

  std::vector<Exact> threshold_values() const {
    std::vector<Exact> values;
    std::vector<Integer> ranks = {0, 1, 2, top_rank(list_), reference::largest_rank(list_)};
    if (is_float(list_)) {
      const int least = reference::least_normal_exponent(list_);
      const int precision = reference::mantissa_bits_in_binade(list_, least) + 1;
      // Where tininess after rounding begins, in the directed modes and in the nearest ones.
      values.push_back(Exact{1, least} - Exact{1, least - precision});
      values.push_back(Exact{1, least} - Exact{1, least - precision - 1});
      if (info(list_).low == Low::zero) {
        values.push_back({1, least});
        values.push_back(Exact{1, least} + Exact{1, least - precision});
      }
      values.push_back({1, least_exponent(list_) - 2});
      ranks.push_back(std::max<Integer>(binade_ranks(list_, least).first - 1, 0));
    } else {
      // Where the target wraps, and where a 32- or 64-bit intermediate would.
      const int bits = info(list_).bits;
      for (const int exponent : {bits, bits + 1, 31, 32, 63, 64}) {
        const Integer wrap = reference::power_of_two(exponent);
        ranks.insert(ranks.end(), {wrap - 1, wrap, wrap + reference::largest_rank(list_)});
      }
    }
    for (const Integer& rank : ranks) {
      values.insert(values.end(), {reference::value_at_rank(list_, rank), midpoint_above(rank),
                                   reference::value_at_rank(list_, rank + 1)});
    }
    return values;
  }

  Codes thresholds() const {
    Codes codes;
    for (const Exact& value : threshold_values()) {
      if (const auto rank = source_rank(value)) add_around(codes, *rank, 1);
    }
    return codes;
  }

  Codes extremes() const {
    Codes codes;
    add_around(codes, 0, 2);
    add_around(codes, top_rank(from_), 2);
    if (const auto one = source_rank({1})) add_around(codes, *one, 1);
    if (is_float(from_)) {
      add_around(codes, *source_rank({1, reference::least_normal_exponent(from_)}), 1);
    }
    for (const bool negative : {false, true}) {
      if (has_infinity(from_)) codes.push_back(reference::infinity_code(from_, negative));
      if (has_nan(from_)) codes.push_back(reference::nan_code(from_, negative));
    }
    return codes;
  }

  Codes nans() const {
    Codes codes;
    if (!has_ieee_nans(from_)) return codes;
    for (const bool negative : {false, true}) {
      for (int bit = 0; bit < info(from_).mantissa_bits; ++bit) {
        const std::uint64_t payload = std::uint64_t{1} << (bit + info(from_).padding_bits);
        codes.push_back(reference::infinity_code(from_, negative) | payload);
        codes.push_back(reference::nan_code(from_, negative) | payload);
      }
      codes.push_back(reference::nan_code(from_, negative, ~std::uint64_t{0}));
    }
    return codes;
  }

  Codes exponents() const {
    Codes codes;
    for (int e = least_exponent(from_), last = greatest_exponent(from_); e <= last; ++e) {
      add(codes, *source_rank({1, e}));
    }
    return codes;
  }

  Codes within_source_binades() {
    Codes codes;
    for (int e = least_exponent(from_), last = greatest_exponent(from_); e <= last; ++e) {
      const Binade binade = binade_ranks(from_, e);
      add(codes, static_cast<std::uint64_t>(binade.first + 1));
      add(codes, static_cast<std::uint64_t>((binade.first + binade.last + 1) / 2));
      add(codes, static_cast<std::uint64_t>(binade.last));
      for (unsigned i = 0; i < density_; ++i) {
        add(codes, static_cast<std::uint64_t>(random_rank(binade)));
      }
    }
    return codes;
  }

  // `hybrid` from f32 compares 14 bits of the fraction with the input's low 14 bits. The two
  // overlap, so equality is reached by iterating.
  Codes hybrid_thresholds() {
    Codes codes;
    if (from_ != Format::f32 || to_ != Format::hif8) return codes;
    constexpr std::uint64_t kLow14 = 0x3FFF;
    for (int exponent = least_; exponent <= greatest_; ++exponent) {
      const int shift = 23 - reference::mantissa_bits_in_binade(to_, exponent) - 14;
      for (unsigned i = 0; i < 8 * density_; ++i) {
        auto rank = static_cast<std::uint64_t>(random_rank(binade_ranks(from_, exponent)));
        for (int pass = 0; pass < 3; ++pass) rank = (rank & ~kLow14) | ((rank >> shift) & kLow14);
        add_around(codes, rank, 1);
      }
    }
    return codes;
  }

  // A standard pair's inputs are frozen, so other cells' vectors do not join them.
  Codes curated() const {
    const bool frozen = is_standard(from_) && is_standard(to_);
    Codes codes;
    for (const CuratedVector& vector : curated_vectors()) {
      if (vector.cell.from == from_ && vector.cell.to == to_ &&
          (!frozen || is_standard(vector.cell)))
        codes.push_back(vector.input);
    }
    return codes;
  }

  // Uniform bits seldom land where a narrow target has values.
  Codes random_in_range() {
    std::vector<Binade> binades;
    for (int e = std::max(least_ - 2, least_exponent(from_)); e <= greatest_; ++e) {
      binades.push_back(binade_ranks(from_, e));
    }
    Codes codes;
    for (unsigned i = 0; !binades.empty() && i < kRandomInputs * density_ / 2; ++i) {
      add(codes, static_cast<std::uint64_t>(random_rank(binades[random_.below(binades.size())])));
    }
    return codes;
  }

  Codes random_bits() {
    Codes codes(kRandomInputs * density_);
    for (std::uint64_t& code : codes) code = random_.next() & code_mask(from_);
    return codes;
  }

  Format from_;
  Format to_;
  Format list_;  // whose values the conversion rounds to
  unsigned density_;
  std::array<std::uint64_t, 2> largest_ranks_;  // of the source, by sign
  int least_;  // the binades that both formats reach, if any, and the first that overflows
  int greatest_;
  Random random_;
};

}  // namespace

std::vector<Codes> boundary_kinds(Format from, Format to, std::uint64_t seed, unsigned density) {
  return BoundaryMaker(from, to, seed, density).kinds();
}

}  // namespace castcheck
