#include "harness/judge/compare.h"

#include <fmt/format.h>

#include "harness/judge/judge.h"
#include "harness/text/values.h"
#include "model/digest.h"
#include "model/names.h"

namespace castcheck {
namespace {

Comparison mismatch(std::string difference) {
  // Its first word tells the kinds apart, and the rest may be a target's own wording.
  const auto hash = static_cast<std::uint32_t>(digest(difference.substr(0, difference.find(' '))));
  return {{.mismatched = 1}, Fault::value, std::move(difference), hash};
}

std::string shown(Format format, std::uint64_t code) {
  return fmt::format("{} ({})", hex_code(format, code), value_text(format, code));
}

// `label` names an element in a difference; none is needed for a lone one.
template <class IsOpen>
void compare_codes(const Policy& policy, std::string_view label, Format format,
                   const std::vector<std::uint64_t>& expected,
                   const std::vector<std::uint64_t>& got, IsOpen is_open, Comparison& comparison) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (is_open(i)) {
      ++comparison.counts.open;
      if (got[i] != expected[i]) comparison.open_hash += answer_hash(i, got[i], kNoFlags);
    } else if (same_result(policy, {format, format}, expected[i], got[i])) {
      ++comparison.counts.passed;
    } else {
      comparison.wrong_hash += answer_hash(i, got[i], kNoFlags);
      if (comparison.counts.mismatched++ > 0) continue;
      comparison.fault = Fault::value;
      comparison.difference = fmt::format("{}expected {}, got {}",
                                          label.empty() ? "" : fmt::format("{} {}: ", label, i),
                                          shown(format, expected[i]), shown(format, got[i]));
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
  const auto& codes = expected.result.codes;
  compare_codes(
      policy, codes.size() > 1 ? "element" : "", expected.result.format, codes, got.result.codes,
      [&](std::size_t i) { return !policy.strict && i < expected.open.size() && expected.open[i]; },
      comparison);
  // `addr` is kept or overwritten, never computed, so its NaNs keep their bits.
  compare_codes(
      {.strict = true}, "addr element", Format::f32, expected.addr, got.addr,
      [&](std::size_t /*i*/) { return !policy.strict && expected.addr_open; }, comparison);
  if (comparison.counts.total() == 0) comparison.counts.passed = 1;
  return comparison;
}

}  // namespace castcheck
