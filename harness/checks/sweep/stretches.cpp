#include "harness/checks/sweep/stretches.h"

#include <algorithm>
#include <utility>

namespace castcheck {
namespace {

bool has_one_class(const Piece& piece) { return piece.classes[0] == piece.classes[1]; }

// Under the rounding rule, each remainder comes once in every 2^shift inputs.
std::uint32_t count_with_remainder(const Stretch& stretch, std::uint32_t remainder) {
  const Piece& piece = *stretch.piece;
  const std::uint32_t magnitude = piece.magnitude + piece.direction * (stretch.first - piece.first);
  const std::uint32_t index = piece.direction * (remainder - magnitude) & ((1U << piece.shift) - 1);
  return index < stretch.count ? ((stretch.count - 1 - index) >> piece.shift) + 1 : 0;
}

}  // namespace

StretchSorter::StretchSorter(const Conversion& cell, const Policy& policy, std::uint32_t batch,
                             Tally& tally)
    : to_(cell.to),
      policy_(policy),
      size_(element_size(cell.to)),
      loops_(sweep_loops(size_)),
      tally_(tally),
      subclasses_(batch),
      differing_(batch) {}

const std::uint8_t* StretchSorter::subclasses() {
  if (std::exchange(has_subclasses_, true)) return subclasses_.data();
  if (has_one_class(*stretch_.piece)) {
    std::fill_n(subclasses_.begin(), stretch_.count, 0);
  } else {
    loops_.classify(*stretch_.piece, stretch_.first, stretch_.count, subclasses_.data());
  }
  return subclasses_.data();
}

std::array<std::uint32_t, 3> StretchSorter::inputs_by_subclass() {
  const Piece& piece = *stretch_.piece;
  if (has_one_class(piece)) return {stretch_.count};
  if (piece.rule == Piece::Rule::rounding) {
    const std::uint32_t exact = count_with_remainder(stretch_, 0);
    const std::uint32_t ties = count_with_remainder(stretch_, 1U << (piece.shift - 1));
    return {stretch_.count - exact - ties, exact, ties};
  }
  const std::uint32_t up = loops_.count(subclasses(), 1, nullptr, stretch_.count);
  return {stretch_.count - up, up};
}

// False if every answer is the expected one. Only a constant piece can expect NaN.
bool StretchSorter::mark_differing() {
  const auto& [piece, first, count, expected, got] = stretch_;
  if (std::memcmp(expected, got, count * size_) == 0) return false;
  const bool constant = piece->rule == Piece::Rule::constant;
  if (const auto codes = constant ? same_results(policy_, to_, piece->base) : std::nullopt) {
    loops_.mark_outside(*codes, got, count, differing_.data());
  } else {
    loops_.mark_different(expected, got, count, differing_.data());
  }
  return true;
}

std::optional<Sample> StretchSorter::first_answer(std::uint64_t from, std::uint8_t subclass,
                                                  bool differing) {
  const std::uint8_t* const of_input = subclasses();
  for (std::uint64_t i = from - stretch_.first; i < stretch_.count; ++i) {
    if (of_input[i] == subclass && (has_differing_ && differing_[i] != 0) == differing) {
      return Sample{stretch_.first + i, load_element(stretch_.got, size_, i)};
    }
  }
  return std::nullopt;
}

const std::uint8_t* StretchSorter::count(const Stretch& stretch, Answers answers) {
  stretch_ = stretch;
  has_subclasses_ = false;
  has_differing_ = answers == Answers::to_be_compared && mark_differing();
  const Piece& piece = *stretch.piece;
  const std::array<std::uint32_t, 3> inputs = inputs_by_subclass();
  for (std::uint8_t subclass = 0; subclass < 3; ++subclass) {
    if (inputs[subclass] == 0) continue;
    const auto run = [&](bool differing, std::uint32_t count) {
      return AnswerRun{piece.classes[subclass],
                       piece.open,
                       count,
                       {stretch.first, stretch.first + (stretch.count - 1)},
                       [this, subclass, differing](std::uint64_t from) {
                         return first_answer(from, subclass, differing);
                       }};
    };
    const std::uint32_t differing =
        has_differing_ ? loops_.count(subclasses(), subclass, differing_.data(), stretch.count) : 0;
    if (differing > 0) tally_.differing(run(true, differing));
    if (answers == Answers::missing) {
      tally_.unanswered(run(false, inputs[subclass]));
    } else if (differing < inputs[subclass]) {
      tally_.conforming(run(false, inputs[subclass] - differing));
    }
  }
  return has_differing_ && !is_open(policy_, piece) ? differing_.data() : nullptr;
}

}  // namespace castcheck
