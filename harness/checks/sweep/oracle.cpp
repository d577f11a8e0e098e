#include "harness/checks/sweep/oracle.h"

#include <algorithm>
#include <optional>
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

// Every part changes monotonically with the magnitude, so two inputs of one sign that have equal
// marks have that mark everywhere between them.
struct Landmark {
  Placement::Kind kind;
  bool negative = false;
  bool flushed = false;
  bool overflows = false;
  int tininess = 0;
  // Where each half of a step has its own piece.
  std::uint64_t lower_code = 0;
  Position position{};
  reference::HybridRule hybrid_rule{};
  // Where a piece has many steps.
  std::optional<int> source_binade;
  bool takes_a_neighbour = false;

  bool operator==(const Landmark&) const = default;
};

// It works on codes without their padding, and spreads each piece over that at the end.
class PieceFinder {
 public:
  PieceFinder(const Conversion& cell, const Expectation& expectation)
      : cell_(cell),
        expectation_(expectation),
        list_(rounds_to_integral(cell.from, cell.to) ? Format::u64 : cell.to),
        padding_(info(cell.from).padding_bits),
        has_few_steps_(info(cell.to).bits - info(cell.to).padding_bits <= 16 &&
                       (cell.saturate || !is_integer(cell.to))) {}

  void cover(std::uint32_t first, std::uint32_t count) {
    if (count == 1) return add(first, first);
    cover(first, count, landmark(first + 1), landmark(first + (count - 1)));
  }

  std::vector<Piece> take() { return std::move(pieces_); }

 private:
  // Exact values and ties lie on multiples of powers of two, so they come first in a half.
  void cover(std::uint32_t first, std::uint32_t count, const Landmark& second,
             const Landmark& end) {
    const std::uint32_t last = first + (count - 1);
    const std::uint32_t middle = first + count / 2;
    if (second != end) {
      cover(first, count / 2, second, landmark(middle - 1));
      cover(middle, count / 2, landmark(middle + 1), end);
    } else if (landmark(first) == end) {
      add(first, last);
    } else {
      add(first, first);
      add(first + 1, last);
    }
  }

  Placement place(std::uint32_t code) const {
    return reference::place(cell_.from, cell_.to, code << padding_);
  }
  reference::Exact magnitude_of(std::uint32_t code) const {
    return reference::decode(cell_.from, code << padding_).magnitude;
  }
  reference::Result conclude(const Placement& x) const { return expectation_.result(cell_, x); }

  // The exact model is asked, so that no rule of a profile is stated again here.
  bool takes_a_neighbour(const Placement& x) const {
    Placement moved = x;
    moved.lower.code ^= 1;
    moved.upper.code ^= 1;
    return conclude(moved).bits != conclude(x).bits;
  }
  bool keeps_payload(const Placement& x) const {
    Placement other = x;
    other.payload = ~x.payload;
    return has_ieee_nans(cell_.from) && conclude(other).bits != conclude(x).bits;
  }

  // The first step may span many binades of the source, and its length may be no power of two.
  bool goes_by_half_steps(std::uint32_t code) const {
    return has_few_steps_ || reference::bracket(list_, magnitude_of(code)).lower_rank.is_zero();
  }

  Landmark landmark(std::uint32_t code) const {
    const Placement x = place(code);
    Landmark mark{x.kind, x.negative};
    if (x.kind != Placement::Kind::number) return mark;
    mark.flushed = expectation_.rules.flush_in && x.subnormal_input;
    mark.tininess = x.below_least_normal ? 1 + static_cast<int>(x.approach_to_normal) : 0;
    if (!goes_by_half_steps(code)) {
      mark.overflows = conclude(x).case_class == CaseClass::overflow;
      mark.source_binade = reference::binade(magnitude_of(code));
      mark.takes_a_neighbour = takes_a_neighbour(x);
    } else if (x.lower.out_of_range) {
      mark.overflows = true;
    } else {
      mark.lower_code = x.lower.code;
      mark.position = x.position;
      mark.hybrid_rule = x.hybrid_rule;
    }
    return mark;
  }

  void add(std::uint32_t first, std::uint32_t last) {
    const Placement x = place(first);
    const reference::Result result = conclude(x);
    Piece piece{.first = first << padding_,
                .last = static_cast<std::uint32_t>(last << padding_ | padding_mask(cell_.from)),
                .open = result.open,
                .base = result.bits,
                .mask = code_mask(cell_.to),
                .padding = padding_};
    piece.classes.fill(result.case_class);
    piece.flags.fill(result.flags);
    if (first != last) find_rule(piece, x);
    // A constant piece took its first result from the exact model just now.
    if (piece.rule != Piece::Rule::constant) confirm_at(piece, piece.first);
    if (piece.first != piece.last) confirm_at(piece, piece.last);
    pieces_.push_back(piece);
  }

  void find_rule(Piece& piece, const Placement& x) const {
    if (x.kind != Placement::Kind::number) {
      if (keeps_payload(x)) make_payload(piece, x);
    } else if (cell_.round == Round::hybrid) {
      if (x.hybrid_rule == reference::HybridRule::threshold && !x.lower.out_of_range)
        make_hybrid(piece, x);
    } else if (!goes_by_half_steps(piece.first >> padding_)) {
      make_rounding(piece, x);
    }
  }

  // Sets the magnitude and the shift; false if the target is at least as fine as the source.
  bool divide_into_steps(Piece& piece, const Placement& x) const {
    const reference::Exact magnitude = magnitude_of(piece.first >> padding_);
    const int source_step = reference::bracket(cell_.from, magnitude).step_exponent;
    const int shift = reference::bracket(list_, magnitude).step_exponent - source_step;
    if (shift <= 0) return false;
    piece.shift = shift;
    piece.magnitude = static_cast<std::uint32_t>(reference::whole_steps(magnitude, source_step));
    if (x.negative && !is_float(cell_.from)) piece.direction = ~std::uint32_t{0};
    return true;
  }

  void make_exact(Piece& piece) const {
    piece.rule = Piece::Rule::rounding;
    piece.unit = conclude(place((piece.first >> padding_) + 1)).bits - piece.base;
  }

  // The payload is cut, as a magnitude is by trunc.
  void make_payload(Piece& piece, const Placement& x) const {
    const int source_bits = info(cell_.from).mantissa_bits;
    if (source_bits <= info(cell_.to).mantissa_bits) return make_exact(piece);
    piece.rule = Piece::Rule::rounding;
    piece.shift = source_bits - info(cell_.to).mantissa_bits;
    piece.magnitude = static_cast<std::uint32_t>(x.payload >> (64 - source_bits));
    piece.thresholds.fill(1U << piece.shift);
    piece.unit = padding_mask(cell_.to) + 1;
    piece.base -= piece.unit * (piece.magnitude >> piece.shift);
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

  // Also of a flushed input, whose one result has the classes of its value.
  void make_rounding(Piece& piece, const Placement& x) const {
    const bool moves = takes_a_neighbour(x);
    const bool overflows = piece.classes[0] == CaseClass::overflow;
    if (overflows && !moves) return;
    if (!divide_into_steps(piece, x)) return moves ? make_exact(piece) : void();
    piece.rule = Piece::Rule::rounding;
    if (!overflows) find_subclasses(piece, x);
    if (!moves) return;
    piece.unit = x.upper.code - x.lower.code;
    piece.base = x.lower.code - piece.unit * (piece.magnitude >> piece.shift);
    const bool negative = x.negative && !is_unsigned_float(cell_.to);
    const std::uint32_t half = 1U << (piece.shift - 1);
    for (const bool odd : {false, true}) {
      const auto up = [&](Position position) {
        return reference::takes_upper(cell_.round, position, negative, odd);
      };
      std::uint32_t threshold = 2 * half;
      if (up(Position::above_midpoint)) threshold = half;
      if (up(Position::midpoint)) threshold = half - 1;
      if (up(Position::below_midpoint)) threshold = 0;
      piece.thresholds[odd ? 1 : 0] = threshold;
    }
  }

  void find_subclasses(Piece& piece, Placement x) const {
    constexpr std::array kPositions = {Position::below_midpoint, Position::on_lower,
                                       Position::midpoint};
    // The inputs that would round out of range are in another piece.
    x.upper.out_of_range = false;
    for (std::size_t i = 0; i < kPositions.size(); ++i) {
      x.position = kPositions[i];
      const reference::Result result = conclude(x);
      piece.classes[i] = result.case_class;
      piece.flags[i] = result.flags;
    }
  }

  void confirm_at(const Piece& piece, std::uint32_t input) const {
    std::uint64_t bits = 0;
    sweep_loops(sizeof bits).expect(piece, input, 1, &bits, nullptr);
    confirm(cell_, expectation_, piece, input, bits);
  }

  Conversion cell_;
  Expectation expectation_;
  Format list_;  // whose values the conversion rounds to
  int padding_;
  bool has_few_steps_;  // so each can have its own runs; a wrapping target has steps without end
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> find_pieces(const Conversion& cell, const Expectation& expectation,
                               std::uint32_t first, std::uint32_t count) {
  const int padding = info(cell.from).padding_bits;
  PieceFinder finder(cell, expectation);
  finder.cover(first >> padding, std::max(count >> padding, 1U));
  std::vector<Piece> pieces = finder.take();
  // The range may be a part of one value's padding.
  pieces.front().first = first;
  pieces.back().last = first + (count - 1);
  return pieces;
}

void confirm(const Conversion& cell, const Expectation& expectation, const Piece& piece,
             std::uint32_t input, std::uint64_t bits) {
  std::uint8_t subclass = 0;
  sweep_loops(1).classify(piece, input, 1, &subclass);
  const reference::Result exact =
      expectation.result(cell, reference::place(cell.from, cell.to, input));
  if (exact.bits == bits && exact.case_class == piece.classes[subclass] &&
      exact.flags == piece.flags[subclass] && exact.open == piece.open) {
    return;
  }
  throw std::logic_error("castcheck's fast oracle departs from its exact model in " +
                         describe(cell) + " at " + hex_code(cell.from, input) +
                         "; this is a bug in castcheck");
}

}  // namespace castcheck
