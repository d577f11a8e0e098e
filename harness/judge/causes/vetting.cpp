// Some explanation fits a part of almost any wrong answers. These rules tell a cause from that.
#include <algorithm>
#include <bitset>
#include <set>

#include "harness/judge/causes/descriptions.h"
#include "harness/judge/causes/theory.h"

namespace castcheck {
namespace {

// What the rows say for and against one term.
struct Standing {
  std::size_t claimed = 0;
  std::size_t misrounded = 0;    // of those, answers that are the other neighbour
  std::size_t contradicted = 0;  // by right answers
  std::size_t needs_cover = 0;   // right answers that only another term makes right again
  std::size_t contested = 0;     // it acts, and the answer is wrong in another way
  std::size_t stretches = 0;     // of neighbouring inputs
  std::size_t run_on = 0;        // stretches whose answer goes on where it is unexplained
  std::bitset<kCaseClassCount> classes;
  std::set<std::uint64_t> right_results;  // a few
  std::set<std::uint64_t> magnitudes;     // of its answers; likewise
};

using CountsByClass = std::array<std::size_t, kCaseClassCount>;

class Hearing {
 public:
  explicit Hearing(const Theory& theory) : theory_(theory), standings_(theory.terms.size()) {
    for (const Row& row : theory.evidence->rows) {
      if (theory.evidence->binds(theory.aspect, row)) hear(row);
    }
  }

  std::size_t unexplained() const { return unexplained_; }

  bool is_tenable(std::size_t i) const {
    const Standing& standing = standings_[i];
    if (standing.contradicted > 0 || 4 * standing.contested > standing.claimed) return false;
    if (standing.claimed == 0) return is_needed_by_another(i);
    // The same wrong answer on the next input shows that the fault is wider than the term says.
    return 4 * standing.run_on <= standing.stretches && !is_piece_of_more(i) && !is_contrived(i);
  }

 private:
  struct Seen {
    bool wrong = false;
    std::optional<std::size_t> term;
    std::uint64_t got = 0;
  };

  void hear(const Row& row) {
    Seen now{theory_.is_wrong(row), std::nullopt, row.answer.got};
    if (!now.wrong) {
      hear_right_answer(row);
    } else if (const auto blame = theory_.blame(row)) {
      now.term = blame->term;
      hear_claimed_answer(row, standings_[blame->term]);
    } else {
      hear_unexplained_answer(row);
    }
    Seen& last = lasts_[(row.x.negative ? 2 : 0) + (row.tail_width == 1 ? 1 : 0)];
    if (now.term && last.term != now.term) ++standings_[*now.term].stretches;
    if (now.wrong && last.wrong && now.got == last.got && !now.term != !last.term)
      ++standings_[now.term ? *now.term : *last.term].run_on;
    last = now;
  }

  bool acts_on(std::size_t i, const Row& row) const {
    const reference::Result alone = theory_.predict_by(theory_.terms[i], row);
    return alone.bits != row.right.bits ||
           (theory_.aspect == Aspect::flags && alone.flags != row.right.flags);
  }

  bool is_misrounded(const Row& row) const {
    return theory_.aspect == Aspect::values && row.x.position != reference::Position::on_lower &&
           (row.answer.got == row.x.lower.code || row.answer.got == row.x.upper.code);
  }

  std::uint64_t magnitude_of(const Row& row) const {
    return rank_of(theory_.evidence->cell.to, row.answer.got);
  }

  void hear_right_answer(const Row& row) {
    ++right_;
    const bool is_predicted = theory_.agrees(row, theory_.predict(row));
    for (std::size_t i = 0; i < standings_.size(); ++i) {
      if (!is_predicted) {
        standings_[i].contradicted += acts_on(i, row) ? 1 : 0;
      } else if (standings_.size() > 1) {
        standings_[i].needs_cover +=
            theory_.agrees(row, theory_.predict_by(theory_.terms[i], row)) ? 0 : 1;
      }
    }
  }

  void hear_claimed_answer(const Row& row, Standing& standing) const {
    ++standing.claimed;
    standing.misrounded += is_misrounded(row) ? 1 : 0;
    standing.classes.set(static_cast<std::size_t>(row.right.case_class));
    if (standing.magnitudes.size() < 2) standing.magnitudes.insert(magnitude_of(row));
    if (standing.right_results.size() < 3) standing.right_results.insert(row.right.bits);
  }

  void hear_unexplained_answer(const Row& row) {
    const auto case_class = static_cast<std::size_t>(row.right.case_class);
    ++unexplained_;
    ++unexplained_in_[case_class];
    misrounded_in_[case_class] += is_misrounded(row) ? 1 : 0;
    ++unexplained_magnitudes_[magnitude_of(row)];
    for (std::size_t i = 0; i < standings_.size(); ++i)
      standings_[i].contested += acts_on(i, row) ? 1 : 0;
  }

  bool is_needed_by_another(std::size_t i) const {
    const auto& rows = theory_.evidence->rows;
    return std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
      return theory_.is_wrong(row) && theory_.agrees(row, theory_.predict(row)) &&
             !theory_.agrees(row, theory_.predict(row, nullptr, &theory_.terms[i]));
    });
  }

  // Such a term can be found in almost any set of wrong answers.
  bool is_weak(std::size_t i) const {
    constexpr std::size_t kFew = 8;
    constexpr std::size_t kFewForATailoredScope = 24;
    const Scope& scope = theory_.terms[i].scope;
    const Standing& standing = standings_[i];
    if (is_constant(theory_.terms[i].explanation))
      return scope.is_tailored() && (standing.right_results.size() < 3 || standing.claimed < kFew);
    return scope.patchy || standing.claimed < (scope.is_tailored() ? kFewForATailoredScope : kFew);
  }

  // Of a larger fault that nothing explains.
  bool is_piece_of_more(std::size_t i) const {
    const Standing& standing = standings_[i];
    const auto in_its_classes = [&](const CountsByClass& counts) {
      std::size_t sum = 0;
      for (std::size_t c = 0; c < kCaseClassCount; ++c) sum += standing.classes[c] ? counts[c] : 0;
      return sum;
    };
    if (standing.claimed < unexplained_ && unexplained_ > right_) return true;
    const std::size_t beside = in_its_classes(unexplained_in_);
    if (beside == 0) return false;
    const auto same_answer = unexplained_magnitudes_.find(*standing.magnitudes.begin());
    const bool is_outnumbered =
        theory_.aspect == Aspect::values && standing.magnitudes.size() == 1 &&
        same_answer != unexplained_magnitudes_.end() && same_answer->second > standing.claimed;
    const bool is_among_its_like = 2 * standing.misrounded > standing.claimed &&
                                   2 * in_its_classes(misrounded_in_) > standing.claimed;
    return is_weak(i) || is_outnumbered || is_among_its_like ||
           (theory_.terms[i].scope.is_tailored() && standing.claimed < beside);
  }

  // Terms that are cut to measure must be few, and must not be each other's corrections.
  bool is_contrived(std::size_t i) const {
    constexpr std::size_t kMost = 3;
    std::size_t weak = 0;
    std::size_t tailored = 0;
    bool has_silent_term = false;
    for (std::size_t other = 0; other < standings_.size(); ++other) {
      weak += is_weak(other) ? 1 : 0;
      tailored += theory_.terms[other].scope.is_tailored() ? 1 : 0;
      has_silent_term = has_silent_term || standings_[other].claimed == 0;
    }
    return (is_weak(i) && weak > kMost) ||
           (theory_.terms[i].scope.is_tailored() && tailored > kMost) ||
           ((tailored > 0 || has_silent_term) &&
            8 * standings_[i].needs_cover > standings_[i].claimed);
  }

  const Theory& theory_;
  std::vector<Standing> standings_;
  std::array<Seen, 4> lasts_;  // by sign and place
  std::size_t right_ = 0;
  std::size_t unexplained_ = 0;
  CountsByClass unexplained_in_{};
  CountsByClass misrounded_in_{};  // of the unexplained
  std::map<std::uint64_t, std::size_t> unexplained_magnitudes_;
};

}  // namespace

std::size_t vet(Theory& theory) {
  while (true) {
    const Hearing hearing(theory);
    std::vector<Term> tenable;
    for (std::size_t i = 0; i < theory.terms.size(); ++i) {
      if (hearing.is_tenable(i)) tenable.push_back(theory.terms[i]);
    }
    if (tenable.size() == theory.terms.size()) return hearing.unexplained();
    theory.terms = std::move(tenable);
  }
}

}  // namespace castcheck
