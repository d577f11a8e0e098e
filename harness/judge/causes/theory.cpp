#include "harness/judge/causes/theory.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace castcheck {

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

// A wrong answer does not show which neighbour a target's own generator chose.
template <class Predict>
reference::Result Theory::by_either_draw(const Row& row, Predict predict_from) const {
  const Trace start = evidence->trace_of(row);
  const reference::Result result = predict_from(start);
  if (start.cell.round != Round::stochastic || agrees(row, result)) return result;
  const reference::Result other = predict_from(start.with_other_draw());
  return agrees(row, other) ? other : result;
}

reference::Result Theory::predict(const Row& row, const Term* more, const Term* without) const {
  return by_either_draw(row, [&](const Trace& start) { return follow(start, row, more, without); });
}

reference::Result Theory::follow(Trace trace, const Row& row, const Term* more,
                                 const Term* without) const {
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
  // One mechanism may also return before another stage is reached. Within a stage it takes a scope
  // to say which of two acts, and a description allows no exception.
  std::optional<reference::Result> early;
  std::bitset<8> stages;
  for (std::size_t i = 0; i <= terms.size(); ++i) {
    const Term* const term = i < terms.size() ? &terms[i] : more;
    if (term == nullptr || term == without) continue;
    const auto stage = static_cast<std::size_t>(term->explanation.stage);
    if (term->explanation.reach == Explanation::Reach::description || stages[stage])
      return trace.result;
    stages.set(stage);
    if (const reference::Result alone = predict_by(*term, row); agrees(row, alone)) early = alone;
  }
  return early.value_or(trace.result);
}

reference::Result Theory::predict_by(const Term& alone, const Row& row) const {
  return by_either_draw(row, [&](Trace trace) {
    act(alone, row, trace);
    return trace.result;
  });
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

}  // namespace castcheck
