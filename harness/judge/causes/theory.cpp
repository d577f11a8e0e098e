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
  std::size_t needs_cover = 0;   // right answers that only another term makes right again
  std::size_t contested = 0;     // it acts, and the answer is wrong in another way
  std::size_t stretches = 0;     // of neighbouring inputs
  std::size_t run_on = 0;        // stretches whose answer goes on where it is unexplained
  std::bitset<kCaseClassCount> classes;
  std::set<std::uint64_t> right_results;  // a few
  std::set<std::uint64_t> magnitudes;     // of its answers; likewise
};

struct Hearing {
  std::vector<Standing> standings;
  std::size_t unexplained = 0;
  std::size_t right = 0;
  std::map<std::uint64_t, std::size_t> unexplained_magnitudes;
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
  const Format to = theory.evidence->cell.to;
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
      if (standing.magnitudes.size() < 2) standing.magnitudes.insert(rank_of(to, row.answer.got));
      if (standing.right_results.size() < 3) standing.right_results.insert(row.right.bits);
    } else if (now.wrong || !theory.agrees(row, theory.predict(row))) {
      hearing.unexplained += now.wrong ? 1 : 0;
      if (now.wrong) ++hearing.unexplained_magnitudes[rank_of(to, row.answer.got)];
      hearing.unexplained_in[case_class] += now.wrong ? 1 : 0;
      for (std::size_t i = 0; i < theory.terms.size(); ++i) {
        if (!acts_on(theory, theory.terms[i], row)) continue;
        ++(now.wrong ? hearing.standings[i].contested : hearing.standings[i].contradicted);
      }
    }
    for (std::size_t i = 0; !now.wrong && theory.terms.size() > 1 && i < theory.terms.size(); ++i)
      hearing.standings[i].needs_cover +=
          theory.agrees(row, theory.predict_by(theory.terms[i], row)) ? 0 : 1;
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

// It has one answer, which more inputs of its classes get for no known reason.
bool is_outnumbered(const Theory& theory, const Standing& standing, const Hearing& hearing) {
  if (theory.aspect != Aspect::values || standing.magnitudes.size() != 1) return false;
  const auto others = hearing.unexplained_magnitudes.find(*standing.magnitudes.begin());
  return others != hearing.unexplained_magnitudes.end() && others->second > standing.claimed;
}

std::vector<bool> untenable_terms(const Theory& theory, const Hearing& hearing) {
  constexpr std::size_t kMostWeakTerms = 3;
  std::vector<bool> weak;
  for (std::size_t i = 0; i < theory.terms.size(); ++i)
    weak.push_back(is_weak(theory.terms[i], hearing.standings[i]));
  const bool is_patchwork =
      std::count(weak.begin(), weak.end(), true) > std::ptrdiff_t{kMostWeakTerms};
  const auto tailored = std::count_if(theory.terms.begin(), theory.terms.end(),
                                      [](const Term& term) { return term.scope.is_tailored(); });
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
    // Words that are cut to measure must hold by themselves, and not as each other's corrections.
    const bool is_contrived =
        (tailored > 0 && 8 * standing.needs_cover > standing.claimed) ||
        (term.scope.is_tailored() && tailored > std::ptrdiff_t{kMostWeakTerms});
    // The same wrong answer on the next input shows that the fault is wider than the term says.
    untenable.push_back(standing.claimed == 0 || standing.contradicted > 0 ||
                        4 * standing.contested > standing.claimed ||
                        4 * standing.run_on > standing.stretches || is_piece || is_contrived ||
                        (unexplained_beside > 0 && is_outnumbered(theory, standing, hearing)));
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
  const bool lacks_its_place = (term.scope.indices || term.scope.lane) && !row.index;
  if (!term.scope.patchy && !lacks_its_place && explanation.names_one_answer()) {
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
  const Term* waiting = more;
  for (const Term& term : terms) {
    if (waiting != nullptr && term.explanation.stage > waiting->explanation.stage)
      act(*std::exchange(waiting, nullptr), row, trace);
    if (&term != without) act(term, row, trace);
  }
  if (waiting != nullptr) act(*waiting, row, trace);
  if (terms.size() + (more != nullptr ? 1 : 0) < 2 || agrees(row, trace.result) ||
      agrees(row, row.right)) {
    return trace.result;
  }
  // One mechanism may also return before another is reached. A description allows no exception.
  std::optional<reference::Result> early;
  for (std::size_t i = 0; i <= terms.size(); ++i) {
    const Term* const term = i < terms.size() ? &terms[i] : more;
    if (term == nullptr || term == without) continue;
    if (term->explanation.reach == Explanation::Reach::description) return trace.result;
    if (const reference::Result alone = predict_by(*term, row); agrees(row, alone)) early = alone;
  }
  return early.value_or(trace.result);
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
