// Faults in the use of a stochastic mode's random bits.
#include <fmt/format.h>

#include "harness/judge/causes/faults.h"
#include "model/names.h"
#include "model/standard.h"
#include "model/stochastic.h"

namespace castcheck {
namespace {

template <class Change>
Explanation with_changed_random(std::string id, std::string text, Change change) {
  const auto apply = [change](Trace& trace) {
    trace.x.random = change(trace.x.random);
    return trace.round(trace.x);
  };
  return {std::move(id), std::move(text), apply, Explanation::Stage::cell};
}

void add_misused_given_bits(Round round, Explanations& list) {
  const int bits = random_bits(round);
  const std::uint32_t most = random_mask(round);
  for (int lost = 1; lost < bits; ++lost) {
    const std::string id = fmt::format("random-bits-missing:{}", lost);
    const auto text = [&](const char* which) {
      return fmt::format("adds only the {} {} of R's {} bits, so its noise spans 1/{} of a step",
                         which, bits - lost, bits, std::uint64_t{1} << lost);
    };
    list.push_back(
        with_changed_random(id, text("low"), [=](std::uint32_t r) { return r & most >> lost; }));
    list.push_back(
        with_changed_random(id, text("high"), [=](std::uint32_t r) { return r >> lost; }));
    list.push_back(with_changed_random(fmt::format("random-bits-ignored:{}", lost),
                                       fmt::format("ignores the low {} of R", counted(lost, "bit")),
                                       [=](std::uint32_t r) { return r >> lost << lost; }));
  }
  list.push_back(with_changed_random(
      "random-inverted", "takes the larger magnitude when R < K, not when K + R carries",
      [=](std::uint32_t r) { return most - r; }));
  list.push_back(with_changed_random("random-off-by-one",
                                     "takes the larger magnitude only when K + R exceeds 2^N",
                                     [](std::uint32_t r) { return r == 0 ? 0 : r - 1; }));
}

// R below the bits that are kept. A target's own generator may have given the least or the most.
std::uint64_t noise_of(const Trace& trace, int dropped_bits) {
  if (trace.cell.round == Round::stochastic)
    return trace.x.random == 0 ? 1 : (std::uint64_t{1} << dropped_bits) - 1;
  const int spare = dropped_bits - random_bits(trace.cell.round);
  return spare >= 0 ? std::uint64_t{trace.x.random} << spare : trace.x.random >> -spare;
}

void add_noise_on_specials(const Conversion& cell, Explanations& list) {
  if (info(cell.to).encoding != Encoding::fixed_field) return;
  const int dropped_bits = info(cell.from).mantissa_bits - info(cell.to).mantissa_bits;
  const bool keeps_top_bits = info(cell.from).bits - info(cell.to).bits == dropped_bits;
  for (const bool shifts : {true, false}) {
    if (shifts && !keeps_top_bits) continue;
    const auto apply = [=](Trace& t) {
      if (t.cell.from != cell.from || t.x.kind < reference::Placement::Kind::infinity) return false;
      const std::uint64_t sum = (t.input + noise_of(t, dropped_bits)) & code_mask(cell.from);
      if (shifts) return t.give_bits(sum >> dropped_bits);
      t.cell.round = Round::trunc;
      return t.read(cell.from, sum);
    };
    list.push_back({.id = "noise-on-specials",
                    .text = "adds its random bits to the codes of NaN and infinity too",
                    .apply = apply,
                    .stage = Explanation::Stage::result,
                    .cost = 9});
  }
}

}  // namespace

std::vector<Round> modes_like(const Conversion& cell) {
  // No fixed rule gives what a generator does, and the bias tells of one that is not used.
  if (cell.round == Round::stochastic) return {cell.round};
  std::vector<Round> modes(kStandardRounds.begin(), kStandardRounds.end());
  for (int variant = 0; takes_random_bits(cell.round) && variant < 3; ++variant)
    modes.push_back(with_given_bits(variant, random_bits(cell.round)));
  return modes;
}

void add_random_bit_faults(const Conversion& cell, Explanations& list) {
  if (takes_random_bits(cell.round)) add_misused_given_bits(cell.round, list);
  if (is_stochastic(cell.round)) add_noise_on_specials(cell, list);
}

}  // namespace castcheck
