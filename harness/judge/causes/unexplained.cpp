#include "harness/judge/causes/unexplained.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "model/hash.h"

namespace castcheck {
namespace {

enum class MarkKind : std::uint8_t { low_end, high_end, pattern, results, values, inputs, other };

std::uint32_t mark(MarkKind kind, std::initializer_list<std::uint64_t> parts) {
  return static_cast<std::uint32_t>(Random(parts).next() + static_cast<std::uint64_t>(kind));
}

std::uint64_t binade_of(Format format, const Row& row) {
  return std::ilogb(approximate_value(format, row.answer.input));
}

std::uint64_t value_bits(Format format, std::uint64_t code) {
  return std::bit_cast<std::uint64_t>(approximate_value(format, code));
}

// Whether an ordinary number lies beyond the rows, on that side.
bool has_end(const CellEvidence& evidence, std::span<const Row> rows, bool high) {
  return std::any_of(evidence.rows.begin(), evidence.rows.end(), [&](const Row& row) {
    return row.x.kind == reference::Placement::Kind::number &&
           (high ? row.rank > rows.back().rank : row.rank < rows.front().rank);
  });
}

// Other sources come to the same results, and other targets start from the same inputs.
void add_answer_marks(const Conversion& cell, std::span<const Row> rows,
                      std::vector<std::uint32_t>& marks) {
  constexpr std::size_t kSimplest = 8;
  const auto simplest = [&](Format format, auto code_of) {
    const auto is_less = [&](const Row* a, const Row* b) {
      return is_simpler(format, code_of(*a), code_of(*b));
    };
    std::set<const Row*, decltype(is_less)> kept(is_less);
    for (const Row& row : rows) {
      kept.insert(&row);
      if (kept.size() > kSimplest) kept.erase(std::prev(kept.end()));
    }
    return std::vector(kept.begin(), kept.end());
  };
  for (const Row* row : simplest(cell.to, [](const Row& of) { return of.right.bits; })) {
    marks.push_back(
        mark(MarkKind::results, {stable_key(cell.to), row->right.bits, row->answer.got}));
  }
  std::uint64_t inputs = stable_key(cell.from);
  const auto by_input = simplest(cell.from, [](const Row& of) { return of.answer.input; });
  for (std::size_t i = 0; i < std::min<std::size_t>(by_input.size(), kSimplest / 2); ++i) {
    const Sample& answer = by_input[i]->answer;
    inputs = mix(inputs ^ answer.input);
    marks.push_back(mark(MarkKind::values,
                         {value_bits(cell.from, answer.input), value_bits(cell.to, answer.got)}));
  }
  if (by_input.size() > 1) marks.push_back(mark(MarkKind::inputs, {inputs}));
}

// An id, and the same in words. The rare answer that is off the rule does not count.
std::pair<std::string, std::string> shape_of(const CellEvidence& evidence, Aspect aspect,
                                             std::span<const Row> rows) {
  if (aspect == Aspect::flags) return {"flags", ""};
  const Format to = evidence.cell.to;
  const auto is_one_step_off = [&](const Row& row) {
    const std::uint64_t right = rank_of(to, row.right.bits);
    const std::uint64_t got = rank_of(to, row.answer.got);
    return std::max(right, got) - std::min(right, got) == 1 &&
           approximate_value(to, row.right.bits) * approximate_value(to, row.answer.got) >= 0;
  };
  const std::size_t near = std::count_if(rows.begin(), rows.end(), is_one_step_off);
  if (10 * near < 9 * rows.size() || to == Format::boolean) return {"far", ""};
  return {"near", near == rows.size() ? "each is one step from the right result" : ""};
}

// A fault of rounding is known by where between two neighbours it shows.
std::uint64_t rounding_profile(std::span<const Row> rows) {
  std::uint64_t profile = 0;
  for (const Row& row : rows) {
    const bool took_upper = row.answer.got == row.x.upper.code;
    profile |= std::uint64_t{1} << (2 * static_cast<int>(row.x.position) + (took_upper ? 1 : 0));
  }
  return profile;
}

// Cuts where the inputs between two wrong ones are far more than is usual among them.
std::vector<std::span<const Row>> lying_together(const CellEvidence& evidence,
                                                 std::span<const Row> rows) {
  constexpr std::size_t kMostClusters = 3;
  constexpr std::ptrdiff_t kLeastGap = 100;
  constexpr std::ptrdiff_t kUnusual = 40;
  const auto place = [&](const Row& row) {
    return std::partition_point(evidence.rows.begin(), evidence.rows.end(),
                                [&](const Row& other) { return other.rank < row.rank; });
  };
  std::vector<std::ptrdiff_t> gaps;
  for (std::size_t i = 1; i < rows.size(); ++i) gaps.push_back(place(rows[i]) - place(rows[i - 1]));
  if (gaps.size() < 8) return {rows};
  std::vector<std::ptrdiff_t> sorted = gaps;
  std::sort(sorted.begin(), sorted.end());
  const std::ptrdiff_t usual = sorted[sorted.size() - kMostClusters];
  std::vector<std::span<const Row>> clusters;
  std::size_t first = 0;
  for (std::size_t i = 0; i <= gaps.size(); ++i) {
    if (i < gaps.size() && gaps[i] < std::max(kLeastGap, kUnusual * usual)) continue;
    clusters.push_back(rows.subspan(first, i + 1 - first));
    first = i + 1;
  }
  return clusters;
}

}  // namespace

std::vector<Cluster> clusters_of(const CellEvidence& evidence, Aspect aspect,
                                 std::span<const Row> unexplained) {
  const Conversion& cell = evidence.cell;
  std::vector<Cluster> clusters;
  for (const std::span<const Row> rows : lying_together(evidence, unexplained)) {
    const auto [shape, text] = shape_of(evidence, aspect, rows);
    Cause cause{.text = text, .story = "unknown:" + shape + kToldApartByMarks};
    add_answer_marks(cell, rows, cause.marks);
    if (has_end(evidence, rows, false) && has_end(evidence, rows, true)) {
      cause.marks.push_back(mark(MarkKind::low_end, {binade_of(cell.from, rows.front()),
                                                     binade_of(cell.from, rows.back())}));
    }
    const bool is_widespread =
        binade_of(cell.from, rows.back()) - binade_of(cell.from, rows[0]) > 3;
    if (shape == "near" && is_widespread && rows.size() >= 16) {
      cause.marks.push_back(mark(MarkKind::other, {rounding_profile(rows)}));
    }
    clusters.push_back({rows.front().rank, std::move(cause)});
  }
  return clusters;
}

std::vector<std::uint32_t> marks_of(const CellEvidence& evidence, const Scope& scope,
                                    std::span<const Row> claimed) {
  const Format from = evidence.cell.from;
  std::vector<std::uint32_t> marks;
  if (scope.pattern) {
    const Scope::Pattern& pattern = *scope.pattern;
    marks.push_back(mark(MarkKind::pattern, {pattern.of_result, pattern.mask, pattern.bits}));
    add_answer_marks(evidence.cell, claimed, marks);
    return marks;
  }
  // An end that is just the format's says nothing of the bug.
  const bool has_low = has_end(evidence, claimed, false);
  const bool has_high = has_end(evidence, claimed, true);
  if (has_low) marks.push_back(mark(MarkKind::low_end, {binade_of(from, claimed.front())}));
  if (has_high || !has_low)
    marks.push_back(mark(MarkKind::high_end, {binade_of(from, claimed.back())}));
  return marks;
}

}  // namespace castcheck
