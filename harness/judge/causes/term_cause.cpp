#include "harness/judge/causes/term_cause.h"

#include <algorithm>

#include "harness/judge/causes/descriptions.h"
#include "harness/judge/causes/diagnosis.h"
#include "harness/judge/judge.h"
#include "reports/cause_ids.h"

namespace castcheck {
namespace {

// A scope is fitted to the answers that bind, so an open one may lie in it and be anything.
bool has_open_exception(const Theory& theory, const Term& term) {
  const CellEvidence& evidence = *theory.evidence;
  return std::any_of(evidence.rows.begin(), evidence.rows.end(), [&](const Row& row) {
    if (!is_open(evidence.policy, row.right) || !term.scope.holds(row, row.right.bits))
      return false;
    const reference::Result predicted = theory.predict_by(term, row);
    return theory.aspect == Aspect::values ? !theory.agrees(row, predicted)
                                           : row.answer.flags != predicted.flags;
  });
}

std::string text_of(const Theory& theory, const Term& term) {
  const std::string& text = term.explanation.text;
  const Scope& scope = term.scope;
  const bool is_blanket = (is_constant(term.explanation) && !scope.patchy) || scope.pattern;
  if (term.explanation.claim == Explanation::Claim::something_wrong) return text;
  const char* const exception =
      is_blanket && has_open_exception(theory, term) ? ", except where the result is open" : "";
  if (scope.is_whole())
    return is_blanket ? text + " for every input" + exception : text + term.explanation.remark;
  const bool is_one = scope.indices && scope.indices->first == scope.indices->last;
  return text +
         (is_one       ? " for "
          : is_blanket ? " for all "
                       : ", only for ") +
         scope_text(scope, theory.evidence->cell) + exception;
}

std::string story_of(const Term& term) {
  const bool has_scope = term.explanation.reach != Explanation::Reach::one_bug;
  const Explanation& explanation = term.explanation;
  return (explanation.story.empty() ? explanation.id : explanation.story) +
         (has_scope ? scope_story(term.scope) : "");
}

// A cell may lack the inputs that would show a scope, or tell two mechanisms apart.
std::vector<std::string> alike_stories(const Term& term) {
  constexpr std::size_t kMost = 10;
  std::vector<std::string> stories = {story_of(term)};
  // What a C cast does on x86, into a narrow and into a wide integer.
  if (term.explanation.id.starts_with("wraps-through:")) stories.emplace_back("least-when-invalid");
  for (const Term& other : term.alike) {
    const bool is_tailored = other.scope.ranks || other.scope.pattern;
    const std::string story = story_of(other);
    if (stories.size() > kMost || (is_tailored && term.scope.is_whole())) continue;
    if (std::count(stories.begin(), stories.end(), story) == 0) stories.push_back(story);
  }
  stories.erase(stories.begin());
  return stories;
}

std::vector<Row> rows_claimed_by(const Theory& theory, std::size_t term) {
  std::vector<Row> claimed;
  for (const Row& row : theory.evidence->rows) {
    const auto blame = theory.is_wrong(row) ? theory.blame(row) : std::nullopt;
    if (blame && blame->term == term) claimed.push_back(row);
  }
  return claimed;
}

// Keeping an input's top bits is one bug, which both truncates and turns some NaNs into infinity.
const Term* truncation_behind(const Theory& theory, const Term& term,
                              std::span<const Row> claimed) {
  const Conversion& cell = theory.evidence->cell;
  const int shift = info(cell.from).bits - info(cell.to).bits;
  const auto has_top_bits = [&](const Row& row) {
    return row.answer.got == row.answer.input >> shift;
  };
  if (term.explanation.id != "nan-to-infinity" || shift <= 0 ||
      !std::all_of(claimed.begin(), claimed.end(), has_top_bits)) {
    return nullptr;
  }
  const auto found = std::find_if(theory.terms.begin(), theory.terms.end(), [](const Term& other) {
    return other.explanation.id == "round:trunc" && other.scope.is_whole();
  });
  return found == theory.terms.end() ? nullptr : &*found;
}

}  // namespace

Cause cause_of_term(const Theory& theory, std::size_t term, std::span<const std::uint64_t> probes) {
  const Term& chosen = theory.terms[term];
  const Conversion& cell = theory.evidence->cell;
  Cause cause{.id = chosen.explanation.id,
              .text = text_of(theory, chosen),
              .scope = chosen.scope.is_whole() ? "" : scope_text(chosen.scope, cell),
              .story = story_of(chosen),
              .alike = alike_stories(chosen)};
  for (const Rival& rival : rivals_of(theory, term, probes))
    cause.rivals.push_back(text_of(theory, *rival.term));
  if (chosen.scope.is_whole()) return cause;
  const std::vector<Row> claimed = rows_claimed_by(theory, term);
  if (const Term* const truncation = truncation_behind(theory, chosen, claimed))
    cause.story = story_of(*truncation);
  if (!claimed.empty()) cause.marks = marks_of(*theory.evidence, chosen.scope, claimed);
  return cause;
}

Cause joint_cause(std::span<const Cause> causes) {
  Cause joint = causes.back();
  joint.joint = true;
  joint.rivals.clear();
  for (std::size_t i = causes.size() - 1; i-- > 0;) {
    joint.id = joined_id({causes[i].id, joint.id});
    joint.text = causes[i].text + "; and then " + joint.text;
  }
  return joint;
}

bool vouches_for(const Theory& theory, const Explanation& explanation, const FindingKey& key,
                 const Finding& finding) {
  const CellEvidence& evidence = *theory.evidence;
  // A cause that hits only some of the inputs that it could says nothing of the others.
  const bool has_evidence =
      explanation.claim == Explanation::Claim::always ||
      (key.fault != Fault::accumulated_flags && finding.count > kMismatchSampleSize);
  if (explanation.reach == Explanation::Reach::description || !explanation.names_one_answer() ||
      key.fault == Fault::position || !has_evidence) {
    return false;
  }
  const Term whole{explanation};
  bool has_right_answers = false;
  for (const Row& row : evidence.rows) {
    if (!evidence.binds(theory.aspect, row)) continue;
    has_right_answers = has_right_answers || !theory.is_wrong(row);
    if (row.right.case_class != key.case_class) continue;
    const reference::Result predicted = theory.predict_by(whole, row);
    const std::optional<Flags>& flags = row.answer.flags;
    const bool has_other_flags = theory.is_wrong(row) && !evidence.policy.ignore_flags && flags &&
                                 *flags != predicted.flags && *flags != row.right.flags;
    if (has_other_flags || !evidence.agrees(Aspect::values, row, predicted) ||
        !theory.agrees(row, predicted)) {
      if (evidence.binds(Aspect::values, row) || theory.is_wrong(row)) return false;
    }
  }
  return has_right_answers;
}

}  // namespace castcheck
