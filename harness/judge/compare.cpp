#include "harness/judge/compare.h"

#include <fmt/format.h>

#include "harness/judge/judge.h"
#include "harness/text/values.h"
#include "model/names.h"

namespace castcheck {
namespace {

Comparison mismatch(std::string difference) {
  return {{.mismatched = 1}, Fault::value, std::move(difference)};
}

std::string shown(Format format, std::uint64_t code) {
  return fmt::format("{} ({})", hex_code(format, code), value_text(format, code));
}

void compare_result(const Policy& policy, const Outcome& expected, const Outcome& got,
                    Comparison& comparison) {
  const Format format = expected.result.format;
  const auto& codes = expected.result.codes;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (!policy.strict && i < expected.open.size() && expected.open[i]) {
      ++comparison.counts.open;
    } else if (same_result(policy, format, codes[i], got.result.codes[i])) {
      ++comparison.counts.passed;
    } else if (comparison.counts.mismatched++ == 0) {
      comparison.difference = fmt::format(
          "{}expected {}, got {}", codes.size() > 1 ? fmt::format("element {}: ", i) : "",
          shown(format, codes[i]), shown(format, got.result.codes[i]));
    }
  }
}

void compare_addr(const Policy& policy, const Outcome& expected, const Outcome& got,
                  Comparison& comparison) {
  for (std::size_t i = 0; i < expected.addr.size(); ++i) {
    if (expected.addr_open && !policy.strict) {
      ++comparison.counts.open;
    } else if (expected.addr[i] == got.addr[i]) {
      ++comparison.counts.passed;
    } else if (comparison.counts.mismatched++ == 0) {
      comparison.difference =
          fmt::format("addr element {}: expected {}, got {}", i,
                      shown(Format::f32, expected.addr[i]), shown(Format::f32, got.addr[i]));
    }
  }
}

}  // namespace

Comparison compare(const Policy& policy, const Outcome& expected, const Outcome& got) {
  if (expected.refusal && got.refusal) return {.counts = {.passed = 1}};
  if (expected.refusal) return mismatch("accepted what must be refused: " + *expected.refusal);
  if (got.refusal) return mismatch("refused what must be accepted: " + *got.refusal);
  if (expected.result.codes.size() != got.result.codes.size() ||
      expected.addr.size() != got.addr.size()) {
    return mismatch(fmt::format("expected {} elements, got {}",
                                expected.result.codes.size() + expected.addr.size(),
                                got.result.codes.size() + got.addr.size()));
  }
  Comparison comparison;
  compare_result(policy, expected, got, comparison);
  compare_addr(policy, expected, got, comparison);
  if (comparison.counts.mismatched > 0) comparison.fault = Fault::value;
  if (comparison.counts.total() == 0) comparison.counts.passed = 1;
  return comparison;
}

}  // namespace castcheck
