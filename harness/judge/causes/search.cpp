// Adds one term at a time. Candidates are ranked on a small working set of rows; the best is then
// tried on all of them, and the rows on which it fails join the working set.
#include "harness/judge/causes/search.h"

#include <algorithm>
#include <utility>

#include "harness/judge/causes/descriptions.h"

namespace castcheck {
namespace {

using RowIndices = std::vector<std::size_t>;

struct Candidate {
  const Explanation* explanation;
  std::vector<ScopeFit> fits;  // not empty
  RowIndices spoiled;

  std::size_t mended() const { return fits.front().mended; }
  bool is_better_than(const Candidate& other) const {
    return std::pair(mended(), -fits.front().cost) >
           std::pair(other.mended(), -other.fits.front().cost);
  }
};

// An explanation that gives many of the wrong answers and spoils fewer right ones. A second fault
// may account for those.
struct NearMiss {
  std::size_t lead;
  Explanation explanation;
};

class TheorySearch {
 public:
  TheorySearch(Theory start, const Explanations& list, SearchBudget& budget)
      : theory_(std::move(start)), rows_(theory_.evidence->rows), list_(list), budget_(budget) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (theory_.evidence->binds(theory_.aspect, rows_[i])) binding_.push_back(i);
    }
    predicted_.resize(rows_.size());
  }

  Theory run() {
    constexpr std::size_t kMostTerms = 6;
    for (predict_all(); !missed_.empty() && theory_.terms.size() < kMostTerms; predict_all()) {
      choose_working_set();
      std::optional<Term> term = next_term();
      if (!term) break;
      theory_.add(std::move(*term));
      if (budget_.predictions_left <= 0 && theory_.terms.size() >= 2) break;
    }
    drop_needless_terms();
    return std::move(theory_);
  }

  // Of the first step, the best first.
  std::vector<NearMiss> near_misses() const {
    constexpr std::size_t kMost = 3;
    std::vector<NearMiss> best = near_misses_;
    std::stable_sort(best.begin(), best.end(), [](const NearMiss& a, const NearMiss& b) {
      return std::pair(a.lead, -a.explanation.cost) > std::pair(b.lead, -b.explanation.cost);
    });
    best.resize(std::min(best.size(), kMost), {0});
    return best;
  }

 private:
  bool is_missed(std::size_t i) const { return !theory_.agrees(rows_[i], predicted_[i]); }

  void predict_all() {
    missed_.clear();
    for (const std::size_t i : binding_) {
      predicted_[i] = theory_.predict(rows_[i]);
      if (is_missed(i)) missed_.push_back(i);
    }
  }

  // A later term may do all that an earlier one did.
  void drop_needless_terms() {
    for (std::size_t t = theory_.terms.size(); t-- > 0 && theory_.terms.size() > 1;) {
      const auto needs_it = [&](std::size_t i) {
        return theory_.agrees(rows_[i], theory_.predict(rows_[i])) &&
               !theory_.agrees(rows_[i], theory_.predict(rows_[i], nullptr, &theory_.terms[t]));
      };
      if (std::none_of(binding_.begin(), binding_.end(), needs_it))
        theory_.terms.erase(theory_.terms.begin() + static_cast<std::ptrdiff_t>(t));
    }
  }

  RowIndices spread(const RowIndices& indices, std::size_t limit) const {
    return spread_of(*theory_.evidence, indices, limit);
  }

  bool add_to_working_set(const RowIndices& more) {
    const std::size_t before = working_.size();
    working_.insert(working_.end(), more.begin(), more.end());
    std::sort(working_.begin(), working_.end());
    working_.erase(std::unique(working_.begin(), working_.end()), working_.end());
    return working_.size() > before;
  }

  void choose_working_set() {
    constexpr std::size_t kMissed = 96;
    constexpr std::size_t kOthers = 384;
    RowIndices others;
    std::set_difference(binding_.begin(), binding_.end(), missed_.begin(), missed_.end(),
                        std::back_inserter(others));
    working_ = spread(others, kOthers);
    RowIndices chosen = spread(missed_, kMissed);
    // The nearest right answers say the most about where a fault ends.
    for (const std::size_t i : RowIndices(chosen)) {
      const auto after = std::lower_bound(others.begin(), others.end(), i);
      if (after != others.end()) chosen.push_back(*after);
      if (after != others.begin()) chosen.push_back(*(after - 1));
    }
    add_to_working_set(chosen);
  }

  reference::Result predict_with(const Term& term, std::size_t i) const {
    --budget_.predictions_left;
    return theory_.predict(rows_[i], &term);
  }

  std::size_t count_mended(const Explanation& explanation, const RowIndices& missed) const {
    const Term term{explanation};
    return std::count_if(missed.begin(), missed.end(), [&](std::size_t i) {
      return theory_.agrees(rows_[i], predict_with(term, i));
    });
  }

  std::optional<Candidate> try_on(const Explanation& explanation, const RowIndices& indices) {
    const Term term{explanation};
    Candidate candidate{&explanation};
    std::vector<Effect> effects;
    for (const std::size_t i : indices) {
      const reference::Result result = predict_with(term, i);
      const bool agrees = theory_.agrees(rows_[i], result);
      const bool was_missed = is_missed(i);
      // A mechanism may be overruled by a fault that is not yet known. A description may not.
      const bool is_false = explanation.reach == Explanation::Reach::description &&
                            (result.bits != predicted_[i].bits || is_constant(explanation));
      if (agrees ? !was_missed : was_missed && !is_false) continue;
      effects.push_back({&rows_[i], predicted_[i].bits, agrees});
      if (!agrees) candidate.spoiled.push_back(i);
    }
    const std::size_t spoiled = candidate.spoiled.size();
    if (theory_.terms.empty() && &indices == &working_ && spoiled > 0 &&
        effects.size() > 2 * spoiled) {
      std::erase_if(near_misses_, [&](const NearMiss& near) {
        return near.explanation.text == explanation.text;
      });
      near_misses_.push_back({effects.size() - 2 * spoiled, explanation});
    }
    candidate.fits = fit_scopes(explanation, theory_.aspect, theory_.evidence->cell, effects);
    return candidate.fits.empty() ? std::nullopt : std::optional(std::move(candidate));
  }

  // The explanations that give some of the missed answers, each with their number, the most first.
  std::vector<std::pair<std::size_t, const Explanation*>> shortlist(const RowIndices& missed) {
    constexpr std::size_t kGlance = 24;
    std::vector<Miss> misses;
    std::vector<Miss> others;
    for (const std::size_t i : working_)
      (is_missed(i) ? misses : others).push_back({&rows_[i], predicted_[i]});
    described_.push_back(descriptions_of(*theory_.evidence, theory_.aspect, misses, others));

    const RowIndices glance = spread(missed, kGlance);
    const bool has_time = budget_.predictions_left > 0;
    std::vector<std::pair<std::size_t, const Explanation*>> hits;
    for (const Explanations* source : {&list_, &std::as_const(described_).back()}) {
      for (const Explanation& explanation : *source) {
        // Two settings that differ are two faults, and are found one by one.
        if (explanation.id.find('+') != std::string::npos && source == &list_) continue;
        if (!has_time && !budget_.found.contains(explanation.id)) continue;
        if (count_mended(explanation, glance) == 0) continue;
        const std::pair hit(count_mended(explanation, missed), &explanation);
        const bool has_kin = !hits.empty() && !explanation.family.empty() &&
                             hits.back().second->family == explanation.family;
        if (!has_kin) hits.push_back(hit);
        if (hit.first > hits.back().first) hits.back() = hit;
      }
    }
    std::stable_sort(hits.begin(), hits.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    return hits;
  }

  // Those that mend the most of the working set, the cheapest first.
  std::vector<Candidate> rank_candidates() {
    RowIndices missed = working_;
    std::erase_if(missed, [&](std::size_t i) { return !is_missed(i); });
    std::vector<Candidate> best;
    for (const auto& [most, explanation] : shortlist(missed)) {
      if (!best.empty() && most < best.front().mended()) break;
      std::optional<Candidate> candidate = try_on(*explanation, working_);
      if (!candidate || (!best.empty() && candidate->mended() < best.front().mended())) continue;
      if (!best.empty() && candidate->mended() > best.front().mended()) best.clear();
      best.push_back(std::move(*candidate));
    }
    // The shortlist's order is lost where two gave different numbers before they had a scope.
    const auto place = [&](const Candidate& candidate) {
      const Explanation* const own = candidate.explanation;
      const bool listed = own->reach != Explanation::Reach::description;
      return std::pair(candidate.fits.front().cost,
                       own - (listed ? list_.data() : described_.back().data()));
    };
    std::stable_sort(best.begin(), best.end(),
                     [&](const Candidate& a, const Candidate& b) { return place(a) < place(b); });
    return best;
  }

  // Whether the term, which fits the working set, fails on rows that were not yet in it.
  bool learn_from(const Term& term, const RowIndices& spoiled) {
    constexpr std::size_t kLessons = 16;
    RowIndices contradicting = spoiled;
    std::erase_if(contradicting, [&](std::size_t i) {
      return term.scope.patchy || !term.scope.holds(rows_[i], predicted_[i].bits);
    });
    RowIndices left = missed_;
    std::erase_if(left,
                  [&](std::size_t i) { return theory_.agrees(rows_[i], predict_with(term, i)); });
    const bool has_learnt = add_to_working_set(spread(contradicting, kLessons));
    return add_to_working_set(spread(left, kLessons)) || has_learnt;
  }

  std::optional<Term> next_term() {
    constexpr int kMostRounds = 8;
    std::optional<Candidate> best;
    std::vector<Candidate> its_rivals;
    std::set<std::tuple<std::string, std::string, int>> tried;
    for (int round = 0; round < kMostRounds; ++round) {
      std::vector<Candidate> ranked = rank_candidates();
      if (ranked.empty()) break;
      const Explanation& top = *ranked.front().explanation;
      const ScopeFit fit = ranked.front().fits.front();
      std::optional<Candidate> on_all = try_on(top, binding_);
      const bool has_learnt =
          learn_from({top, fit.scope}, on_all ? on_all->spoiled : spoiled_by(top));
      const bool has_held = on_all && on_all->fits.front().cost <= fit.cost;
      if (on_all && (!best || !best->is_better_than(*on_all))) {
        best = std::move(on_all);
        its_rivals = std::move(ranked);
      }
      const bool is_repeat = !tried.emplace(top.id, top.text, fit.cost).second;
      if (!has_learnt || (is_repeat && has_held) || budget_.predictions_left <= 0) break;
    }
    // A piece that small, cut to measure, is no step toward a theory.
    constexpr std::size_t kSmallShare = 8;
    if (!best || (best->fits.front().scope.is_tailored() && best->mended() < 24 &&
                  best->mended() * kSmallShare < missed_.size())) {
      return std::nullopt;
    }
    return term_of(*best, its_rivals);
  }

  RowIndices spoiled_by(const Explanation& explanation) const {
    const Term term{explanation};
    RowIndices spoiled = binding_;
    std::erase_if(spoiled, [&](std::size_t i) {
      return is_missed(i) || theory_.agrees(rows_[i], predict_with(term, i));
    });
    return spoiled;
  }

  static Term term_of(const Candidate& best, const std::vector<Candidate>& rivals) {
    Term term{*best.explanation, best.fits.front().scope, best.fits.front().cost};
    const auto add_alike = [&](const Candidate& other, const ScopeFit& like) {
      for (const ScopeFit& fit : other.fits) {
        if (&fit != &best.fits.front() && fit.which == like.which)
          term.alike.push_back({*other.explanation, fit.scope, fit.cost});
      }
    };
    add_alike(best, best.fits.front());
    // These were tried on the working set, and the first of them is the best again.
    for (std::size_t i = 1; i < rivals.size(); ++i) add_alike(rivals[i], rivals[0].fits.front());
    std::stable_sort(term.alike.begin(), term.alike.end(),
                     [](const Term& a, const Term& b) { return a.cost < b.cost; });
    return term;
  }

  Theory theory_;
  const std::vector<Row>& rows_;
  const Explanations& list_;
  SearchBudget& budget_;
  RowIndices binding_;
  std::vector<reference::Result> predicted_;  // by the theory so far
  RowIndices missed_;
  RowIndices working_;
  std::vector<Explanations> described_;  // candidates point into these
  std::vector<NearMiss> near_misses_;
};

// Adds a description of the rest. A term whose fewer answers it gives as well is a part of that.
void drop_what_it_covers(Theory& theory, const Term& rest, std::size_t count) {
  std::vector<std::size_t> claimed(theory.terms.size());
  std::vector<bool> is_covered(theory.terms.size(), true);
  for (const Row& row : theory.evidence->rows) {
    const auto blame = theory.is_wrong(row) ? theory.blame(row) : std::nullopt;
    if (!blame) continue;
    ++claimed[blame->term];
    if (!theory.agrees(row, theory.predict_by(rest, row))) is_covered[blame->term] = false;
  }
  Theory fewer{theory.evidence, theory.aspect};
  for (std::size_t i = 0; i < theory.terms.size(); ++i) {
    if (claimed[i] == 0 || !is_covered[i] || claimed[i] > count) fewer.add(theory.terms[i]);
  }
  fewer.add(rest);
  const auto& rows = theory.evidence->rows;
  const bool holds = std::all_of(rows.begin(), rows.end(), [&](const Row& row) {
    return !theory.evidence->binds(theory.aspect, row) || fewer.agrees(row, fewer.predict(row));
  });
  if (holds) theory = std::move(fewer);
}

// No rule may say which inputs are wrong, and one description still give all of their answers.
void describe_the_rest(Theory& theory) {
  // A byte has few values, and so fits by chance more easily.
  const std::size_t enough = element_size(theory.evidence->cell.to) == 1 ? 8 : 4;
  constexpr std::size_t kForFitting = 96;
  std::vector<Miss> misses;
  for (const Row& row : theory.evidence->rows) {
    if (theory.is_wrong(row) && !theory.blame(row)) misses.push_back({&row, theory.predict(row)});
  }
  if (misses.size() < enough) return;
  const std::span some = std::span(misses).first(std::min(kForFitting, misses.size()));
  for (Explanation& explanation : descriptions_of(*theory.evidence, theory.aspect, some, {})) {
    const Scope patchy{.patchy = true};
    const Term term{std::move(explanation), patchy, patchy.cost()};
    const auto is_given = [&](const Miss& miss) {
      return theory.agrees(*miss.row, theory.predict(*miss.row, &term));
    };
    if (can_follow_a_pattern(term.explanation) &&
        std::all_of(misses.begin(), misses.end(), is_given)) {
      return drop_what_it_covers(theory, term, misses.size());
    }
  }
}

}  // namespace

Theory find_theory(const CellEvidence& evidence, Aspect aspect, const Explanations& list,
                   SearchBudget& budget) {
  const Theory none{&evidence, aspect};
  TheorySearch search(none, list, budget);
  Theory best = search.run();
  std::size_t fewest = vet(best);
  for (const NearMiss& near : search.near_misses()) {
    const bool is_plain = std::none_of(best.terms.begin(), best.terms.end(), [](const Term& term) {
      return term.scope.is_tailored() || (term.scope.negative && term.scope.region);
    });
    if ((fewest == 0 && is_plain && best.terms.size() <= 2) || budget.predictions_left <= 0) break;
    Theory start = none;
    start.add({near.explanation, {}, near.explanation.cost});
    Theory other = TheorySearch(std::move(start), list, budget).run();
    const std::size_t unexplained = vet(other);
    if (std::pair(unexplained, other.cost()) >= std::pair(fewest, best.cost())) continue;
    best = std::move(other);
    fewest = unexplained;
  }
  if (fewest > 0) describe_the_rest(best);
  for (const Term& term : best.terms) budget.found.insert(term.explanation.id);
  return best;
}

}  // namespace castcheck
