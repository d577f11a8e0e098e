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

StretchSorter::StretchSorter(const Sweep& work, const Policy& policy, std::uint32_t batch,
                             Fault fault_of_flags, Tally& tally)
    : cell_(work.cell),
      fault_of_flags_(fault_of_flags),
      policy_(policy),
      size_(element_size(cell_.to)),
      loops_(sweep_loops(size_)),
      tally_(tally),
      forecasts_(work, policy, batch),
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
  if (piece.rule == Piece::Rule::rounding && piece.padding == 0) {
    const std::uint32_t exact = count_with_remainder(stretch_, 0);
    const std::uint32_t ties = count_with_remainder(stretch_, 1U << (piece.shift - 1));
    return {stretch_.count - exact - ties, exact, ties};
  }
  const std::uint32_t second = loops_.count(subclasses(), 1, nullptr, 0, stretch_.count);
  const std::uint32_t third = loops_.count(subclasses(), 2, nullptr, 0, stretch_.count);
  return {stretch_.count - second - third, second, third};
}

// False if every answer is the expected one. Any NaN passes only where one result is expected.
bool StretchSorter::mark_differing() {
  const auto& [piece, first, count, expected, got, expected_flags, got_flags] = stretch_;
  has_other_flags_ = got_flags != nullptr && std::memcmp(expected_flags, got_flags, count) != 0;
  if (!has_other_flags_ && std::memcmp(expected, got, count * size_) == 0) return false;
  const bool constant = piece->unit == 0;
  if (const auto codes = constant ? same_results(policy_, cell_, piece->base) : std::nullopt) {
    loops_.mark_outside(*codes, got, count, differing_.data());
  } else {
    loops_.mark_different(expected, got, policy_.strict ? 0 : padding_mask(cell_.to), count,
                          differing_.data());
  }
  if (!has_other_flags_) return true;
  const bool open = is_open(policy_, *piece);
  loops_.mark_flags(expected_flags, got_flags, count, open,
                    open ? never_open_flags(cell_, piece->flags[0]) : 0, differing_.data());
  return true;
}

std::optional<Sample> StretchSorter::first_answer(std::uint64_t from, std::uint8_t subclass,
                                                  std::uint8_t mark) {
  const std::uint8_t* const of_input = subclasses();
  for (std::uint64_t i = from - stretch_.first; i < stretch_.count; ++i) {
    if (of_input[i] != subclass || (has_differing_ ? differing_[i] : kRight) != mark) continue;
    return Sample{
        stretch_.first + i, load_element(stretch_.got, size_, i),
        stretch_.got_flags != nullptr ? std::optional(stretch_.got_flags[i]) : std::nullopt};
  }
  return std::nullopt;
}

MarkedAnswers StretchSorter::marked_answers(std::uint8_t subclass, std::uint8_t mark) {
  const Stretch& all = stretch_;
  return {all.first,    all.count,         all.got,  all.got_flags,
          subclasses(), differing_.data(), subclass, mark};
}

AnswerRun StretchSorter::run_of(std::uint8_t subclass, std::uint8_t mark, std::uint32_t count) {
  const Stretch& all = stretch_;
  return {all.piece->classes[subclass],
          all.piece->open,
          count,
          {all.first, all.first + (all.count - 1)},
          [this, subclass, mark](std::uint64_t from) { return first_answer(from, subclass, mark); },
          mark == kRight ? 0 : loops_.hash(marked_answers(subclass, mark))};
}

void StretchSorter::count_differing(std::uint8_t subclass, std::uint8_t mark, std::uint32_t count) {
  const AnswerRun run = run_of(subclass, mark, count);
  if (mark == kOtherOpenFlags) return tally_.conforming(run);
  const Fault fault = mark == kOtherValue ? Fault::value : fault_of_flags_;
  const auto are_judged_alike = [&](const KnownInCell::Entry& entry) {
    return forecasts_.are_judged_alike(
        entry, {fault, *stretch_.piece, marked_answers(subclass, mark), count,
                run.first_from(run.inputs.first).value()});
  };
  tally_.differing(fault, run, std::cref(are_judged_alike));
}

const std::uint8_t* StretchSorter::count(const Stretch& stretch, Answers answers) {
  stretch_ = stretch;
  has_subclasses_ = false;
  has_differing_ = answers == Answers::to_be_compared && mark_differing();
  const std::uint8_t last_mark = !has_differing_    ? kRight
                                 : has_other_flags_ ? kOtherOpenFlags
                                                    : kOtherValue;
  const std::array<std::uint32_t, 3> inputs = inputs_by_subclass();
  for (std::uint8_t subclass = 0; subclass < 3; ++subclass) {
    std::uint32_t left = inputs[subclass];
    for (std::uint8_t mark = kOtherValue; mark <= last_mark && left > 0; ++mark) {
      const std::uint32_t marked =
          loops_.count(subclasses(), subclass, differing_.data(), mark, stretch.count);
      if (marked == 0) continue;
      left -= marked;
      count_differing(subclass, mark, marked);
    }
    if (left == 0) continue;
    const AnswerRun run = run_of(subclass, kRight, left);
    answers == Answers::missing ? tally_.unanswered(run) : tally_.conforming(run);
  }
  if (!has_differing_) return nullptr;
  if (!is_open(policy_, *stretch.piece)) return differing_.data();
  if (!has_other_flags_) return nullptr;
  std::replace_if(
      differing_.begin(), differing_.begin() + stretch.count,
      [](std::uint8_t mark) { return mark != kWrongFlags; }, kRight);
  return differing_.data();
}

}  // namespace castcheck
