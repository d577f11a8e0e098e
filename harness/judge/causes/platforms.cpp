#include "harness/judge/causes/platforms.h"

#include <algorithm>
#include <map>
#include <set>

#include "harness/judge/causes/faults.h"
#include "harness/judge/judge.h"
#include "model/profiles.h"
#include "model/standard.h"
#include "reports/cause_ids.h"

namespace castcheck {

std::vector<Profile> other_platforms(const Conversion& cell) {
  if (cell.round == Round::hybrid) return {};
  std::vector<Profile> platforms = shipped_variants();
  std::erase_if(platforms,
                [&](Profile other) { return is_standard(other) || other == cell.profile; });
  if (!is_standard(cell.profile)) platforms.push_back(Profile::ascend);
  return platforms;
}

void add_platforms(const Conversion& cell, Explanations& list) {
  for (const Profile platform : other_platforms(cell)) {
    const auto apply = [platform](Trace& trace) {
      trace.cell.profile = platform;
      return trace.round(trace.x);
    };
    list.push_back({.id = profile_cause_id(platform),
                    .text = "behaves as " + std::string(name(platform)),
                    .apply = apply,
                    .stage = Explanation::Stage::cell,
                    .reach = Explanation::Reach::everywhere});
  }
}

bool gives_every_answer(const Conversion& cell, const Policy& policy,
                        const CellEvidence& evidence) {
  const Expectation expectation = expectation_under(policy, cell);
  return std::all_of(evidence.rows.begin(), evidence.rows.end(), [&](const Row& row) {
    const reference::Result expected = expectation.result(cell, row.x);
    // An answer that is merely allowed has not been explained.
    const bool is_dodged =
        evidence.binds(Aspect::values, row) && !evidence.agrees(Aspect::values, row, expected);
    return !is_dodged && !judge(policy, cell, expected, row.answer);
  });
}

void keep_fitting_platforms(const CellEvidence& evidence, Explanations& list) {
  std::set<CaseClass> wrong_classes;
  for (const Row& row : evidence.rows) {
    if (judge(evidence.policy, evidence.cell, row.right, row.answer) == Fault::value)
      wrong_classes.insert(row.right.case_class);
  }
  std::map<std::string, Profile> platforms;
  for (const Profile platform : other_platforms(evidence.cell))
    platforms.emplace(profile_cause_id(platform), platform);
  std::erase_if(list, [&](const Explanation& explanation) {
    const auto platform = platforms.find(explanation.id);
    if (platform == platforms.end()) return false;
    Conversion there = evidence.cell;
    there.profile = platform->second;
    // A fault of one class, or of flags, is better told by what it does; the advice names the
    // platform.
    return wrong_classes.size() < 2 || !gives_every_answer(there, evidence.policy, evidence);
  });
  for (Explanation& explanation : list) {
    if (platforms.contains(explanation.id)) explanation.cost = 9;
  }
}

}  // namespace castcheck
