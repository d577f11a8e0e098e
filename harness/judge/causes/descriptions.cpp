#include "harness/judge/causes/descriptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "harness/judge/causes/faults.h"
#include "harness/judge/judge.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/signed.h"

namespace castcheck {
namespace {

constexpr std::string_view kConstantId = "constant:";

// The few values that `of` gives most often.
template <class Of>
std::vector<std::uint64_t> commonest_among(std::span<const Miss> misses, std::size_t most, Of of) {
  std::map<std::uint64_t, std::size_t> counts;
  for (const Miss& miss : misses) ++counts[of(miss)];
  std::vector<std::uint64_t> values;
  for (const auto& entry : counts) values.push_back(entry.first);
  std::stable_sort(values.begin(), values.end(),
                   [&](std::uint64_t a, std::uint64_t b) { return counts[a] > counts[b]; });
  values.resize(std::min(most, values.size()));
  return values;
}

void add_constants(Format to, std::span<const Miss> misses, Explanations& list) {
  const std::uint64_t sign = top_bit(to);
  std::set<std::uint64_t> magnitudes;
  for (const std::uint64_t code :
       commonest_among(misses, 4, [](const Miss& miss) { return miss.row->answer.got; })) {
    const std::string value = code > code_mask(to) ? "no code" : value_text(to, code);
    list.push_back(description(
        std::string(kConstantId) + (code > code_mask(to) ? hex_code(to, code) : value),
        fmt::format("gives {} ({})", hex_code(to, code), value),
        [code](Trace& trace) { return trace.give_bits(code); }, 15));
    if (is_float(to) && has_sign(to) && code <= code_mask(to)) magnitudes.insert(code & ~sign);
  }
  for (const std::uint64_t code : magnitudes) {
    if (code == 0 && !has_negative_zero(to)) continue;
    list.push_back(description(
        fmt::format("{}signed:{}", kConstantId, value_text(to, code)),
        fmt::format("gives {} with the input's sign", value_text(to, code)),
        [=](Trace& trace) { return trace.give_bits(trace.x.negative ? code | sign : code); }, 16));
  }
}

void add_bit_faults(Format to, std::uint64_t mask, Explanations& list) {
  const bool is_sign = mask == top_bit(to) && is_float(to) && has_sign(to);
  const std::string id = is_sign ? "sign" : hex_digits(mask, 1);
  const std::string what = is_sign ? "the sign bit"
                           : std::has_single_bit(mask)
                               ? fmt::format("bit {}", std::countr_zero(mask))
                               : "the bits " + hex_code(to, mask);
  list.push_back(description(
      "bits-flipped:" + id, fmt::format("flips {} of the result", what),
      [mask](Trace& trace) { return trace.give_bits(trace.result.bits ^ mask); }, 20));
  list.push_back(description(
      "bits-cleared:" + id, fmt::format("has {} of the result stuck at 0", what),
      [mask](Trace& trace) { return trace.give_bits(trace.result.bits & ~mask); }, 22));
  list.push_back(description(
      "bits-set:" + id, fmt::format("has {} of the result stuck at 1", what),
      [mask](Trace& trace) { return trace.give_bits(trace.result.bits | mask); }, 22));
}

void add_wrong_bits(Format to, std::span<const Miss> misses, Explanations& list) {
  const auto flipped = [](const Miss& miss) { return miss.predicted.bits ^ miss.row->answer.got; };
  std::vector<std::uint64_t> masks = commonest_among(misses, 2, flipped);
  std::uint64_t all = 0;
  for (const Miss& miss : misses) all |= miss.row->is_nan() ? 0 : flipped(miss);
  // All of them stuck would be a constant.
  if (all != 0 && all != code_mask(to) && std::count(masks.begin(), masks.end(), all) == 0)
    masks.push_back(all);
  for (const std::uint64_t mask : masks) add_bit_faults(to, mask, list);
}

// A zero point, or a table that is off by some rows.
void add_offsets(const Conversion& cell, std::span<const Miss> misses, Explanations& list) {
  const Format to = cell.to;
  const auto difference = [&](const Miss& miss) {
    return (miss.row->answer.got - miss.predicted.bits) & code_mask(to);
  };
  for (const std::uint64_t step : commonest_among(misses, 2, difference)) {
    if (step == 0) continue;
    const bool down = step > (code_mask(to) >> 1) + 1;
    const std::uint64_t size = down ? (0 - step) & code_mask(to) : step;
    const std::string id = fmt::format("offset:{}{}", down ? "-" : "", size);
    const std::string amount = fmt::format("{} too {}", size, down ? "low" : "high");
    list.push_back(description(
        id, "gives a code that is " + amount,
        [=](Trace& trace) { return trace.give_bits((trace.result.bits + step) & code_mask(to)); },
        24));
    if (!is_integer(to) || !cell.saturate) continue;
    const auto add_and_clamp = [=](Trace& trace) {
      if (trace.x.kind > reference::Placement::Kind::zero) return false;
      const Conversion wide{trace.cell.from, Format::i64, trace.cell.round, true};
      const reference::Value whole = reference::decode(
          Format::i64, expected_result({}, wide, trace.input, trace.x.random).bits);
      return trace.read(reference::sum(whole, reference::finite(down, {size})));
    };
    list.push_back(
        description(id, fmt::format("is {} before it clamps", amount), add_and_clamp, 24));
  }
}

std::string flags_in_words(Flags flags) {
  std::string words;
  for (const char c : flag_names(flags))
    words += c == '+' ? std::string(" and ") : std::string(1, c);
  return words;
}

void add_wrong_flags(std::span<const Miss> misses, Explanations& list) {
  const auto both = [](const Miss& miss) -> std::uint64_t {
    const Flags got = miss.row->answer.flags.value_or(0);
    return (miss.predicted.flags & ~got) << 8 | (got & ~miss.predicted.flags);
  };
  list.push_back(description(
      "flags-none", "raises no flags",
      [](Trace& trace) {
        trace.result.flags = 0;
        return true;
      },
      12));
  for (const std::uint64_t change : commonest_among(misses, 3, both)) {
    const auto missing = static_cast<Flags>(change >> 8);
    const auto spurious = static_cast<Flags>(change);
    // The list has those of one flag.
    if (std::popcount(change) < 2 && (spurious == 0 || flag_names(spurious) != "other")) continue;
    const auto apply = [=](Trace& trace) {
      Flags& flags = trace.result.flags;
      if ((flags & missing) != missing) return false;
      flags = (flags & ~missing) | spurious;
      return true;
    };
    const std::string lost = flags_in_words(missing);
    const std::string added = flags_in_words(spurious);
    list.push_back(description(fmt::format("flags-swapped:{:02X}:{:02X}", missing, spurious),
                               missing == 0 ? fmt::format("raises {}", added)
                               : spurious == 0
                                   ? fmt::format("fails to raise {}", lost)
                                   : fmt::format("raises {} in place of {}", added, lost),
                               apply, 14));
  }
}

}  // namespace

Explanation description(std::string id, std::string text, std::function<bool(Trace&)> apply,
                        int cost) {
  // A plus joins two ids.
  std::erase(id, '+');
  return {std::move(id),
          std::move(text),
          std::move(apply),
          Explanation::Stage::result,
          Explanation::Claim::always,
          Explanation::Reach::description,
          cost};
}

Explanations descriptions_of(const CellEvidence& evidence, Aspect aspect,
                             std::span<const Miss> misses, std::span<const Miss> others) {
  const Conversion& cell = evidence.cell;
  Explanations list;
  if (aspect == Aspect::flags) {
    add_wrong_flags(misses, list);
    return list;
  }
  if (evidence.is_of_calls) {
    const auto leave = [](Trace& t) {
      return t.give_bits(unwritten_code(t.cell.to, t.result.bits));
    };
    list.push_back(description("unwritten", "leaves the output unwritten", leave, 12));
  }
  add_constants(cell.to, misses, list);
  if (cell.to == Format::boolean) {
    list.push_back(description(
        "inverted", "gives the opposite answer",
        [](Trace& trace) { return trace.give_bits(trace.result.bits ^ 1); }, 20));
    return list;
  }
  add_scales_and_biases(cell, misses, others, list);
  add_wrong_bits(cell.to, misses, list);
  add_offsets(cell, misses, list);
  return list;
}

bool is_constant(const Explanation& explanation) { return explanation.id.starts_with(kConstantId); }

bool is_fitted_amount(const Explanation& explanation) {
  return explanation.reach == Explanation::Reach::description && explanation.cost == kFittedCost;
}

bool can_follow_a_pattern(const Explanation& explanation) {
  return explanation.reach == Explanation::Reach::description &&
         !explanation.id.starts_with("scaled:") && !explanation.id.starts_with("biased:");
}

bool is_id_without_prediction(std::string_view id) {
  const std::set<std::string_view> kinds = {
      "biased",       "unwritten",     "constant",  "inverted",     "scaled",   "bits-cleared",
      "bits-set",     "bits-flipped",  "offset",    "flags-none",   "position", "varies",
      "unrepeatable", "earlier-calls", "host-mode", "flags-swapped"};
  return kinds.contains(id.substr(0, id.find(':')));
}

}  // namespace castcheck
