#include "harness/cases/inputs.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <numeric>

#include "castcheck/reference.h"
#include "model/cells.h"
#include "model/format.h"
#include "model/hash.h"
#include "model/standard.h"
#include "model/sweeps.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

constexpr std::size_t kQuickInputs = 16000;
constexpr unsigned kStandardDensity = 8;
constexpr unsigned kExhaustiveDensity = 128;

Codes every_code(Format format) {
  Codes codes(code_mask(format) + 1);
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

// Each list ascends, and so does their union.
Codes joined(const std::vector<Codes>& kinds) {
  Codes codes;
  for (const Codes& kind : kinds) {
    Codes both(codes.size() + kind.size());
    both.erase(std::set_union(codes.begin(), codes.end(), kind.begin(), kind.end(), both.begin()),
               both.end());
    codes = std::move(both);
  }
  return codes;
}

// Keeps `count` of these distinct codes, chosen by hash, in their order.
void thin(Codes& codes, std::size_t count) {
  if (codes.size() <= count) return;
  Codes hashes(codes.size());
  std::transform(codes.begin(), codes.end(), hashes.begin(), mix);
  const auto least_dropped = hashes.begin() + static_cast<std::ptrdiff_t>(count);
  std::nth_element(hashes.begin(), least_dropped, hashes.end());
  std::erase_if(codes, [&](std::uint64_t code) { return mix(code) >= *least_dropped; });
}

// A source with a wider exponent than f32's has too many binades for its share to reach each one.
// Its subnormals are where code that normalises goes wrong one binade at a time.
Codes in_each_subnormal_binade(Format format, std::uint64_t seed) {
  Codes codes;
  if (info(format).exponent_bits <= 8) return codes;
  Random random{seed};
  for (int bit = 0; bit < info(format).mantissa_bits; ++bit) {
    const std::uint64_t first = std::uint64_t{1} << bit;
    for (const std::uint64_t rank : {first, first + random.below(first), 2 * first - 1}) {
      for (const bool negative : {false, true})
        codes.push_back(reference::encode(format, negative, rank));
    }
  }
  sort_distinct(codes);
  return codes;
}

// Of a format that only its padding makes wide.
Codes every_clean_code(Format format) {
  const FormatInfo& row = info(format);
  Codes codes(row.bits - row.padding_bits <= 16 ? 1U << (row.bits - row.padding_bits) : 0);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = i << row.padding_bits;
  return codes;
}

}  // namespace

void sort_distinct(Codes& codes) {
  boost::sort::spreadsort::integer_sort(codes.begin(), codes.end());
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
}

std::uint64_t harmless_input(Format from, Format to) {
  const auto in_source = [&](Format format, std::uint64_t code) {
    return reference::convert({format, from, Round::trunc, true}, code).bits;
  };
  const std::uint64_t one = in_source(Format::boolean, 1);
  if (is_standard(from) && is_standard(to)) return one;
  for (const std::uint64_t input : {one, std::uint64_t{0}, in_source(to, 0),
                                    in_source(to, reference::largest_code(to, false))}) {
    const reference::Result result = reference::convert({from, to}, input);
    if (result.flags == 0 && result.case_class != CaseClass::tiny) return input;
  }
  return one;
}

Codes thinned_inputs(Format from, Format to, std::size_t limit, std::uint64_t seed) {
  if (code_mask(from) < limit) return every_code(from);
  std::vector<Codes> kinds = boundary_kinds(from, to, seed, 1);
  // The small kinds go first, and leave what they do not use to the large ones.
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const Codes& a, const Codes& b) { return a.size() < b.size(); });
  Codes codes;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    Codes fresh;
    std::set_difference(kinds[i].begin(), kinds[i].end(), codes.begin(), codes.end(),
                        std::back_inserter(fresh));
    const std::size_t kinds_left = kinds.size() - i;
    thin(fresh, (limit - codes.size() + kinds_left - 1) / kinds_left);
    const auto added = codes.insert(codes.end(), fresh.begin(), fresh.end());
    std::inplace_merge(codes.begin(), added, codes.end());
  }
  return codes;
}

const Codes& probe_inputs(Format from, Format to) {
  thread_local std::optional<std::pair<std::uint64_t, std::uint64_t>> pair;
  thread_local Codes inputs;
  const std::pair wanted(stable_key(from), stable_key(to));
  if (pair != wanted) inputs = thinned_inputs(from, to, kMatchSampleSize, 0);
  pair = wanted;
  return inputs;
}

Codes level_inputs(Format from, Format to, Level level, std::uint64_t seed) {
  return level_inputs({from, to}, level, seed);
}

Codes level_inputs(const Conversion& cell, Level level, std::uint64_t seed) {
  const Format from = cell.from;
  if (level == Level::quick) {
    return joined(
        {thinned_inputs(from, cell.to, kQuickInputs, seed), in_each_subnormal_binade(from, seed)});
  }
  if (info(from).bits <= 16) return every_code(from);
  const bool dense = level == Level::exhaustive && !can_be_swept(cell);
  std::vector<Codes> kinds =
      boundary_kinds(from, cell.to, seed, dense ? kExhaustiveDensity : kStandardDensity);
  kinds.push_back(every_clean_code(from));
  return joined(kinds);
}

}  // namespace castcheck
