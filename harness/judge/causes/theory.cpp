#include "harness/judge/causes/theory.h"

#include <algorithm>
#include <bitset>
#include <set>
#include <utility>

#include "harness/judge/causes/descriptions.h"

namespace castcheck {
namespace {

// What the rows say for and against one term.
struct Standing {
  std::size_t claimed = 0;
  std::size_t contradicted = 0;  // by right answers
  std::size_t contested = 0;     // it acts, and the answer is wrong in another way
  std::size_t stretches = 0;     // of neighbouring inputs
  std::size_t run_on = 0;        // stretches whose answer goes on where it is unexplained
  std::bitset<kCaseClassCount> classes;
  std::set<std::uint64_t> right_results;  // a few
};

struct Hearing {
  std::vector<Standing> standings;
  std::size_t unexplained = 0;
  std::size_t right = 0;
  std::array<std::size_t, kCaseClassCount> unexplained_in{};
};

bool acts_on(const Theory& theory, const Term& term, const Row& row) {
  const reference::Result alone = theory.predict_by(term, row);
  return alone.bits != row.right.bits ||
         (theory.aspect == Aspect::flags && alone.flags != row.right.flags);
}

Hearing hear(const Theory& theory) {
  struct Last {
    bool wrong = false;
    std::optional<std::size_t> term;
    std::uint64_t got = 0;
  };
  Hearing hearing{std::vector<Standing>(theory.terms.size())};
  std::array<Last, 4> lasts;  // by sign and place
  for (const Row& row : theory.evidence->rows) {
    if (!theory.evidence->binds(theory.aspect, row)) continue;
    const auto case_class = static_cast<std::size_t>(row.right.case_class);
    Last now{theory.is_wrong(row), std::nullopt, row.answer.got};
    const auto blame = now.wrong ? theory.blame(row) : std::nullopt;
    if (blame) {
      now.term = blame->term;
      Standing& standing = hearing.standings[blame->term];
      ++standing.claimed;
      standing.classes.set(case_class);
      if (standing.right_results.size() < 3) standing.right_results.insert(row.right.bits);
    } else if (now.wrong || !theory.agrees(row, theory.predict(row))) {
      hearing.unexplained += now.wrong ? 1 : 0;
      hearing.unexplained_in[case_class] += now.wrong ? 1 : 0;
      for (std::size_t i = 0; i < theory.terms.size(); ++i) {
        if (!acts_on(theory, theory.terms[i], row)) continue;
        ++(now.wrong ? hearing.standings[i].contested : hearing.standings[i].contradicted);
      }
    }
    hearing.right += now.wrong ? 0 : 1;
    Last& last = lasts[(row.x.negative ? 2 : 0) + (row.tail_width == 1 ? 1 : 0)];
    if (now.term && last.term != now.term) ++hearing.standings[*now.term].stretches;
    if (now.wrong && last.wrong && now.got == last.got && !now.term != !last.term)
      ++hearing.standings[now.term ? *now.term : *last.term].run_on;
    last = now;
  }
  return hearing;
}

// Such a term can be found in almost any set of wrong answers.
bool is_weak(const Term& term, const Standing& standing) {
  constexpr std::size_t kFew = 8;
  constexpr std::size_t kFewForATailoredScope = 24;
  if (is_constant(term.explanation))
    return term.scope.is_tailored() &&
           (standing.right_results.size() < 3 || standing.claimed < kFew);
  return term.scope.patchy ||
         standing.claimed < (term.scope.is_tailored() ? kFewForATailoredScope : kFew);
}

std::vector<bool> untenable_terms(const Theory& theory, const Hearing& hearing) {
  constexpr std::size_t kMostWeakTerms = 3;
  std::vector<bool> weak;
  for (std::size_t i = 0; i < theory.terms.size(); ++i)
    weak.push_back(is_weak(theory.terms[i], hearing.standings[i]));
  const bool is_patchwork =
      std::count(weak.begin(), weak.end(), true) > std::ptrdiff_t{kMostWeakTerms};
  std::vector<bool> untenable;
  for (std::size_t i = 0; i < theory.terms.size(); ++i) {
    const Standing& standing = hearing.standings[i];
    const Term& term = theory.terms[i];
    std::size_t unexplained_beside = 0;
    for (std::size_t c = 0; c < kCaseClassCount; ++c)
      unexplained_beside += standing.classes[c] ? hearing.unexplained_in[c] : 0;
    // Pieces of a mess fit one thing or another.
    const bool is_minor = standing.claimed < hearing.unexplained;
    const bool is_piece = (weak[i] && (unexplained_beside > 0 || is_patchwork)) ||
                          (term.scope.is_tailored() && standing.claimed < unexplained_beside) ||
                          (is_minor && hearing.unexplained > hearing.right);
    // The same wrong answer on the next input shows that the fault is wider than the term says.
    untenable.push_back(standing.claimed == 0 || standing.contradicted > 0 ||
                        4 * standing.contested > standing.claimed ||
                        4 * standing.run_on > standing.stretches || is_piece);
  }
  return untenable;
}

}  // namespace

void Theory::add(Term term) {
  const auto later = std::find_if(terms.begin(), terms.end(), [&](const Term& other) {
    return other.explanation.stage > term.explanation.stage;
  });
  terms.insert(later, std::move(term));
}

int Theory::cost() const {
  int sum = 0;
  for (const Term& term : terms) sum += term.cost;
  return sum;
}

void Theory::act(const Term& term, const Row& row, Trace& trace) const {
  if (!term.scope.holds(row, trace.result.bits)) return;
  const Explanation& explanation = term.explanation;
  if (!term.scope.patchy && explanation.names_one_answer()) {
    explanation.apply(trace);
    return;
  }
  // It acts wherever that gives the target's answer.
  Trace tried = trace;
  if (!explanation.apply(tried)) return;
  if (!explanation.names_one_answer() && explanation.allows(trace.cell.to, row.answer.got))
    tried.result.bits = row.answer.got;
  if (agrees(row, tried.result)) trace = tried;
}

reference::Result Theory::predict(const Row& row, const Term* more, const Term* without) const {
  Trace trace = evidence->trace_of(row);
  for (const Term& term : terms) {
    if (more != nullptr && term.explanation.stage > more->explanation.stage)
      act(*std::exchange(more, nullptr), row, trace);
    if (&term != without) act(term, row, trace);
  }
  if (more != nullptr) act(*more, row, trace);
  return trace.result;
}

reference::Result Theory::predict_by(const Term& alone, const Row& row) const {
  Trace trace = evidence->trace_of(row);
  act(alone, row, trace);
  return trace.result;
}

std::optional<Theory::Blame> Theory::blame(const Row& row) const {
  if (terms.empty() || !agrees(row, predict(row))) return std::nullopt;
  if (terms.size() == 1) return Blame{};
  std::optional<Blame> best;
  std::pair<bool, bool> best_merit;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const bool suffices = agrees(row, predict_by(terms[i], row));
    const bool is_needed = !agrees(row, predict(row, nullptr, &terms[i]));
    const std::pair merit(suffices, is_needed);
    // Of two that each suffice the cheaper, and of two that are both needed the later.
    if (best && (merit < best_merit ||
                 (merit == best_merit && suffices && terms[i].cost >= terms[best->term].cost))) {
      continue;
    }
    best = {i, !suffices};
    best_merit = merit;
  }
  return best;
}

std::size_t vet(Theory& theory) {
  while (true) {
    const Hearing hearing = hear(theory);
    std::vector<bool> untenable = untenable_terms(theory, hearing);
    // A term that claims nothing by itself may be what another one needs.
    for (std::size_t i = 0; i < theory.terms.size(); ++i) {
      const auto needs_it = [&](const Row& row) {
        return theory.evidence->binds(theory.aspect, row) &&
               theory.agrees(row, theory.predict(row)) &&
               !theory.agrees(row, theory.predict(row, nullptr, &theory.terms[i]));
      };
      const Standing& standing = hearing.standings[i];
      const auto& rows = theory.evidence->rows;
      if (standing.claimed + standing.contradicted + standing.contested == 0)
        untenable[i] = std::none_of(rows.begin(), rows.end(), needs_it);
    }
    if (std::count(untenable.begin(), untenable.end(), true) == 0) return hearing.unexplained;
    for (std::size_t i = theory.terms.size(); i-- > 0;) {
      if (untenable[i]) theory.terms.erase(theory.terms.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

}  // namespace castcheck
