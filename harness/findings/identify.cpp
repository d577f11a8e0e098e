#include "harness/findings/identify.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/findings/describe.h"
#include "harness/judge/causes/kept_answers.h"
#include "harness/judge/tally.h"
#include "harness/text/values.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Placement;

using Placed = PlacedAnswer;

const Policy kLenient;

// Wrong values count first; then open results that are not the built-in ones.
std::vector<Conversion> nearest_cells(Format from, Format to, const std::vector<Placed>& answers) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Conversion>> by_distance;
  for (const Conversion& cell : select_cells({{from}, {to}})) {
    std::pair<std::size_t, std::size_t> distance;
    for (const Placed& placed : answers) {
      const reference::Result expected = reference::conclude(cell, placed.x).result;
      if (placed.uncoded == nullptr &&
          same_result(kLenient, cell, expected.bits, placed.answer.got)) {
        continue;
      }
      ++(expected.open ? distance.second : distance.first);
    }
    by_distance[distance].push_back(cell);
  }
  return by_distance.begin()->second;
}

// Every true description of one answer to an input that has no ordinary result.
std::vector<std::string> descriptions(const Conversion& cell, const Placed& placed) {
  const Format to = cell.to;
  if (placed.uncoded != nullptr) {
    return {fmt::format("a value that {} cannot hold", name(to)),
            fmt::format("the value {}, which {} cannot hold", *placed.uncoded, name(to))};
  }
  const std::uint64_t got = placed.answer.got;
  const bool negative = placed.x.negative;
  std::vector<std::string> words;
  if (reference::is_nan_code(to, got)) return {"NaN"};
  if (has_infinity(to) && got == reference::infinity_code(to, negative)) return {"infinity"};
  words.push_back(fmt::format("{} ({})", hex_code(to, got), value_text(to, got)));
  const bool is_nan = placed.x.kind >= Placement::Kind::quiet_nan;
  if (!is_nan && got == reference::largest_code(to, negative))
    words.push_back("the nearer limit, " + words[0]);
  const Conversion wrapping{cell.from, to, cell.round};
  if (is_integer(to) && placed.x.kind == Placement::Kind::number &&
      got == reference::conclude(wrapping, placed.x).result.bits) {
    words.emplace_back("the low bits of the rounded integer");
  }
  return words;
}

std::string commonest(const std::map<std::string, std::size_t>& counts, std::size_t total) {
  // Of equal counts the last wins, and words sort after codes.
  auto best = counts.begin();
  for (auto entry = counts.begin(); entry != counts.end(); ++entry) {
    if (entry->second >= best->second) best = entry;
  }
  if (best->second == total) return best->first;
  return fmt::format("{} for {} of {}, and other results", best->first, with_commas(best->second),
                     with_commas(total));
}

void add_special_cases(const Conversion& cell, const std::vector<Placed>& answers,
                       std::vector<Convention>& conventions) {
  for (const CaseClass wanted : {CaseClass::overflow, CaseClass::infinity, CaseClass::nan}) {
    for (const bool negative : {false, true}) {
      std::map<std::string, std::size_t> counts;
      std::size_t total = 0;
      bool open = false;
      for (const Placed& placed : answers) {
        const reference::Result expected = reference::conclude(cell, placed.x).result;
        if (expected.case_class != wanted || placed.x.negative != negative) continue;
        ++total;
        open = open || expected.open;
        for (const std::string& words : descriptions(cell, placed)) ++counts[words];
      }
      if (total == 0) continue;
      conventions.push_back({fmt::format("{}{}", negative ? '-' : '+', name(wanted)),
                             "gives " + commonest(counts, total) +
                                 (open ? fmt::format("; open in {}", name(cell.profile)) : "")});
    }
  }
}

// How the inputs that are `wanted` fare. It is told whether the right result is a zero.
template <class Wanted>
void add_small_case(const char* subject, Wanted wanted, const Conversion& cell,
                    const std::vector<Placed>& answers, std::vector<Convention>& conventions) {
  std::map<std::string, std::size_t> counts;
  std::size_t total = 0;
  for (const Placed& placed : answers) {
    const std::uint64_t expected = reference::conclude(cell, placed.x).result.bits;
    const std::uint64_t zero = reference::encode(cell.to, placed.x.negative, 0);
    if (placed.uncoded != nullptr || !wanted(placed, expected == zero)) continue;
    ++total;
    const std::uint64_t got = placed.answer.got;
    const char* const lost = expected == zero ? "turned into +0" : "flushed to zero";
    ++counts[got == expected ? "kept" : got == zero || got == 0 ? lost : "changed"];
  }
  if (total > 0) conventions.push_back({subject, commonest(counts, total)});
}

// Results that are open for a reason other than overflow, infinity or NaN.
void add_unsigned_cases(const std::vector<Placed>& answers, const Conversion& cell,
                        std::vector<Convention>& conventions) {
  std::map<std::string, std::map<std::string, std::size_t>> counts;
  std::map<std::string, std::size_t> totals;
  for (const Placed& placed : answers) {
    const reference::Result expected = reference::conclude(cell, placed.x).result;
    std::string subject = placed.x.negative ? "negative" : "";
    if (subject.empty() && placed.x.below_least_normal && !has_zero(cell.to))
      subject = fmt::format("below 2^{}", -info(cell.to).bias);
    if (expected.case_class == CaseClass::zero) subject = has_zero(cell.to) ? "" : "zero";
    if (subject.empty() || expected.case_class < CaseClass::zero) continue;
    ++totals[subject];
    ++counts[subject][descriptions(cell, placed)[0]];
    if (subject == "negative" && placed.uncoded == nullptr && placed.answer.got == expected.bits)
      ++counts[subject]["the result of its magnitude"];
  }
  for (const auto& [subject, total] : totals) {
    conventions.push_back(
        {subject, "gives " + commonest(counts[subject], total) + "; open in ieee"});
  }
}

std::vector<Convention> conventions_of(const Conversion& cell, const std::vector<Placed>& answers) {
  std::vector<Convention> conventions;
  add_special_cases(cell, answers, conventions);
  if (is_unsigned_float(cell.to)) add_unsigned_cases(answers, cell, conventions);
  if (!has_zero(cell.to)) return conventions;
  const auto subnormal_input = [&](const Placed& placed, bool gives_zero) {
    return !gives_zero &&
           reference::place(cell.from, cell.from, placed.answer.input).below_least_normal;
  };
  const auto subnormal_result = [](const Placed& placed, bool gives_zero) {
    return !gives_zero && placed.x.below_least_normal;
  };
  const auto negative_zero = [&](const Placed& placed, bool gives_zero) {
    return gives_zero && placed.x.negative && placed.x.kind <= Placement::Kind::zero &&
           has_negative_zero(cell.to);
  };
  add_small_case("subnormal inputs", subnormal_input, cell, answers, conventions);
  add_small_case("subnormal results", subnormal_result, cell, answers, conventions);
  add_small_case("-0 results", negative_zero, cell, answers, conventions);
  return conventions;
}

Report departures_from(const Conversion& cell, const Policy& policy,
                       const std::vector<Placed>& answers) {
  Report report{.target = {.from_files = true}, .policy = policy};
  Tally tally(cell, report.policy);
  KeptAnswers kept(cell, report.policy, KeptAnswers::Order::any);
  for (const Placed& placed : answers) {
    if (placed.uncoded != nullptr) continue;
    const reference::Result expected = expected_result(policy, cell, placed.x);
    tally.add(expected, placed.answer);
    kept.add(expected, placed.answer);
  }
  tally.finish(report.results);
  SearchBudget budget;
  kept.diagnose(report.results, budget);
  describe_findings(report);
  return report;
}

// In rounding to an integer that is a convention, if no answer raises it and some could have.
bool withholds_inexact(const Conversion& cell, const std::vector<Placed>& answers) {
  const auto raises_it = [](const Placed& placed) {
    return (placed.answer.flags.value_or(0) & kInexact) != 0;
  };
  const auto could_have = [&](const Placed& placed) {
    return placed.answer.flags && (expected_result(kLenient, cell, placed.x).flags & kInexact) != 0;
  };
  return rounds_to_an_integer(cell) && std::none_of(answers.begin(), answers.end(), raises_it) &&
         std::any_of(answers.begin(), answers.end(), could_have);
}

}  // namespace

Identity identify(Format from, Format to, BlackBox box) {
  std::sort(box.answers.begin(), box.answers.end());
  std::vector<Placed> placed;
  for (const Sample& answer : box.answers) {
    const auto uncoded = box.uncoded.find(answer.input);
    placed.push_back({answer, reference::place(from, to, answer.input),
                      uncoded == box.uncoded.end() ? nullptr : &uncoded->second});
  }

  Identity identity{nearest_cells(from, to, placed)};
  const Conversion& cell = identity.nearest.front();
  for (const auto& entry : box.uncoded) {
    if (!reference::convert(cell, entry.first).open)
      identity.wrongly_uncoded.push_back(entry.first);
  }
  const Policy policy{.notexact = withholds_inexact(cell, placed)};
  identity.platforms = fit_platforms(identity.nearest, flags_withheld(policy, cell), placed);
  identity.conventions = conventions_of(cell, placed);
  identity.departures = departures_from(cell, policy, placed);
  if (policy.notexact) identity.conventions.push_back({"inexact", "never raised (--notexact)"});
  if (!box.answers.front().flags || rounds_to_an_integer(cell)) return identity;

  // Either tininess is a convention, not a fault.
  Report before = departures_from(cell, {.tininess = Tininess::before}, placed);
  const std::uint64_t wrong_before = totals(before.results).inputs.mismatched;
  const std::uint64_t wrong_after = totals(identity.departures.results).inputs.mismatched;
  if (wrong_before != wrong_after) {
    identity.conventions.push_back({"tininess", wrong_before < wrong_after
                                                    ? "judged before rounding"
                                                    : "judged after rounding"});
  }
  if (wrong_before < wrong_after) identity.departures = std::move(before);
  return identity;
}

}  // namespace castcheck
