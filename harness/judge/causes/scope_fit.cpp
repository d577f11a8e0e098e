// Finds the scopes within which an explanation is never contradicted.
#include <algorithm>
#include <bit>
#include <bitset>
#include <set>

#include "harness/judge/causes/descriptions.h"
#include "harness/judge/causes/regions.h"
#include "harness/judge/causes/scope.h"
#include "model/hash.h"

namespace castcheck {
namespace {

// The rank with the most trailing zeros from `first` to `last`.
std::uint64_t roundest(std::uint64_t first, std::uint64_t last) {
  if (first == 0) return 0;
  return last & ~(std::bit_floor((first - 1) ^ last) - 1);
}

class ScopeFitter {
 public:
  ScopeFitter(const Explanation& explanation, Aspect aspect, const Conversion& cell,
              std::span<const Effect> effects)
      : explanation_(explanation), aspect_(aspect), cell_(cell), effects_(effects) {}

  std::vector<ScopeFit> run() {
    std::set<std::uint32_t> widths;
    for (const Effect& effect : effects_) widths.insert(effect.row->tail_width);
    widths.erase(0);
    try_signs({});
    if (!spoils_nothing_ && !effects_.empty() && effects_.front().row->index)
      try_places_in_a_file();
    for (const std::uint32_t width : widths) {
      // A place is believed only where the other one contradicts the explanation.
      if (spoils_nothing_ || explanation_.reach == Reach::everywhere) break;
      for (const Scope::Place place : {Scope::Place::body, Scope::Place::tail})
        try_signs({place, width});
    }
    std::stable_sort(fits_.begin(), fits_.end(),
                     [](const ScopeFit& a, const ScopeFit& b) { return a.cost < b.cost; });
    return std::move(fits_);
  }

 private:
  using Reach = Explanation::Reach;

  bool is_about_all_inputs() const {
    return explanation_.reach == Reach::whole || explanation_.reach == Reach::everywhere;
  }

  // A mechanism shows on few of its inputs, so its true ends lie further out, and are likely round.
  Interval widened(const Interval& hull, const Interval& room) const {
    if (is_constant(explanation_)) return hull;
    const bool has_end = room.last != ~std::uint64_t{0};
    return {roundest(room.first, hull.first),
            has_end ? roundest(hull.last + 1, room.last + 1) - 1 : room.last};
  }

  void try_signs(Scope scope) {
    try_inputs(scope);
    if (is_about_all_inputs() || !explanation_.names_one_answer()) return;
    for (const bool negative : {false, true}) {
      scope.negative = negative;
      try_inputs(scope);
    }
  }

  void try_inputs(const Scope& outer) {
    std::vector<Effect> within;
    std::size_t mended = 0;
    std::uint32_t spoiled_regions = 0;
    for (const Effect& effect : effects_) {
      if (!outer.holds(*effect.row, effect.result)) continue;
      within.push_back(effect);
      effect.mends ? ++mended : spoiled_regions |= effect.row->regions;
    }
    if (mended == 0 || mended < most_) return;
    if (mended == within.size() && explanation_.names_one_answer()) {
      spoils_nothing_ = spoils_nothing_ || outer.is_whole();
      offer(outer, within);
    }
    if (is_about_all_inputs()) return;
    if (explanation_.claim != Explanation::Claim::always && outer.is_whole())
      offer({.patchy = true}, within);
    if (!explanation_.names_one_answer()) return;
    for (std::size_t region = 0; region < kRegions.size(); ++region) {
      Scope scope = outer;
      scope.region = region;
      if ((spoiled_regions >> region & 1) == 0) offer(scope, within);
    }
    if (!is_fitted_amount(explanation_)) try_interval(outer, within);
    if (!can_follow_a_pattern(explanation_) || mended == within.size()) return;
    for (const bool of_result : {true, false}) try_pattern(outer, of_result, within);
  }

  void try_places_in_a_file() {
    constexpr std::uint64_t kWidest = 64;
    if (is_about_all_inputs() || !explanation_.names_one_answer()) return;
    std::vector<Effect> in_order(effects_.begin(), effects_.end());
    std::sort(in_order.begin(), in_order.end(),
              [](const Effect& a, const Effect& b) { return a.row->index < b.row->index; });
    std::span<const Effect> longest;
    for (auto first = in_order.begin(); first != in_order.end();) {
      const auto end =
          std::find_if(first, in_order.end(), [](const Effect& e) { return !e.mends; });
      if (end - first > std::ssize(longest)) longest = {first, end};
      first = end == first ? end + 1 : end;
    }
    if (longest.empty()) return;
    const auto index = [](const Effect& effect) { return effect.row->index.value_or(0); };
    const Interval hull = {index(longest.front()), index(longest.back())};
    const Interval room = {longest.data() == in_order.data() ? 0 : index(*(longest.data() - 1)) + 1,
                           &longest.back() == &in_order.back() ? ~std::uint64_t{0}
                                                               : index(*(&longest.back() + 1)) - 1};
    if (!is_fitted_amount(explanation_))
      offer({.indices = longest.size() == 1 ? hull : widened(hull, room)}, longest);
    for (std::uint64_t width = 2; width <= kWidest; width *= 2) {
      std::bitset<kWidest> spoiled;
      std::array<std::size_t, kWidest> mended{};
      for (const Effect& effect : in_order) {
        effect.mends ? void(++mended[index(effect) % width])
                     : void(spoiled.set(index(effect) % width));
      }
      for (std::uint64_t lane = 0; lane < width; ++lane) {
        if (!spoiled[lane] && mended[lane] >= std::max<std::size_t>(most_, 8))
          offer({.lane = Scope::Lane{width, lane}}, in_order);
      }
    }
  }

  void try_interval(Scope scope, std::span<const Effect> within) {
    struct Stretch {
      std::size_t mended = 0;
      Interval hull;
      Interval room = {0, ~std::uint64_t{0}};  // between two contradictions
    };
    Stretch best;
    Stretch open;
    for (std::size_t i = 0; i < within.size() && !within[i].row->is_nan();) {
      const std::uint64_t rank = within[i].row->rank;
      const std::size_t first = i;
      bool spoiled = false;
      for (; i < within.size() && within[i].row->rank == rank; ++i) spoiled |= !within[i].mends;
      if (spoiled) {
        open.room.last = rank - 1;
        if (open.mended > best.mended) best = open;
        open = {.room = {rank + 1, ~std::uint64_t{0}}};
      } else {
        open.hull = {open.mended == 0 ? rank : open.hull.first, rank};
        open.mended += i - first;
      }
    }
    if (open.mended > best.mended) best = open;
    if (best.mended == 0) return;
    scope.ranks = widened(best.hull, best.room);
    offer(scope, within);
  }

  // Starts from the bits that all mended rows share, and lets go of each that is not needed.
  void try_pattern(Scope scope, bool of_result, std::span<const Effect> within) {
    const auto code = [&](const Effect& effect) {
      return of_result ? effect.result : effect.row->answer.input;
    };
    std::uint64_t mask = code_mask(of_result ? cell_.to : cell_.from);
    std::optional<std::uint64_t> bits;
    for (const Effect& effect : within) {
      // The bits of a NaN that passes are not known.
      if (!effect.mends || (of_result && effect.row->is_nan())) continue;
      bits = bits.value_or(code(effect));
      mask &= ~(*bits ^ code(effect));
    }
    const auto is_contradicted = [&](std::uint64_t under) {
      return std::any_of(within.begin(), within.end(), [&](const Effect& effect) {
        return !effect.mends && ((code(effect) ^ *bits) & under) == 0;
      });
    };
    if (!bits || is_contradicted(mask)) return;
    for (std::uint64_t bit = std::bit_floor(mask); bit != 0; bit >>= 1) {
      if ((mask & bit) != 0 && !is_contradicted(mask & ~bit)) mask &= ~bit;
    }
    // Two stretches of inputs can be told as one pattern of many bits, but nobody would.
    const bool spans_binades = is_float(cell_.from) && mask >> info(cell_.from).mantissa_bits != 0;
    if (!of_result && spans_binades && std::popcount(mask) > 4) return;
    scope.pattern = {of_result, mask, *bits & mask};
    offer(scope, within);
  }

  void offer(const Scope& scope, std::span<const Effect> within) {
    constexpr std::size_t kVaried = 3;
    std::size_t mended = 0;
    std::uint64_t which = 0;
    std::set<std::uint64_t> answers;
    std::set<std::uint64_t> replaced;
    for (const Effect& effect : within) {
      if (!effect.mends || !scope.holds(*effect.row, effect.result)) continue;
      ++mended;
      which +=
          mix(effect.row->answer.input + mix(effect.row->index.value_or(effect.row->tail_width)));
      if (answers.size() < kVaried) answers.insert(rank_of(cell_.to, effect.row->answer.got));
      if (replaced.size() < kVaried) replaced.insert(effect.result);
    }
    if (mended == 0 || mended < most_) return;
    if (scope.pattern && mended < 4U + 2 * std::popcount(scope.pattern->mask)) return;
    if (scope.width > 1 && mended < 2) return;
    const bool names_inputs = scope.region || scope.lane || scope.is_tailored();
    if (is_constant(explanation_) && !names_inputs && replaced.size() < kVaried) return;

    if (explanation_.reach == Reach::description && aspect_ == Aspect::values &&
        !is_constant(explanation_) && answers.size() == 1 && replaced.size() == kVaried)
      return;

    // Many mechanisms give one or two answers on some stretch; a constant says that more honestly.
    const bool far_fetched =
        scope.ranks || scope.pattern || scope.indices ||
        ((scope.region || scope.negative) && explanation_.stage <= Explanation::Stage::value) ||
        explanation_.reach == Reach::description;
    const bool unproven = aspect_ == Aspect::values && !is_constant(explanation_) && far_fetched &&
                          answers.size() < kVaried;
    if (mended > most_) fits_.clear();
    most_ = mended;
    fits_.push_back({scope, mended, which, explanation_.cost + scope.cost() + (unproven ? 40 : 0)});
  }

  const Explanation& explanation_;
  Aspect aspect_;
  Conversion cell_;
  std::span<const Effect> effects_;
  std::vector<ScopeFit> fits_;
  std::size_t most_ = 0;
  bool spoils_nothing_ = false;
};

}  // namespace

std::vector<ScopeFit> fit_scopes(const Explanation& explanation, Aspect aspect,
                                 const Conversion& cell, std::span<const Effect> effects) {
  return ScopeFitter(explanation, aspect, cell, effects).run();
}

}  // namespace castcheck
