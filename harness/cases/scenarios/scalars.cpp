// `overflows`, the tiling helpers and `is_float_equal`.
#include <fmt/format.h>

#include "castcheck/reference.h"
#include "harness/cases/scenarios/groups.h"
#include "model/device_names.h"
#include "model/format.h"
#include "model/hash.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

// The code and the `steps` codes on each side of it. Codes of wide formats are in order of
// magnitude, so these are the format's own steps.
void add_steps(Codes& codes, Format format, std::uint64_t code, std::uint64_t steps) {
  for (std::uint64_t i = 0; i <= 2 * steps; ++i)
    codes.push_back((code - steps + i) & code_mask(format));
}

std::uint64_t nearest_code(Format from, Format to, std::uint64_t code) {
  return from == to ? code : reference::convert({from, to, Round::rint, true}, code).bits;
}

std::uint64_t epsilon_code(Format format) {
  const FormatInfo& fields = info(format);
  return static_cast<std::uint64_t>(fields.bias - fields.mantissa_bits) << fields.mantissa_bits;
}

Codes overflow_inputs(Format from, Format to, const SuiteOptions& options) {
  const bool quick = options.level == Level::quick;
  if (info(from).bits <= (quick ? 8 : 16)) return level_inputs(from, to, Level::standard, 0);
  Codes codes;
  Random random{options.seed, static_cast<std::uint64_t>(from), static_cast<std::uint64_t>(to)};
  for (int i = 0; i < (quick ? 100 : 2000); ++i) codes.push_back(random.next() & code_mask(from));
  for (const bool negative : {false, true}) {
    add_steps(codes, from, nearest_code(to, from, reference::largest_code(to, negative)), 4);
    // Past a float's largest code come its infinity and its NaNs.
    add_steps(codes, from, reference::largest_code(from, negative), 4);
    add_steps(codes, from, reference::encode(from, negative, 0), 4);
    add_steps(codes, from, nearest_code(Format::i8, from, negative ? 0xFF : 1), 1);
  }
  sort_distinct(codes);
  return codes;
}

void check_overflows(ScenarioSink& sink, const SuiteOptions& options, const DataType& source) {
  for (const DataType& target : numeric_data_types()) {
    sink.begin(fmt::format("overflows {} -> {}", name(source), name(target)));
    const Codes inputs = overflow_inputs(source.format, target.format, options);
    for (const std::uint64_t input : inputs) sink.run_scalar(Overflows{source, input, 0, target});
    if (source.kind != DataType::Kind::complex) continue;
    Codes imaginary = inputs;
    for (const bool negative : {false, true}) {
      const std::uint64_t sign = reference::encode(source.format, negative, 0);
      add_steps(imaginary, source.format, sign | epsilon_code(source.format), 2);
    }
    for (const std::uint64_t part : imaginary) {
      sink.run_scalar(Overflows{source, 0, part, target});
      sink.run_scalar(Overflows{source, part, 1, target});
    }
  }
  const DataType other{DataType::Kind::other};
  sink.begin("overflows with other types");
  sink.run_scalar(Overflows{source, 0, 0, other});
  sink.run_scalar(Overflows{other, 0, 0, source});
}

Codes tiling_operands(Format format, Random& random, Level level) {
  const int bits = info(format).bits;
  if (bits == 8 && level != Level::quick) return level_inputs(format, format, level, 0);
  Codes codes;
  add_steps(codes, format, 0, 8);
  for (const int bit : {bits / 2, bits - 2, bits - 1}) add_steps(codes, format, 1ULL << bit, 2);
  for (int i = 0; i < (level == Level::quick ? 16 : 100); ++i) {
    const std::uint64_t magnitude = random.next() >> (63 - random.below(bits));
    codes.push_back((i % 2 == 0 ? magnitude : 0 - magnitude) & code_mask(format));
  }
  sort_distinct(codes);
  return codes;
}

void check_tiling(ScenarioSink& sink, const SuiteOptions& options, Format format) {
  Random random{options.seed, static_cast<std::uint64_t>(format)};
  const Codes operands = tiling_operands(format, random, options.level);
  for (std::size_t i = 0; i < kTilingHelperCount; ++i) {
    const auto helper = static_cast<TilingHelper>(i);
    sink.begin(fmt::format("{} {}", name(helper), name(format)));
    for (const std::uint64_t x : operands) {
      for (const std::uint64_t y : operands) sink.run_scalar(Tiling{helper, format, x, y});
    }
  }
}

void check_float_equality(ScenarioSink& sink, const SuiteOptions& options, Format format) {
  const std::uint64_t epsilon = epsilon_code(format);
  const std::uint64_t binade = std::uint64_t{1} << info(format).mantissa_bits;
  Codes values = thinned_inputs(format, format, 64, options.seed);
  // The fourth is half a step of epsilon, where the rounding of the difference decides.
  for (const std::uint64_t code :
       {std::uint64_t{0}, epsilon, epsilon - binade,
        epsilon - (info(format).mantissa_bits + 1) * binade, nearest_code(Format::i8, format, 1),
        nearest_code(Format::i8, format, 2), reference::infinity_code(format, false)}) {
    add_steps(values, format, code, 2);
    add_steps(values, format, code | reference::encode(format, true, 0), 2);
  }
  sort_distinct(values);
  sink.begin(fmt::format("is_float_equal {}", name(format)));
  for (const std::uint64_t a : values) {
    for (const std::uint64_t b : values) sink.run_scalar(IsFloatEqual{format, a, b});
  }
}

template <class Check, class Subject>
CheckGroup scalar_group(Check check, Subject subject) {
  return {Suite::scalar,
          [=](ScenarioSink& sink, const SuiteOptions& options) { check(sink, options, subject); }};
}

}  // namespace

void add_scalar_groups(std::vector<CheckGroup>& groups) {
  for (const DataType& type : numeric_data_types())
    groups.push_back(scalar_group(check_overflows, type));
  using enum Format;
  for (const Format format : {i8, u8, i16, u16, i32, u32, i64, u64}) {
    groups.push_back(scalar_group(check_tiling, format));
  }
  for (const Format format : {f32, f64})
    groups.push_back(scalar_group(check_float_equality, format));
}

}  // namespace castcheck
