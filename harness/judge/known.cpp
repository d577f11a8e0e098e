#include "harness/judge/known.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "harness/judge/causes/blocks/explanations.h"
#include "harness/judge/causes/device_explanations.h"
#include "reports/recorded.h"

namespace castcheck {

namespace {

std::bitset<kCaseClassCount> classes_in_scope(const Deviation& deviation, const Conversion& cell) {
  std::bitset<kCaseClassCount> classes;
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    const FindingKey key{
        .cell = cell, .case_class = static_cast<CaseClass>(i), .fault = deviation.fault};
    const std::vector<CaseClass>& listed = deviation.classes;
    classes[i] = (listed.empty() || std::count(listed.begin(), listed.end(), key.case_class) > 0) &&
                 (deviation.digests.empty() || deviation.digests.contains(key));
  }
  return classes;
}

std::span<const Sample> listed_answers_in(const Deviation& deviation, const Interval& inputs) {
  const std::vector<Sample>& all = deviation.answers;
  const auto first = std::partition_point(
      all.begin(), all.end(), [&](const Sample& answer) { return answer.input < inputs.first; });
  return {first, std::partition_point(first, all.end(), [&](const Sample& answer) {
            return answer.input <= inputs.last;
          })};
}

bool holds_all(const Deviation& deviation, const Interval& inputs) {
  return deviation.inputs.empty() ||
         std::any_of(deviation.inputs.begin(), deviation.inputs.end(), [&](const Interval& scope) {
           return scope.first <= inputs.first && inputs.last <= scope.last;
         });
}

// Flags that were not listed are the right ones.
bool is_listed(const Deviation& deviation, const Policy& policy, const Conversion& cell,
               const Sample& answer) {
  const auto listed = listed_answers_in(deviation, {answer.input, answer.input});
  return std::any_of(listed.begin(), listed.end(), [&](const Sample& known) {
    if (known.got != answer.got) return false;
    if (policy.ignore_flags || !answer.flags) return true;
    return *answer.flags ==
           (known.flags ? *known.flags : expected_result(policy, cell, answer).flags);
  });
}

}  // namespace

KnownInCell::KnownInCell(const Conversion& cell, const Policy& policy)
    : cell_(cell), policy_(policy) {
  for (std::size_t index = 0; index < policy.known.size(); ++index) {
    const Deviation& deviation = policy.known[index];
    if (!deviation.judges_each_answer() || !is_about(deviation, {.cell = cell})) continue;
    Entry entry{.index = index, .classes = classes_in_scope(deviation, cell)};
    if (entry.classes.none()) continue;
    if (!deviation.cause.empty()) entry.explanations = explanations_for(cell, policy);
    std::erase_if(entry.explanations,
                  [&](const Explanation& e) { return e.id != deviation.cause; });
    entries_.push_back(std::move(entry));
  }
}

bool KnownInCell::in_scope(const Entry& entry, CaseClass case_class, std::uint64_t input) const {
  const Deviation& deviation = policy_.known[entry.index];
  return entry.classes[static_cast<std::size_t>(case_class)] &&
         holds_all(deviation, {input, input}) &&
         (deviation.answers.empty() || !listed_answers_in(deviation, {input, input}).empty());
}

bool KnownInCell::any_explanation_gives(bool verdict, const Entry& entry,
                                        const Sample& answer) const {
  const Deviation& deviation = policy_.known[entry.index];
  return deviation.cause.empty() ||
         std::any_of(entry.explanations.begin(), entry.explanations.end(),
                     [&](const Explanation& e) {
                       return predicts(e, policy_, cell_, deviation.fault, answer) == verdict;
                     });
}

bool KnownInCell::entry_covers(const Entry& entry, Fault fault, CaseClass case_class,
                               const Sample& answer) const {
  const Deviation& deviation = policy_.known[entry.index];
  if (deviation.fault != fault || !in_scope(entry, case_class, answer.input)) return false;
  if (!deviation.answers.empty()) return is_listed(deviation, policy_, cell_, answer);
  if (!deviation.exact || !has_answer(fault)) return any_explanation_gives(true, entry, answer);
  return std::any_of(
      entry.explanations.begin(), entry.explanations.end(),
      [&](const Explanation& e) { return predicts_exactly(e, policy_, cell_, answer); });
}

bool KnownInCell::covers(Fault fault, CaseClass case_class, const Sample& answer,
                         bool stands_for_a_call, std::uint64_t speaks_for) {
  bool covered = false;
  for (Entry& entry : entries_) {
    if (stands_for_a_call && !policy_.known[entry.index].inputs.empty()) continue;
    if (!entry_covers(entry, fault, case_class, answer)) continue;
    entry.use = {true, entry.use.matched + speaks_for};
    covered = true;
  }
  return covered;
}

bool KnownInCell::covers_bias(const std::optional<Witness>& bias) {
  bool covered = false;
  for (Entry& entry : entries_) {
    const std::optional<int>& allowed = policy_.known[entry.index].bias_bits;
    if (!allowed) continue;
    // --write-known leaves a bit to spare, so that a measurement on the edge does not flap.
    const bool holds = bias && bias->bias_bits >= *allowed;
    entry.use = {!bias || holds, entry.use.matched + (holds ? 1 : 0)};
    covered = covered || holds;
  }
  return covered;
}

bool KnownInCell::reaches(const Entry& entry, Fault fault, const AnswerRun& run) const {
  const Deviation& deviation = policy_.known[entry.index];
  if (deviation.fault != fault || !entry.classes[static_cast<std::size_t>(run.case_class)])
    return false;
  if (!deviation.answers.empty()) return !listed_answers_in(deviation, run.inputs).empty();
  return deviation.inputs.empty() ||
         std::any_of(deviation.inputs.begin(), deviation.inputs.end(), [&](const Interval& scope) {
           return scope.first <= run.inputs.last && run.inputs.first <= scope.last;
         });
}

bool KnownInCell::may_cover(Fault fault, const AnswerRun& run) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    if (!reaches(entry, fault, run)) return false;
    const Deviation& deviation = policy_.known[entry.index];
    // A sweep's own digest says as much as any cause would.
    return !deviation.answers.empty() || !deviation.inputs.empty() ||
           deviation.recorded_run != kEveryInput ||
           deviation.recorded_policy != policy_text(policy_);
  });
}

bool KnownInCell::judges_alike(Fault fault, const AnswerRun& run,
                               const JudgedAlike& by_cause) const {
  return std::all_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    const Deviation& deviation = policy_.known[entry.index];
    return !reaches(entry, fault, run) ||
           (deviation.answers.empty() && holds_all(deviation, run.inputs) &&
            (deviation.cause.empty() || by_cause(entry)));
  });
}

bool KnownInCell::excuses_silence(CaseClass case_class, const Interval& inputs) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    const Deviation& deviation = policy_.known[entry.index];
    return !has_answer(deviation.fault) && deviation.digests.empty() &&
           entry.classes[static_cast<std::size_t>(case_class)] && holds_all(deviation, inputs);
  });
}

bool KnownInCell::foresees_failure() const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return !has_answer(policy_.known[entry.index].fault);
  });
}

bool KnownInCell::foresees_failure(CaseClass case_class, std::uint64_t input) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return !has_answer(policy_.known[entry.index].fault) && in_scope(entry, case_class, input);
  });
}

void KnownInCell::note_conforming(CaseClass case_class, const Sample& answer, bool flags_checked) {
  for (Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    const bool of_flags =
        deviation.fault == Fault::flags || deviation.fault == Fault::accumulated_flags;
    if (entry.use.exercised || deviation.bias_bits || (of_flags && !flags_checked)) continue;
    if (deviation.example && *deviation.example != answer.input) continue;
    entry.use.exercised = in_scope(entry, case_class, answer.input) &&
                          (deviation.example || any_explanation_gives(false, entry, answer));
  }
}

void KnownInCell::note_conforming(const AnswerRun& run) {
  // Testing a cause takes the exact model, so past these only a run's first answer is tried.
  constexpr std::uint32_t kTriedInAClass = 4096;
  for (Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    // Flags, positions, examples and listed answers are for whoever runs telling_inputs().
    const bool can_show = deviation.fault == Fault::value || !has_answer(deviation.fault);
    if (entry.use.exercised || deviation.example || !deviation.answers.empty() || !can_show)
      continue;
    std::uint32_t& tried = entry.tried[static_cast<std::size_t>(run.case_class)];
    for (const Interval& scope :
         deviation.inputs.empty() ? std::span(&run.inputs, 1) : std::span(deviation.inputs)) {
      std::uint64_t from = std::max(scope.first, run.inputs.first);
      while (from <= std::min(scope.last, run.inputs.last) && !entry.use.exercised) {
        const std::optional<Sample> answer = run.first_from(from);
        if (!answer || !in_scope(entry, run.case_class, answer->input)) break;
        entry.use.exercised = any_explanation_gives(false, entry, *answer);
        if (++tried > kTriedInAClass) break;
        from = answer->input + 1;
      }
    }
  }
}

std::vector<std::uint64_t> KnownInCell::telling_inputs() const {
  std::vector<std::uint64_t> inputs;
  for (const Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    if (deviation.example) inputs.push_back(*deviation.example);
    for (const Sample& answer : deviation.answers) inputs.push_back(answer.input);
    for (const Interval& scope : deviation.inputs)
      inputs.insert(inputs.end(), {scope.first, scope.last});
  }
  return inputs;
}

void KnownInCell::add_uses_to(Results& results) const {
  for (const Entry& entry : entries_) {
    if (entry.use.exercised) results.deviations[entry.index] = entry.use;
  }
}

std::string why_wide(const Deviation& deviation, const Report& report) {
  if (deviation.exact) return "";
  if (!has_answer(deviation.fault)) {
    const auto is_one = [](const Interval& inputs) { return inputs.first == inputs.last; };
    const bool listed = !deviation.inputs.empty() &&
                        std::all_of(deviation.inputs.begin(), deviation.inputs.end(), is_one);
    return listed ? "" : "it accepts a failure anywhere in its scope";
  }
  if (deviation.cause.empty()) return "it accepts any wrong answer in its scope";
  if (!names_each_wrong_answer(deviation))
    return "its cause accepts wrong answers on more inputs than may have had them";
  const auto& cells = report.results.cells;
  const bool has_flags = std::any_of(cells.begin(), cells.end(), [&](const auto& entry) {
    return entry.second.flags_checked && is_about(deviation, {.cell = entry.first});
  });
  return has_flags && deviation.fault == Fault::value ? "it accepts any flags with a wrong value"
                                                      : "";
}

bool has_block_cause(const Deviation& deviation) {
  const std::string& check = deviation.check;
  if (check.find("quantize") == std::string::npos && !check.starts_with('*')) return false;
  try {
    return !block_explanations_named(parse_block_cell(check), deviation.cause).empty();
  } catch (const std::invalid_argument&) {
    // It is a pattern, and no one cell.
    return is_block_cause(deviation.cause);
  }
}

bool names_each_wrong_answer(const Deviation& deviation) {
  if (!deviation.check.empty())
    return is_exact_check_cause(deviation.cause) || has_block_cause(deviation);
  const std::vector<Explanation> named = explanations_named(deviation);
  return std::all_of(named.begin(), named.end(), [](const Explanation& explanation) {
    return explanation.claim == Explanation::Claim::always;
  });
}

std::vector<Explanation> explanations_named(const Deviation& deviation) {
  std::vector<Conversion> cells;
  for (const auto& entry : deviation.digests) cells.push_back(entry.first.cell);
  if (cells.empty()) cells = cells_of(deviation.cells);
  // The ids depend little on the cell, so a spread of the scope is enough.
  for (std::size_t i = 0; i < cells.size(); i += 1 + cells.size() / 256 * 2) {
    const Tininess other = deviation.cause == "tininess:after" ? Tininess::before : Tininess::after;
    std::vector<Explanation> named =
        explanations_for(cells[i], {.tininess = other, .notexact = deviation.cause == "exact"});
    std::erase_if(named, [&](const Explanation& e) { return e.id != deviation.cause; });
    if (!named.empty()) return named;
  }
  return {};
}

bool is_about(const Deviation& deviation, const FindingKey& key) {
  if (key.suite == Suite::conversion)
    return deviation.check.empty() && deviation.cells.matches(key.cell);
  return ::fnmatch(deviation.check.c_str(), key.check.c_str(), 0) == 0;
}

}  // namespace castcheck
