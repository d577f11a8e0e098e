#include "harness/checks/sweep/stretches.h"

#include <algorithm>

#include "harness/checks/sweep/oracle.h"
#include "model/format.h"
#include "model/hash.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

// The mark of a wrong answer that a deviation covers; the loops mark the others with 1.
constexpr std::uint8_t kKnownMark = 2;

bool has_one_class(const Piece& piece) { return piece.classes[0] == piece.classes[1]; }

// Under the rounding rule, each remainder comes once in every 2^shift inputs.
std::uint32_t count_with_remainder(const Stretch& stretch, std::uint32_t remainder) {
  const Piece& piece = *stretch.piece;
  const std::uint32_t magnitude = piece.magnitude + piece.direction * (stretch.first - piece.first);
  const std::uint32_t index = piece.direction * (remainder - magnitude) & ((1U << piece.shift) - 1);
  return index < stretch.count ? ((stretch.count - 1 - index) >> piece.shift) + 1 : 0;
}

CodeRange nan_codes(Format format) {
  const std::uint64_t sign = (code_mask(format) >> 1) + 1;
  const std::uint64_t nan = reference::nan_code(format, false);
  if (info(format).specials == Specials::ieee)
    return {~sign, reference::infinity_code(format, false) + 1, sign - 1};
  return {nan == reference::nan_code(format, true) ? ~std::uint64_t{0} : ~sign, nan, nan};
}

}  // namespace

SweepTally::SweepTally(const Conversion& cell, const Policy& policy, std::uint32_t batch)
    : cell_(cell),
      policy_(policy),
      loops_(sweep_loops(element_size(cell.to))),
      size_(element_size(cell.to)),
      has_known_(!KnownInCell(cell, policy).empty()),
      tally_(cell, policy),
      sorts_(batch),
      wrong_(batch) {}

SweepTally::BySort SweepTally::sort_inputs(const Stretch& stretch) {
  const Piece& piece = *stretch.piece;
  if (has_one_class(piece)) return {stretch.count};
  if (piece.rule == Piece::Rule::rounding) {
    const std::uint32_t exact = count_with_remainder(stretch, 0);
    const std::uint32_t ties = count_with_remainder(stretch, 1U << (piece.shift - 1));
    return {stretch.count - exact - ties, exact, ties};
  }
  loops_.sort(piece, stretch.first, stretch.count, sorts_.data());
  const std::uint32_t up = loops_.count(sorts_.data(), 1, nullptr, stretch.count);
  return {stretch.count - up, up};
}

void SweepTally::all_as_expected(const Stretch& stretch) {
  const Piece& piece = *stretch.piece;
  const BySort inputs = sort_inputs(stretch);
  for (std::size_t sort = 0; sort < inputs.size(); ++sort) {
    Counts& counts = tally_.result().of(piece.classes[sort]).counts;
    (piece.open && !policy_.strict ? counts.open : counts.passed) += inputs[sort];
  }
}

void SweepTally::unanswered(const Stretch& stretch) {
  const Piece& piece = *stretch.piece;
  const BySort inputs = sort_inputs(stretch);
  for (std::size_t sort = 0; sort < inputs.size(); ++sort) {
    tally_.result().of(piece.classes[sort]).counts.unchecked += inputs[sort];
  }
}

// Only a constant piece can expect NaN.
void SweepTally::mark_wrong(const Stretch& stretch) {
  const Piece& piece = *stretch.piece;
  if (!policy_.strict && piece.rule == Piece::Rule::constant &&
      reference::is_nan_code(cell_.to, piece.base)) {
    loops_.mark_outside(nan_codes(cell_.to), stretch.got, stretch.count, wrong_.data());
  } else {
    loops_.mark_different(stretch.expected, stretch.got, stretch.count, wrong_.data());
  }
}

const std::uint8_t* SweepTally::judge_stretch(const Stretch& stretch) {
  const Piece& piece = *stretch.piece;
  all_as_expected(stretch);
  if (std::memcmp(stretch.expected, stretch.got, stretch.count * size_) == 0) return nullptr;

  mark_wrong(stretch);
  const bool uniform = has_one_class(piece);
  if (uniform) {
    std::fill_n(sorts_.begin(), stretch.count, 0);
  } else {
    loops_.sort(piece, stretch.first, stretch.count, sorts_.data());
  }
  const bool open = piece.open && !policy_.strict;
  const std::uint8_t sort_count = uniform ? 1 : 3;
  for (std::uint8_t sort = 0; sort < sort_count; ++sort) {
    const std::uint32_t wrong = loops_.count(sorts_.data(), sort, wrong_.data(), stretch.count);
    if (wrong == 0) continue;
    if (open) {
      count_open(stretch, sort, wrong);
    } else {
      count_wrong(stretch, sort, wrong);
    }
  }
  return open ? nullptr : wrong_.data();
}

Sample SweepTally::answer_at(const Stretch& stretch, std::uint32_t index) const {
  return {std::uint64_t{stretch.first} + index, load_element(stretch.got, size_, index)};
}

// The count if there is none.
std::uint32_t SweepTally::next_wrong(const Stretch& stretch, std::uint8_t sort,
                                     std::uint32_t from) const {
  while (from < stretch.count && (wrong_[from] == 0 || sorts_[from] != sort)) ++from;
  return from;
}

void SweepTally::count_open(const Stretch& stretch, std::uint8_t sort, std::uint32_t differing) {
  ClassResult& of_class = tally_.result().of(stretch.piece->classes[sort]);
  of_class.open_differing += differing;
  if (!of_class.open_example)
    of_class.open_example = answer_at(stretch, next_wrong(stretch, sort, 0));
}

// Through the exact model and the ordinary judge. True unless a known deviation covers it.
bool SweepTally::report_one(const Stretch& stretch, std::uint32_t index) {
  const Sample answer = answer_at(stretch, index);
  confirm(cell_, *stretch.piece, answer.input, load_element(stretch.expected, size_, index));
  const reference::Result expected = expected_result(policy_, cell_, answer.input);
  const Counts& counts = tally_.result().of(expected.case_class).counts;
  const std::uint64_t before = counts.mismatched;
  tally_.wrong(judge(policy_, cell_, expected, answer).value(), expected, answer);
  return counts.mismatched > before;
}

void SweepTally::count_wrong(const Stretch& stretch, std::uint8_t sort, std::uint32_t wrong) {
  constexpr std::uint64_t kSampledStretches = 64;
  const CaseClass case_class = stretch.piece->classes[sort];
  Wrong& total = by_class_[static_cast<std::size_t>(case_class)];
  tally_.result().of(case_class).counts.passed -= wrong;

  if (has_known_) {
    // A deviation covers an answer only if it predicts that very answer.
    for (auto i = next_wrong(stretch, sort, 0); i < stretch.count;
         i = next_wrong(stretch, sort, i + 1)) {
      if (report_one(stretch, i)) continue;
      wrong_[i] = kKnownMark;
      --wrong;
    }
  } else if (total.stretches++ == 0) {
    // The fault may lie in this stretch alone, so it gives a whole sample.
    const std::uint32_t stride = wrong / kMismatchSampleSize + 1;
    std::uint32_t at = next_wrong(stretch, sort, 0);
    for (std::uint32_t seen = 0; seen < wrong; ++seen, at = next_wrong(stretch, sort, at + 1)) {
      if (seen % stride == 0) {
        report_one(stretch, at);
      } else {
        ++total.count;
      }
    }
  } else if (total.stretches <= kSampledStretches || mix(stretch.first) % kSampledStretches == 0) {
    const std::uint32_t anywhere = next_wrong(stretch, sort, mix(total.stretches) % stretch.count);
    report_one(stretch, anywhere < stretch.count ? anywhere : next_wrong(stretch, sort, 0));
    total.count += wrong - 1;
  } else {
    total.count += wrong;
  }
  add_intervals(stretch, sort, wrong, total.intervals);
}

void SweepTally::add_intervals(const Stretch& stretch, std::uint8_t sort, std::uint32_t wrong,
                               Finding& finding) const {
  std::vector<Interval>& intervals = finding.intervals;
  const auto add = [&](std::uint64_t first, std::uint64_t last) {
    if (!intervals.empty() && intervals.back().last + 1 == first) {
      intervals.back().last = last;
    } else if (intervals.size() < kIntervalPieces) {
      intervals.push_back({first, last});
    } else {
      finding.intervals_cut = true;
    }
  };
  const std::uint64_t first = stretch.first;
  if (wrong == stretch.count) return add(first, first + wrong - 1);
  for (std::uint32_t i = 0; wrong > 0 && !finding.intervals_cut; ++i) {
    if (wrong_[i] != 1 || sorts_[i] != sort) continue;
    add(first + i, first + i);
    --wrong;
  }
}

Results SweepTally::finish() {
  Results results;
  tally_.finish(results);
  for (auto& [key, finding] : results.findings) {
    Wrong& total = by_class_[static_cast<std::size_t>(key.case_class)];
    finding.count += total.count;
    finding.intervals = std::move(total.intervals.intervals);
    finding.intervals_cut = total.intervals.intervals_cut;
    results.cells[cell_].of(key.case_class).counts.mismatched += total.count;
  }
  return results;
}

}  // namespace castcheck
