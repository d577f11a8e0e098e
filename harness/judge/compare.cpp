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

// One list of an answer. `label` names an element in a difference; none is needed for a lone one.
struct ComparedList {
  std::string_view label;
  Format format;
  const std::vector<std::uint64_t>& expected;
  const std::vector<std::uint64_t>& got;
  std::span<const UncodedAnswer> uncoded;
};

template <class IsOpen>
void compare_codes(const Policy& policy, ComparedList list, IsOpen is_open,
                   Comparison& comparison) {
  const Format format = list.format;
  for (std::size_t i = 0; i < list.expected.size(); ++i) {
    const UncodedAnswer* uncoded = nullptr;
    if (!list.uncoded.empty() && list.uncoded.front().index == i) {
      uncoded = list.uncoded.data();
      list.uncoded = list.uncoded.subspan(1);
    }
    const std::uint64_t expected = list.expected[i];
    const std::uint64_t got = uncoded != nullptr ? uncoded->code : list.got[i];
    if (is_open(i, uncoded == nullptr)) {
      ++comparison.counts.open;
      if (uncoded != nullptr || got != expected)
        comparison.open_hash += answer_hash(i, got, kNoFlags);
    } else if (uncoded == nullptr && same_result(policy, {format, format}, expected, got)) {
      ++comparison.counts.passed;
    } else {
      comparison.wrong_hash += answer_hash(i, got, kNoFlags);
      if (comparison.counts.mismatched++ > 0) continue;
      comparison.fault = Fault::value;
      comparison.difference = fmt::format(
          "{}expected {}, got {}", list.label.empty() ? "" : fmt::format("{} {}: ", list.label, i),
          shown(format, expected),
          uncoded == nullptr ? shown(format, got)
                             : fmt::format("{}, which {} cannot hold",
                                           value_text(uncoded->format, got), name(format)));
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
  const Format format = expected.result.format;
  const auto is_open = [&](std::size_t i, bool is_coded) {
    if (policy.strict || i >= expected.open.size() || !expected.open[i]) return false;
    // Where only the sign is open, the rest is verified.
    const std::uint64_t sign = code_mask(format) / 2 + 1;
    return !expected.only_sign_open || (is_coded && (codes[i] ^ got.result.codes[i]) == sign);
  };
  compare_codes(policy,
                {codes.size() > 1 ? "element" : "", format, codes, got.result.codes, got.uncoded},
                is_open, comparison);
  // `addr` is kept or overwritten, never computed, so its NaNs keep their bits.
  compare_codes(
      {.strict = true}, {"addr element", Format::f32, expected.addr, got.addr},
      [&](std::size_t /*i*/, bool /*is_coded*/) { return !policy.strict && expected.addr_open; },
      comparison);
  if (comparison.counts.total() == 0) comparison.counts.passed = 1;
  return comparison;
}

}  // namespace castcheck
