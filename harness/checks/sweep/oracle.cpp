#include "harness/checks/sweep/oracle.h"

#include <algorithm>
#include <stdexcept>

#include "harness/checks/sweep/loops.h"
#include "model/cells.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/decode.h"
#include "reference/placement.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

using reference::Placement;
using reference::Position;

constexpr int kBeyondAnySignificand = 26;

// Every part changes monotonically with the magnitude, so two inputs of one sign that have equal
// marks have that mark everywhere between them.
struct Landmark {
  Placement::Kind kind;
  bool negative = false;
  bool overflows = false;
  int source_binade = 0;
  std::uint64_t lower_code = 0;
  Position position{};
  int tininess = 0;
  reference::HybridRule hybrid_rule{};

  bool operator==(const Landmark&) const = default;
};

class PieceFinder {
 public:
  explicit PieceFinder(const Conversion& cell)
      : cell_(cell),
        has_few_steps_(info(cell.to).bits <= 16 && (cell.saturate || !is_integer(cell.to))) {}

  // Exact values and ties lie on multiples of powers of two, so they come first in a half.
  void cover(std::uint32_t first, std::uint32_t count) {
    const std::uint32_t last = first + (count - 1);
    if (count == 1) return add(first, first);
    const Landmark end = landmark(last);
    if (landmark(first + 1) != end) {
      cover(first, count / 2);
      cover(first + count / 2, count / 2);
    } else if (landmark(first) == end) {
      add(first, last);
    } else {
      add(first, first);
      add(first + 1, last);
    }
  }

  std::vector<Piece> take() { return std::move(pieces_); }

 private:
  Placement place(std::uint32_t input) const {
    return reference::place(cell_.from, cell_.to, input);
  }
  reference::Result conclude(const Placement& x) const {
    return reference::conclude(cell_, x).result;
  }

  // With few steps: the half step of the target. Otherwise: the binade of the source.
  Landmark landmark(std::uint32_t input) const {
    const Placement x = place(input);
    if (x.kind != Placement::Kind::number) return {x.kind, x.negative};
    if (!has_few_steps_) {
      const int binade = reference::binade(reference::decode(cell_.from, input).magnitude);
      return {x.kind, x.negative, conclude(x).case_class == CaseClass::overflow, binade};
    }
    if (x.lower.out_of_range) return {x.kind, x.negative, true};
    const int tininess = x.below_least_normal ? 1 + static_cast<int>(x.approach_to_normal) : 0;
    return {x.kind, x.negative, false, 0, x.lower.code, x.position, tininess, x.hybrid_rule};
  }

  void add(std::uint32_t first, std::uint32_t last) {
    const Placement x = place(first);
    const reference::Result result = conclude(x);
    Piece piece{.first = first,
                .last = last,
                .open = result.open,
                .base = result.bits,
                .mask = code_mask(cell_.to)};
    piece.classes.fill(result.case_class);
    piece.flags.fill(result.flags);
    if (first != last && x.kind == Placement::Kind::number) {
      const bool clamped = cell_.saturate && result.case_class == CaseClass::overflow;
      if (cell_.round == Round::hybrid) {
        if (x.hybrid_rule == reference::HybridRule::threshold && !x.lower.out_of_range)
          make_hybrid(piece, x);
      } else if (!has_few_steps_ && !clamped) {
        make_rounding(piece, x);
      }
    }
    // A constant piece took its first result from the exact model just now.
    if (piece.rule != Piece::Rule::constant) confirm(cell_, piece, first, bits_at(piece, first));
    if (first != last) confirm(cell_, piece, last, bits_at(piece, last));
    pieces_.push_back(piece);
  }

  // Sets the magnitude and the shift; false if the target is at least as fine as the source.
  bool divide_into_steps(Piece& piece, const Placement& x) const {
    const reference::Exact magnitude = reference::decode(cell_.from, piece.first).magnitude;
    const Format list = rounds_to_integral(cell_.from, cell_.to) ? Format::u64 : cell_.to;
    const int source_step = reference::bracket(cell_.from, magnitude).step_exponent;
    const int shift = reference::bracket(list, magnitude).step_exponent - source_step;
    if (shift <= 0) return false;
    piece.shift = std::min(shift, kBeyondAnySignificand);
    piece.magnitude = static_cast<std::uint32_t>(reference::whole_steps(magnitude, source_step));
    if (x.negative && !is_float(cell_.from)) piece.direction = ~std::uint32_t{0};
    return true;
  }

  void make_hybrid(Piece& piece, Placement x) const {
    divide_into_steps(piece, x);
    x.hybrid_takes_upper = false;
    const reference::Result down = conclude(x);
    x.hybrid_takes_upper = true;
    const reference::Result up = conclude(x);
    piece.rule = Piece::Rule::hybrid;
    piece.base = down.bits;
    piece.unit = up.bits - down.bits;
    piece.classes = {down.case_class, up.case_class, down.case_class};
    piece.flags = {down.flags, up.flags, down.flags};
  }

  void make_rounding(Piece& piece, const Placement& x) const {
    const bool rounds = divide_into_steps(piece, x);
    // The whole binade lies between zero and half a step, so the piece is constant.
    if (piece.shift == kBeyondAnySignificand) return;
    piece.rule = Piece::Rule::rounding;
    if (!rounds) {
      piece.unit = conclude(place(piece.first + 1)).bits - piece.base;
      return;
    }
    piece.unit = x.upper.code - x.lower.code;
    piece.base = x.lower.code - piece.unit * (piece.magnitude >> piece.shift);
    const std::uint32_t half = 1U << (piece.shift - 1);
    for (const bool odd : {false, true}) {
      const auto up = [&](Position position) {
        return reference::takes_upper(cell_.round, position, x.negative, odd);
      };
      std::uint32_t threshold = 2 * half;
      if (up(Position::above_midpoint)) threshold = half;
      if (up(Position::midpoint)) threshold = half - 1;
      if (up(Position::below_midpoint)) threshold = 0;
      piece.thresholds[odd ? 1 : 0] = threshold;
    }
    if (piece.classes[0] <= CaseClass::tiny) return;
    piece.classes = {CaseClass::rounded, CaseClass::exact, CaseClass::tie};
    piece.flags = {kInexact, 0, kInexact};
  }

  static std::uint64_t bits_at(const Piece& piece, std::uint32_t input) {
    std::uint64_t bits = 0;
    std::uint64_t complement = 0;
    sweep_loops(sizeof bits).expect(piece, input, 1, &bits, &complement);
    return bits;
  }

  Conversion cell_;
  bool has_few_steps_;  // so each can have its own runs; a wrapping target has steps without end
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> find_pieces(const Conversion& cell, std::uint32_t first, std::uint32_t count) {
  PieceFinder finder(cell);
  finder.cover(first, count);
  return finder.take();
}

void confirm(const Conversion& cell, const Piece& piece, std::uint32_t input, std::uint64_t bits) {
  std::uint8_t subclass = 0;
  sweep_loops(1).classify(piece, input, 1, &subclass);
  const reference::Result exact = reference::convert(cell, input);
  if (exact.bits == bits && exact.case_class == piece.classes[subclass] &&
      exact.flags == piece.flags[subclass] && exact.open == piece.open) {
    return;
  }
  throw std::logic_error("castcheck's fast oracle departs from its exact model in " +
                         describe(cell) + " at " + hex_code(cell.from, input) +
                         "; this is a bug in castcheck");
}

}  // namespace castcheck
