#include "harness/fuzzing/mutate.h"

#include <algorithm>

#include "castcheck/reference.h"
#include "model/format.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

constexpr std::size_t kMostMutatedElements = 24;

// Between the codes of neighbouring values.
std::uint64_t least_step(Format format) { return padding_mask(format) + 1; }

std::uint64_t carried_over(Format from, Format to, std::uint64_t code) {
  return from == to ? code : reference::convert({from, to, Round::trunc, true}, code).bits;
}

// Anywhere, but often near either end, or just under a power of two, where a carry is due.
std::uint64_t random_rank(Format format, bool negative, Random& random) {
  const std::uint64_t largest = reference::largest_rank(format, negative);
  const std::uint64_t anywhere = largest + 1 == 0 ? random.next() : random.below(largest + 1);
  switch (random.below(5)) {
    case 0: return std::min(largest, random.below(4));
    case 1: return largest - std::min(largest, random.below(3));
    case 2: return anywhere >> random.below(info(format).bits);
    case 3:
      return std::min(largest, anywhere | ((std::uint64_t{1} << info(format).mantissa_bits) - 1));
    default: return anywhere;
  }
}

// A value of the target, or the midpoint above it, written in the source. Within a binade the
// source's codes are evenly spaced, so a midpoint of values is a midpoint of codes.
std::uint64_t target_landmark(const Conversion& cell, Random& random) {
  const Format list = rounds_to_integral(cell.from, cell.to) ? Format::i64 : cell.to;
  const bool negative = random.below(2) != 0;
  const std::uint64_t rank = random_rank(list, negative, random);
  const auto in_source = [&](std::uint64_t r) {
    return carried_over(list, cell.from, reference::encode(list, negative, r));
  };
  const std::uint64_t value = in_source(rank);
  if (random.below(4) == 0) return value;
  if (rank == 0 && is_float(cell.from)) {
    return in_source(1) - (least_step(cell.from) << info(cell.from).mantissa_bits);
  }
  const bool top = rank == reference::largest_rank(list, negative);
  const auto step =
      static_cast<std::int64_t>(top ? value - in_source(rank - 1) : in_source(rank + 1) - value);
  return value + static_cast<std::uint64_t>(top && random.below(2) == 0 ? step : step / 2);
}

std::uint64_t source_special(Format format, Random& random) {
  const bool negative = random.below(2) != 0;
  const std::uint64_t one_bit = std::uint64_t{1}
                                << random.below(std::max(info(format).mantissa_bits, 1));
  switch (random.below(6)) {
    case 0: return has_infinity(format) ? reference::infinity_code(format, negative) : 0;
    case 1: return has_nan(format) ? reference::nan_code(format, negative) : 0;
    // One past the largest value is infinity, and from there any mantissa bit makes a NaN.
    case 2: return reference::largest_code(format, negative) + (1 + one_bit) * least_step(format);
    case 3:
      return reference::encode(format, negative,
                               std::min(one_bit, reference::largest_rank(format)));
    default: return reference::encode(format, negative, random_rank(format, negative, random));
  }
}

// Not at all, by one step, or by a single bit at any position.
std::uint64_t nudged(Format format, std::uint64_t code, Random& random) {
  const std::uint64_t bit = random.below(2) == 0
                                ? least_step(format)
                                : std::uint64_t{1} << random.below(info(format).bits);
  const std::array<std::uint64_t, 3> choices = {code, code + bit, code - bit};
  return choices[random.below(choices.size())] & code_mask(format);
}

std::uint64_t fresh_element(const Conversion& cell, Random& random) {
  if (random.below(4) == 0) return source_special(cell.from, random) & code_mask(cell.from);
  return nudged(cell.from, target_landmark(cell, random), random);
}

void move_within_pair(FuzzedCall& call, std::span<const Conversion> cells, Random& random) {
  const auto by_pair = [](const Conversion& a, const Conversion& b) {
    return Conversion{a.from, a.to} < Conversion{b.from, b.to};
  };
  const auto [first, end] = std::equal_range(cells.begin(), cells.end(), call.cell, by_pair);
  call.cell = first[static_cast<std::ptrdiff_t>(random.below(end - first))];
}

// Mostly on one side of the R at which the result flips, or at an end.
std::uint32_t fresh_random(const Conversion& cell, std::uint64_t input, Random& random) {
  const std::uint64_t flip =
      reference::flip_point(cell.round, reference::place(cell.from, cell.to, input).fraction);
  const std::array<std::uint64_t, 5> choices = {flip, flip - 1, 0, UINT32_MAX, random.next()};
  return choices[random.below(choices.size())] & random_mask(cell.round);
}

// An element that is as it was keeps its R, mostly.
void renew_randoms(FuzzedCall& call, const FuzzedCall& before, Random& random) {
  call.randoms.resize(takes_random_bits(call.cell.round) ? call.elements.size() : 0);
  for (std::size_t i = 0; i < call.randoms.size(); ++i) {
    const bool stays = call.cell == before.cell && i < before.elements.size() &&
                       call.elements[i] == before.elements[i] && random.below(8) != 0;
    if (!stays) call.randoms[i] = fresh_random(call.cell, call.elements[i], random);
  }
}

}  // namespace

void mutate_call(FuzzedCall& call, std::span<const Conversion> cells, Random& random) {
  const FuzzedCall before = call;
  Codes& elements = call.elements;
  std::uint64_t& chosen = elements[random.below(elements.size())];
  switch (random.below(8)) {
    case 0:
    case 1:
      call.cell = cells[random.below(cells.size())];
      call.stretch = 0;
      elements.resize(1 + random.below(kMostMutatedElements));
      for (std::uint64_t& element : elements) element = fresh_element(call.cell, random);
      break;
    case 2: move_within_pair(call, cells, random); break;
    case 3:
      call.offset = random.next();
      call.stretch = random.next();
      break;
    case 4: chosen = nudged(call.cell.from, chosen, random); break;
    case 5: chosen = fresh_element(call.cell, random); break;
    default:
      if (elements.size() >= kMostMutatedElements) elements.resize(1);
      for (int i = 0; i < 4; ++i) elements.push_back(fresh_element(call.cell, random));
  }
  renew_randoms(call, before, random);
}

}  // namespace castcheck
