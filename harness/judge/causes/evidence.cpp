#include "harness/judge/causes/evidence.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "harness/cases/approximate.h"
#include "harness/cases/draws.h"
#include "harness/judge/causes/scope.h"
#include "harness/judge/known.h"
#include "model/hash.h"
#include "model/stochastic.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {

std::uint64_t unwritten_code(Format format, std::uint64_t right) {
  return ~right & ~std::uint64_t{0} >> (64 - 8 * element_size(format));
}

double approximate_value(Format format, std::uint64_t code) {
  const reference::Value value = reference::decode(format, code);
  if (value.is_nan()) return NAN;
  return (value.negative ? -1 : 1) *
         (value.is_finite() ? approximately(value.magnitude) : HUGE_VAL);
}

double approximate_magnitude(Format format, std::uint64_t rank) {
  return approximately(reference::value_at_rank(format, rank));
}

std::uint64_t rank_of(Format format, std::uint64_t code) {
  const std::uint64_t below_sign = code_mask(format) >> (has_sign(format) ? 1 : 0);
  code &= code_mask(format);
  if (reference::is_nan_code(format, code)) return ~std::uint64_t{0};
  if (info(format).encoding == Encoding::fixed_field)
    return (code & below_sign) >> info(format).padding_bits;
  if (is_signed_integer(format) && code > below_sign) return (0 - code) & code_mask(format);
  if (format != Format::hif8) return code;
  const reference::Value value = reference::decode(format, code);
  if (value.is_infinity()) return reference::largest_rank(format) + 1;
  return static_cast<std::uint64_t>(reference::bracket(format, value.magnitude).lower_rank);
}

Row CellEvidence::row_of(const CountedAnswer& observed) const {
  const Trace trace = Trace::of(cell, policy, observed.answer);
  Row row{observed, trace.x, trace.result, rank_of(cell.from, trace.input)};
  row.regions = regions_of(cell.from, row);
  return row;
}

std::vector<Row> CellEvidence::rows_asking(std::uint64_t input) const {
  std::vector<Row> asking = {row_of({{input}})};
  if (!takes_random_bits(cell.round)) return asking;
  for (const std::uint32_t random : randoms_to_try(cell.round, input, asking.front().x)) {
    if (random != 0) asking.push_back(row_of({{.input = input, .random = random}}));
  }
  return asking;
}

void CellEvidence::add(std::span<const Row> more) {
  rows.insert(rows.end(), more.begin(), more.end());
  const auto order = [](const Row& row) {
    return std::tie(row.rank, row.answer.input, row.answer.random, row.answer, row.tail_width,
                    row.index);
  };
  std::sort(rows.begin(), rows.end(),
            [&](const Row& a, const Row& b) { return order(a) < order(b); });
  std::size_t kept = 0;
  for (const Row& row : rows) {
    if (kept > 0 && order(rows[kept - 1]) == order(row)) {
      rows[kept - 1].times += row.times;
    } else {
      rows[kept++] = row;
    }
  }
  rows.resize(kept);
}

bool CellEvidence::binds(Aspect aspect, const Row& row) const {
  const bool open = is_open(policy, row.right);
  if (aspect == Aspect::values) return !open;
  if (policy.ignore_flags || !row.answer.flags) return false;
  return open ? never_open_flags(cell, row.right.flags) != 0
              : agrees(Aspect::values, row, row.right);
}

bool CellEvidence::agrees(Aspect aspect, const Row& row, const reference::Result& predicted) const {
  if (aspect == Aspect::values) return same_result(policy, cell, predicted.bits, row.answer.got);
  const Flags differing = row.answer.flags.value_or(0) ^ predicted.flags;
  if (is_open(policy, row.right)) return (differing & never_open_flags(cell, row.right.flags)) == 0;
  return differing == 0 && agrees(Aspect::values, row, predicted);
}

void uncount_known(const CellEvidence& evidence, std::span<Row> rows, Fault of_flags) {
  KnownInCell known(evidence.cell, evidence.policy);
  if (known.empty()) return;
  for (Row& row : rows) {
    const std::optional<Fault> fault = judge(evidence.policy, evidence.cell, row.right, row.answer);
    if (fault &&
        known.covers(fault == Fault::flags ? of_flags : *fault, row.right.case_class, row.answer))
      row.times = 0;
  }
}

std::vector<std::size_t> spread_of(const CellEvidence& evidence,
                                   std::span<const std::size_t> indices, std::size_t limit) {
  using Lot = std::pair<std::uint64_t, std::size_t>;
  std::map<std::tuple<CaseClass, bool, bool>, std::vector<Lot>> kinds;
  for (const std::size_t i : indices) {
    const Row& row = evidence.rows[i];
    kinds[{row.right.case_class, row.x.negative, row.tail_width > 0}].emplace_back(
        mix(row.answer.input), i);
  }
  for (auto& entry : kinds) {
    std::vector<Lot>& lots = entry.second;
    const auto taken = static_cast<std::ptrdiff_t>(std::min(limit, lots.size()));
    std::partial_sort(lots.begin(), lots.begin() + taken, lots.end());
  }
  std::vector<std::size_t> chosen;
  for (std::size_t turn = 0; chosen.size() < std::min(limit, indices.size()); ++turn) {
    for (const auto& entry : kinds) {
      if (turn < entry.second.size() && chosen.size() < limit)
        chosen.push_back(entry.second[turn].second);
    }
  }
  return chosen;
}

}  // namespace castcheck
