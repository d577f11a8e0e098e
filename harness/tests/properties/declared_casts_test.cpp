// Properties over generated formats and profiles, and over the stochastic modes.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <iterator>
#include <random>
#include <sstream>

#include "castcheck/convert.h"
#include "castcheck/profiles.h"
#include "castcheck/reference.h"
#include "harness/cases/inputs.h"
#include "harness/checks/elements/exercise.h"
#include "harness/checks/sweep/sweep.h"
#include "harness/targets/builtin.h"
#include "harness/tests/properties/generators.h"
#include "model/cells.h"
#include "model/descriptor.h"
#include "model/elements.h"
#include "model/names.h"
#include "model/profiles.h"
#include "model/rules.h"
#include "model/stochastic.h"
#include "model/sweeps.h"
#include "reference/tests/any_format.h"
#include "reference/tests/hard_inputs.h"

namespace castcheck::properties {
namespace {

// Most fields keep their defaults, so that the specialised kernels and their shortcuts are met too.
Profile pick_profile() {
  if (*any_index(3) == 0) return shipped_variants()[*any_index(shipped_variants().size())];
  ProfileKeys fields;
  const std::size_t rarity = *rc::gen::element<std::size_t>(1, 4, 12);
  for (const RuleField& field : kRuleFields) {
    std::istringstream list{std::string(field.values)};
    const std::vector<std::string> values{std::istream_iterator<std::string>(list), {}};
    if (*any_index(rarity) == 0) fields[std::string(field.name)] = *rc::gen::elementOf(values);
  }
  RC_LOG() << "profile " << rc::toString(fields) << '\n';
  return define_profile({"generated", fields, {}});
}

Round pick_general_mode() {
  return *any_index(2) == 0 ? Round::rint : kStandardRounds[*any_index(6)];
}

Round pick_given_bits() {
  return with_given_bits(host::pick_between(0, 2), host::pick_between(1, kMostRandomBits));
}

Conversion pick_cell(const std::string& from, const std::string& to, Round round) {
  const Conversion cell{parse_format(from), parse_format(to), round, *any_index(2) == 1,
                        pick_profile()};
  RC_LOG() << command_line_flags(cell) << '\n';
  return cell;
}

std::vector<std::uint64_t> pick_inputs(const Conversion& cell) {
  const auto seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
  std::mt19937_64 engine(seed);
  std::vector<std::uint64_t> inputs(40);
  for (std::uint64_t& input : inputs)
    input = host::draw_input(cell.from, cell.to, std::ref(engine));
  return inputs;
}

// With flags and without, since the shortcuts give none.
void assert_kernels_give(const Conversion& cell, const std::vector<std::uint64_t>& inputs,
                         const std::vector<std::uint32_t>& randoms,
                         const std::vector<reference::Result>& expected) {
  const Bytes source = to_bytes(cell.from, inputs);
  const std::size_t size = element_size(cell.to);
  for (const InstructionSet set : supported_instruction_sets()) {
    for (const bool with_flags : {true, false}) {
      Bytes output(inputs.size() * size, 0xA5);
      Bytes flags(inputs.size(), 0xA5);
      Flags* const wanted = with_flags ? flags.data() : nullptr;
      if (randoms.empty()) {
        convert_with_flags(cell, source.data(), output.data(), wanted, inputs.size(), set);
      } else {
        convert_stochastic(cell, source.data(), randoms.data(), output.data(), wanted,
                           inputs.size(), set);
      }
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const std::uint64_t got = load_element(output.data(), size, i);
        if (got == expected[i].bits && (!with_flags || flags[i] == expected[i].flags)) continue;
        RC_FAIL(std::string(name(set)) + ": " + hex_code(cell.from, inputs[i]) + " gives " +
                hex_digits(got, 2) + (with_flags ? " " + flag_names(flags[i]) : "") + ", not " +
                hex_code(cell.to, expected[i].bits) + " " + flag_names(expected[i].flags));
      }
    }
  }
}

void assert_kernels_equal_reference(const Conversion& cell) {
  const std::vector<std::uint64_t> inputs = pick_inputs(cell);
  std::vector<reference::Result> expected;
  for (const std::uint64_t input : inputs) expected.push_back(reference::convert(cell, input));
  assert_kernels_give(cell, inputs, {}, expected);
}

RC_GTEST_PROP(DeclaredCasts, ImplEqualsReference, ()) {
  const TemporaryDefinitions forgotten;
  const std::string from = *host::any_format_name();
  assert_kernels_equal_reference(pick_cell(from, *host::any_format_name(), pick_general_mode()));
}

// Where the shortcuts and their preconditions are.
RC_GTEST_PROP(DeclaredCasts, ImplEqualsReferenceFromF32IntoAnyFloat, ()) {
  const TemporaryDefinitions forgotten;
  const std::string to = *host::any_float_descriptor(*rc::gen::element(8, 16, 32));
  assert_kernels_equal_reference(pick_cell("f32", to, pick_general_mode()));
}

// The sweep also confirms its oracle against the exact model, and throws if they differ.
RC_GTEST_PROP(DeclaredCasts, ASweepPassesTheBuiltIn, ()) {
  const TemporaryDefinitions forgotten;
  const std::string from = *rc::gen::weightedOneOf<std::string>(
      {{2, rc::gen::element<std::string>("f32", "f32", "tf32", "i32", "u24", "int17")},
       {3, host::any_float_descriptor(32)}});
  const Conversion cell = pick_cell(from, *host::any_format_name(), pick_general_mode());
  if (!can_be_swept(cell)) return;
  constexpr std::uint32_t kCount = 256;
  const auto first = static_cast<std::uint32_t>(pick_inputs(cell)[0]) & ~(kCount - 1);
  BuiltinTarget target;
  const Results results = sweep(target, {cell, first, kCount}, {.strict = true});
  RC_ASSERT(results.cells.at(cell).counts().passed == kCount);
}

// Some pairs have no input that raises no flag, and some no zero or no 1.
RC_GTEST_PROP(DeclaredCasts, TheJudgePassesTheBuiltInInEveryWayOfCalling, ()) {
  if (*any_index(32) != 0) return;  // each takes thousands of calls
  const TemporaryDefinitions forgotten;
  const std::string from = *host::any_format_name();
  const std::string to = *host::any_format_name();
  Conversion cell = pick_cell(
      from, to, *rc::gen::element(pick_general_mode(), pick_given_bits(), Round::stochastic));
  if (!exists(cell)) cell.round = Round::rint;
  BuiltinTarget target;
  const Policy strict{.strict = true};
  const Codes inputs = thinned_inputs(cell.from, cell.to, 64, 1);
  const Results results = exercise(target, {{&cell, 1}, inputs, strict});
  RC_ASSERT(results.findings.empty());
  RC_ASSERT(results.cells.at(cell).counts().passed >= inputs.size());
}

Conversion pick_stochastic_cell() {
  const std::string from = *rc::gen::element("f64", "f32", "f32", "f16", "bf16");
  const Conversion cell = pick_cell(from, *host::any_format_name(), pick_given_bits());
  RC_PRE(exists(cell));
  return cell;
}

// The least R that gives what the greatest does.
std::uint32_t search_flip(const Conversion& cell, std::uint64_t input) {
  std::uint32_t low = 0;
  std::uint32_t high = random_mask(cell.round);
  const reference::Result last = reference::convert_stochastic(cell, input, high);
  while (low < high) {
    const std::uint32_t middle = low + (high - low) / 2;
    if (reference::convert_stochastic(cell, input, middle) == last) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

RC_GTEST_PROP(DeclaredCasts, ImplEqualsReferenceOnBothSidesOfAFlip, ()) {
  const TemporaryDefinitions forgotten;
  const Conversion cell = pick_stochastic_cell();
  std::vector<std::uint64_t> inputs;
  std::vector<std::uint32_t> randoms;
  std::vector<reference::Result> expected;
  for (const std::uint64_t input : pick_inputs(cell)) {
    if (inputs.size() > 20) break;
    const std::uint32_t flip = search_flip(cell, input);
    for (const std::uint32_t random : {0U, flip - 1, flip}) {  // bits above N count for nothing
      inputs.push_back(input);
      randoms.push_back(random);
      expected.push_back(reference::convert_stochastic(cell, input, random));
    }
  }
  assert_kernels_give(cell, inputs, randoms, expected);
}

// In host arithmetic, which holds p times 2^N exactly wherever the step is a power of two.
RC_GTEST_PROP(DeclaredCasts, GivenBitsFollowTheirFormula, ()) {
  const TemporaryDefinitions forgotten;
  Conversion cell = pick_stochastic_cell();
  cell.profile = Profile::ieee;
  const std::uint64_t input = pick_inputs(cell)[0];
  const host::Real x = host::value_of(cell.from, input);
  const host::Real magnitude = std::fabs(x);
  const std::uint64_t rank = host::rank_at_or_below(cell.to, magnitude);
  if (!(magnitude < host::largest(cell.to)) || (x < 0 && !has_sign(cell.to))) return;
  if (rank == 0 && info(cell.to).low == Low::zero) return;
  const host::Real lo = host::magnitude_at(cell.to, rank);
  const host::Real hi = host::magnitude_at(cell.to, rank + 1);
  const host::Real scaled = std::ldexp((magnitude - lo) / (hi - lo), random_bits(cell.round));
  const Round rounding = fraction_rounding(cell.round);
  const host::Real k = rounding == Round::trunc   ? std::trunc(scaled)
                       : rounding == Round::round ? std::round(scaled)
                                                  : std::nearbyint(scaled);
  const host::Real most = random_mask(cell.round);
  for (const host::Real random : {most - k, most - k + 1}) {
    if (random < 0 || random > most) continue;
    const auto got = reference::convert_stochastic(cell, input, static_cast<std::uint32_t>(random));
    RC_ASSERT(std::fabs(host::value_of(cell.to, got.bits)) == (k + random > most ? hi : lo));
  }
}

// A format's conversion to itself and the rules for e8m0 go by name, so they are left out.
RC_GTEST_PROP(DeclaredCasts, ADescriptorThatSpellsAStandardFormatGivesItsResults, ()) {
  const TemporaryDefinitions forgotten;
  Conversion cell = *any_cell();
  RC_PRE(cell.round != Round::hybrid && !rounds_to_integral(cell.from, cell.to));
  if (cell.to == Format::e8m0) cell.profile = Profile::ieee;
  Conversion spelled = cell;
  for (Format* side : {&spelled.from, &spelled.to}) {
    if (info(*side).encoding != Encoding::fixed_field || *any_index(4) == 0) continue;
    *side = parse_format(descriptor_of(info(*side)));
    RC_ASSERT(!is_standard(*side));
  }
  const std::vector<std::uint64_t> inputs = pick_inputs(cell);
  std::vector<reference::Result> expected;
  for (const std::uint64_t input : inputs) {
    expected.push_back(reference::convert(cell, input));
    RC_ASSERT(reference::convert(spelled, input) == expected.back());
  }
  assert_kernels_give(spelled, inputs, {}, expected);
}

}  // namespace
}  // namespace castcheck::properties
