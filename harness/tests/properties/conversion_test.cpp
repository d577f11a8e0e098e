// Properties of conversion. Each runs on every supported instruction set, and the laws of rounding
// on the reference too. After a failure, the last line of the log names the engine.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "castcheck/convert.h"
#include "castcheck/reference.h"
#include "harness/tests/properties/generators.h"
#include "model/elements.h"
#include "model/names.h"

namespace castcheck::properties {
namespace {

using host::Real;

struct Converted {
  Code code;
  Flags flags = 0;

  friend bool operator==(const Converted&, const Converted&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Converted& outcome) {
    return out << outcome.code << " flags " << flag_names(outcome.flags);
  }
};

// An instruction set, or the reference.
using Engine = std::optional<InstructionSet>;
constexpr Engine kReference;

// Outputs start out like this, so that an element that was never written shows.
constexpr std::uint8_t kUnwritten = 0xA5;

Bytes pack(Format format, const std::vector<Code>& codes) {
  std::vector<std::uint64_t> bits;
  for (const Code& code : codes) bits.push_back(code.bits);
  return to_bytes(format, bits);
}

std::vector<Converted> convert_on(Engine engine, const Conversion& cell,
                                  const std::vector<Code>& inputs) {
  std::vector<Converted> outcomes;
  if (engine == kReference) {
    for (const Code& input : inputs) {
      const reference::Result result = reference::convert(cell, input.bits);
      outcomes.push_back({{cell.to, result.bits}, result.flags});
    }
    return outcomes;
  }
  const std::size_t size = element_size(cell.to);
  Bytes output(inputs.size() * size, kUnwritten);
  Bytes flags(inputs.size(), kUnwritten);
  convert_with_flags(cell, pack(cell.from, inputs).data(), output.data(), flags.data(),
                     inputs.size(), *engine);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    outcomes.push_back({{cell.to, load_element(output.data(), size, i)}, flags[i]});
  }
  return outcomes;
}

void on_each_instruction_set(const std::function<void(InstructionSet)>& check) {
  for (const InstructionSet set : supported_instruction_sets()) {
    RC_LOG() << "on " << name(set) << '\n';
    check(set);
  }
}

void on_each_engine(const std::function<void(Engine)>& check) {
  RC_LOG() << "on the reference\n";
  check(kReference);
  on_each_instruction_set(check);
}

Conversion with_round(Conversion cell, Round round) {
  cell.round = round;
  return cell;
}

// `hybrid` moves even representable values, and the way it goes depends on their low bits.
rc::Gen<Conversion> any_cell_but_hybrid() {
  static const auto kCells =
      cells_where([](const Conversion& cell) { return cell.round != Round::hybrid; });
  return kCells;
}

// The inputs on which a cell respects order: no NaN; nothing negative into bool or e8m0, which drop
// the sign; and nothing out of range where that would wrap or become NaN.
rc::Gen<std::vector<Code>> ordered_inputs_for(const Conversion& cell) {
  const bool drops_sign = cell.to == Format::boolean || cell.to == Format::e8m0;
  const bool loses_order =
      !cell.saturate && (is_integer(cell.to) || (has_nan(cell.to) && !has_infinity(cell.to)));
  const Real low = drops_sign ? 0 : loses_order ? host::lowest(cell.to) : -host::kInfinity;
  const Real high = loses_order ? host::largest(cell.to) : host::kInfinity;
  return inputs_for(cell, [=](Code code) { return clamped(code, low, high); });
}

// Domain: every cell and input.
RC_GTEST_PROP(Conversion, ImplEqualsReference, ()) {
  const Conversion cell = *any_cell();
  const std::vector<Code> inputs = *inputs_for(cell);
  const std::vector<Converted> expected = convert_on(kReference, cell, inputs);
  on_each_instruction_set(
      [&](InstructionSet set) { RC_ASSERT(convert_on(set, cell, inputs) == expected); });
}

// Domain: every cell and input. The pieces go through all three entry points, at any alignment.
RC_GTEST_PROP(Conversion, AnySplitOfABufferGivesTheSameResult, ()) {
  const Conversion cell = *any_cell();
  // Long enough for several of the widest vectors of the narrowest lanes.
  const std::vector<Code> inputs = *rc::gen::scale(3, inputs_for(cell));
  const std::size_t count = inputs.size();
  auto cuts =
      *rc::gen::scale(0.08, rc::gen::container<std::vector<std::size_t>>(any_index(count + 1)))
           .as("cuts");
  std::sort(cuts.begin(), cuts.end());
  cuts.push_back(count);
  const std::size_t skew = *any_index(8).as("bytes of misalignment");

  const auto skewed = [skew](Bytes bytes) {
    bytes.insert(bytes.begin(), skew, kUnwritten);
    return bytes;
  };
  const std::size_t in_size = element_size(cell.from);
  const std::size_t out_size = element_size(cell.to);
  const Bytes source = pack(cell.from, inputs);
  const Bytes skewed_source = skewed(source);

  on_each_instruction_set([&](InstructionSet set) {
    Bytes whole(count * out_size), whole_flags(count);
    convert_with_flags(cell, source.data(), whole.data(), whole_flags.data(), count, set);

    Bytes plain(skew + whole.size(), kUnwritten), flagged = plain, accumulated = plain;
    Bytes flags(count, kUnwritten);
    // From the last piece to the first, so that a write past a piece's end is not covered up.
    for (std::size_t piece = cuts.size(); piece-- > 0;) {
      const std::size_t begin = piece == 0 ? 0 : cuts[piece - 1];
      const std::size_t length = cuts[piece] - begin;
      const std::uint8_t* in = skewed_source.data() + skew + begin * in_size;
      const std::size_t at = skew + begin * out_size;
      convert(cell, in, plain.data() + at, length, set);
      convert_with_flags(cell, in, flagged.data() + at, flags.data() + begin, length, set);
      const int raised = convert_accumulating_flags(cell, in, accumulated.data() + at, length, set);
      RC_ASSERT(raised == std::accumulate(whole_flags.data() + begin,
                                          whole_flags.data() + begin + length, 0, std::bit_or{}));
    }
    const Bytes expected = skewed(whole);
    RC_ASSERT(plain == expected);
    RC_ASSERT(flagged == expected);
    RC_ASSERT(accumulated == expected);
    RC_ASSERT(flags == whole_flags);
  });
}

// Domain: any cell but `hybrid`, on its ordered inputs.
RC_GTEST_PROP(Conversion, IsMonotonic, ()) {
  const Conversion cell = *any_cell_but_hybrid();
  std::vector<Code> inputs = *ordered_inputs_for(cell);
  std::vector<std::pair<Real, std::uint64_t>> by_value;
  for (const Code& input : inputs) by_value.emplace_back(input.value(), input.bits);
  std::sort(by_value.begin(), by_value.end());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].bits = by_value[i].second;

  on_each_engine([&](Engine engine) {
    const std::vector<Converted> results = convert_on(engine, cell, inputs);
    for (std::size_t i = 1; i < results.size(); ++i) {
      RC_ASSERT(results[i - 1].code.value() <= results[i].code.value());
    }
  });
}

// The input truncated to a value of the target, or 1 if the source does not hold that value.
Code held_by_both(const Conversion& cell, Code code) {
  code = clamped(code, host::lowest(cell.to), host::largest(cell.to));
  const Real value = rounds_to_integral(cell.from, cell.to)
                         ? std::trunc(code.value())
                         : host::value_of(cell.to, host::code_toward_zero(cell.to, code.value()));
  code.bits = host::code_toward_zero(cell.from, value);
  if (code.value() != value) code.bits = host::code_toward_zero(cell.from, 1);
  return code;
}

// Domain: any cell but `hybrid`, on finite values that both formats hold; where a format rounds to
// integral values, on those.
RC_GTEST_PROP(Conversion, ExactValuesSurviveAndRaiseNothing, ()) {
  const Conversion cell = *any_cell_but_hybrid();
  const std::vector<Code> inputs =
      *inputs_for(cell, [cell](Code code) { return held_by_both(cell, code); });
  std::vector<Converted> expected;
  for (const Code& input : inputs) {
    expected.push_back({{cell.to, host::code_toward_zero(cell.to, input.value())}});
  }
  on_each_engine([&](Engine engine) { RC_ASSERT(convert_on(engine, cell, inputs) == expected); });
}

// Domain: any cell but `hybrid`, on its ordered inputs. It covers `trunc` and `odd` as well.
RC_GTEST_PROP(Conversion, NearestLiesBetweenFloorAndCeil, ()) {
  static const auto kCells = cells_where([](const Conversion& cell) {
    return cell.round != Round::hybrid && cell.round != Round::floor && cell.round != Round::ceil;
  });
  const Conversion cell = *kCells;
  const std::vector<Code> inputs = *ordered_inputs_for(cell);
  const Real lowest = host::lowest(cell.to);
  const Real largest = host::largest(cell.to);
  on_each_engine([&](Engine engine) {
    const auto floors = convert_on(engine, with_round(cell, Round::floor), inputs);
    const auto ceils = convert_on(engine, with_round(cell, Round::ceil), inputs);
    const auto results = convert_on(engine, cell, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Real x = inputs[i].value();
      const Real floor = floors[i].code.value();
      const Real ceil = ceils[i].code.value();
      RC_ASSERT(floor <= ceil);
      RC_ASSERT(results[i].code == floors[i].code || results[i].code == ceils[i].code);
      // Inside the range they enclose the input too, but for bool, which does not round.
      if (x >= lowest && x <= largest && cell.to != Format::boolean) {
        RC_ASSERT(floor <= x && x <= ceil);
      }
    }
  });
}

Code negated(Code code) {
  code.bits = is_float(code.format) ? code.bits ^ host::bit(info(code.format).bits - 1)
                                    : (0 - code.bits) & code_mask(code.format);
  return code;
}

// Domain: both formats signed, `hybrid` included; inputs that are neither NaN nor zero, and within
// ±largest of each side that is an integer, since two's complement is lopsided.
RC_GTEST_PROP(Conversion, IsSymmetricInSignWithFloorAndCeilSwapped, ()) {
  static const auto kCells =
      cells_where([](const Conversion& cell) { return has_sign(cell.from) && has_sign(cell.to); });
  const Conversion cell = *kCells;
  Real limit = host::kInfinity;
  for (const Format side : {cell.from, cell.to}) {
    if (is_integer(side)) limit = std::min(limit, host::largest(side));
  }
  const Real least = host::magnitude_at(cell.from, 1);
  const std::vector<Code> positives = *inputs_for(cell, [=](Code code) {
    return clamped(code.value() < 0 ? negated(code) : code, least, limit);
  });
  std::vector<Code> negatives;
  for (const Code& input : positives) negatives.push_back(negated(input));
  const Round mirrored = cell.round == Round::floor  ? Round::ceil
                         : cell.round == Round::ceil ? Round::floor
                                                     : cell.round;

  on_each_engine([&](Engine engine) {
    std::vector<Converted> expected = convert_on(engine, cell, positives);
    for (Converted& outcome : expected) {
      // A format without -0 has one zero and one NaN, and neither has a sign.
      if (host::keeps_negative_zero(cell.to) || outcome.code.value() > 0) {
        outcome.code = negated(outcome.code);
      }
    }
    RC_ASSERT(convert_on(engine, with_round(cell, mirrored), negatives) == expected);
  });
}

// Domain: every saturating cell, on its ordered inputs, which there include the infinities.
RC_GTEST_PROP(Conversion, SaturatedResultsStayInRange, ()) {
  static const auto kCells = cells_where([](const Conversion& cell) { return cell.saturate; });
  const Conversion cell = *kCells;
  const std::vector<Code> inputs = *ordered_inputs_for(cell);
  const Real lowest = host::lowest(cell.to);
  const Real largest = host::largest(cell.to);
  on_each_engine([&](Engine engine) {
    const std::vector<Converted> results = convert_on(engine, cell, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Real x = inputs[i].value();
      const Real result = results[i].code.value();
      RC_ASSERT(results[i].code.bits <= code_mask(cell.to));
      RC_ASSERT(lowest <= result && result <= largest);
      if (x > largest || x < lowest) RC_ASSERT(result == std::clamp(x, lowest, largest));
    }
  });
}

// Whether `via` holds the quarter steps of `to`, up to the step past the largest value. It is
// enough to look at both ends of the range and at 1, where `hif8` is finest.
bool has_two_more_bits(Format via, Format to) {
  if (!is_plain_float(via) || !has_negative_zero(via) || to == Format::boolean) {
    return false;
  }
  const std::uint64_t top = host::largest_rank(to);
  for (const std::uint64_t rank : {std::uint64_t{0}, host::rank_at_or_below(to, 1), top}) {
    const Real below = host::magnitude_at(to, rank);
    const Real quarter = is_float(to) ? (host::magnitude_at(to, rank + 1) - below) / 4 : 0.25;
    if (host::magnitude_at(via, host::rank_at_or_below(via, below + 3 * quarter)) - below !=
        3 * quarter) {
      return false;
    }
  }
  return true;
}

std::vector<Format> stops_between(Format from, Format to) {
  static const auto kFiner = [] {
    std::array<std::vector<Format>, kStandardFormats.size()> finer;
    for (std::size_t i = 0; i < kStandardFormats.size(); ++i) {
      for (const FormatInfo& via : kStandardFormats) {
        if (has_two_more_bits(via.format, kStandardFormats[i].format))
          finer[i].push_back(via.format);
      }
    }
    return finer;
  }();
  std::vector<Format> stops = kFiner[static_cast<std::size_t>(to)];
  std::erase(stops, from);
  return stops;
}

// Domain: any cell but `hybrid` and those that round to integral values, through any other format
// with two more bits at every magnitude; inputs within the range of that format, or near the
// target's if it wraps, since low bits are lost far out. Results and flags agree, but for
// underflow, whose threshold needs a third bit.
RC_GTEST_PROP(Conversion, RoundingToOddFirstChangesNothing, ()) {
  static const auto kCells = cells_where([](const Conversion& cell) {
    return cell.round != Round::hybrid && !rounds_to_integral(cell.from, cell.to) &&
           !stops_between(cell.from, cell.to).empty();
  });
  const Conversion cell = *kCells;
  const std::vector<Format> stops = stops_between(cell.from, cell.to);
  const Conversion first = *rc::gen::map(any_index(stops.size()), [=](std::size_t i) {
                              return Conversion{cell.from, stops[i], Round::odd};
                            }).as("first step");
  Conversion second = cell;
  second.from = first.to;
  const bool wraps = is_integer(cell.to) && !cell.saturate;
  const Real limit = wraps ? host::largest(cell.to) + 1 : host::largest(first.to);
  const std::vector<Code> inputs =
      *inputs_for(cell, [=](Code code) { return clamped(code, -limit, limit); });

  const auto without_underflow = [](std::vector<Converted> outcomes) {
    for (Converted& outcome : outcomes) outcome.flags &= ~kUnderflow;
    return outcomes;
  };
  on_each_engine([&](Engine engine) {
    std::vector<Code> halfway;
    for (const Converted& outcome : convert_on(engine, first, inputs))
      halfway.push_back(outcome.code);
    RC_ASSERT(without_underflow(convert_on(engine, second, halfway)) ==
              without_underflow(convert_on(engine, cell, inputs)));
  });
}

}  // namespace
}  // namespace castcheck::properties
