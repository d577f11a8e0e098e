#include "reports/diff_runs.h"

#include <algorithm>
#include <tuple>

#include "reports/diff_answers.h"

namespace castcheck {
namespace {

bool has_fewer_settings(const std::string& before, const std::string& after) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    const bool checked = i < after.size() && Mark{after[i]} != Mark::not_checked;
    if (Mark{before[i]} != Mark::not_checked && !checked) return true;
  }
  return false;
}

bool has_scenarios(Suite suite) { return suite != Suite::conversion && suite != Suite::block; }

bool was_cut_short(const Report& report, const FindingKey& key) {
  return hides_inputs(report.results, key) ||
         (key.suite == Suite::conversion && effort_in(report, key).counts.unchecked > 0);
}

}  // namespace

Effort effort_in(const Report& report, const Conversion& cell) {
  const auto found = report.results.cells.find(cell);
  if (found == report.results.cells.end()) return {};
  const CellResult& result = found->second;
  const Coverage covered = coverage(cell, result);
  return {result.counts(),
          result.supported,
          covered == Coverage::exhaustive || covered == Coverage::proved,
          result.flags_checked,
          "",
          result.inputs_hash};
}

Effort effort_in(const Report& report, const CheckKey& key) {
  const auto found = report.results.checks.find(key);
  if (found == report.results.checks.end()) return {};
  const CheckResult& check = found->second;
  return {.counts = check.counts, .exhaustive = check.is_exhaustive(), .settings = check.settings};
}

Effort effort_in(const Report& report, const FindingKey& key) {
  return key.suite == Suite::conversion ? effort_in(report, key.cell)
                                        : effort_in(report, CheckKey{key.suite, key.check});
}

Counts counts_near(const Report& report, const FindingKey& key) {
  const auto cell = report.results.cells.find(key.cell);
  if (key.suite != Suite::conversion || cell == report.results.cells.end()) {
    return effort_in(report, key).counts;
  }
  return cell->second.classes[static_cast<std::size_t>(key.case_class)].counts;
}

bool lacks_variant(const Report& report, const std::string& variant) {
  const std::vector<std::string>& variants = report.target.variants;
  return !variant.empty() && std::count(variants.begin(), variants.end(), variant) == 0;
}

bool is_patchy(const Effort& effort, Suite suite) {
  return has_scenarios(suite) && effort.settings.empty() && effort.counts.unchecked > 0;
}

bool TwoRuns::same_level() const {
  return before.level == after.level && !before.fuzz && !after.fuzz;
}

bool TwoRuns::other_seed() const { return same_level() && before.seed != after.seed; }

bool TwoRuns::same_plan() const {
  const auto part = [](const Report& report) {
    const Shard shard = report.shard.value_or(Shard{});
    return std::tuple(report.seed, shard.index, shard.count,
                      report.shard ? report.plan_digest : "");
  };
  return same_level() && before.has_level() && part(before) == part(after);
}

bool TwoRuns::same_inputs(const FindingKey& key) const {
  const Effort old = effort_in(before, key);
  const Effort now = effort_in(after, key);
  if (old.exhaustive && now.exhaustive) return true;
  if (old.counts.total() != now.counts.total()) return false;
  const bool hashed = old.inputs_hash != 0 && now.inputs_hash != 0 && !before.fuzz && !after.fuzz;
  return hashed ? old.inputs_hash == now.inputs_hash : same_plan();
}

bool TwoRuns::same_trials(const FindingKey& key) const {
  if (key.suite != Suite::conversion) return same_plan();
  if (!same_inputs(key)) return false;
  if (!depends_on_calls(key) || (before.target.from_files && after.target.from_files)) return true;
  return same_level() && before.seed == after.seed && before.calls == after.calls;
}

bool TwoRuns::has_digests() const { return before.calls.revision > 1 && after.calls.revision > 1; }

bool TwoRuns::same_judging(const FindingKey& key) const {
  return policy_text(before.policy) == policy_text(after.policy) &&
         effort_in(before, key).flags_checked == effort_in(after, key).flags_checked;
}

bool TwoRuns::is_comparable(const FindingKey& key) const {
  return same_trials(key) && same_judging(key) && before.complete && after.complete &&
         (key.suite != Suite::conversion || !has_answer(key.fault) ||
          counts_near(before, key).unchecked + counts_near(after, key).unchecked == 0);
}

bool TwoRuns::covers_old_trials(const FindingKey& key) const {
  if (same_trials(key)) return true;
  // An exhaustive pass has every pair of codes, but not another level's shapes and neighbours.
  if (key.suite == Suite::block) return false;
  if (!depends_on_calls(key)) return same_plan() || effort_in(after, key).exhaustive;
  const std::set<ExtraCall>& extras = after.calls.extras;
  return same_plan() && after.calls.shared_above == 0 &&
         after.calls.finer_slices == before.calls.finer_slices &&
         std::includes(extras.begin(), extras.end(), before.calls.extras.begin(),
                       before.calls.extras.end());
}

std::string TwoRuns::loss(const Effort& old, const Effort& now, Suite suite) const {
  if (old.counts.answered() == 0) return "";
  if (!now.supported) return "no longer supported";
  // Where a fuzzer goes is chance.
  if (before.fuzz && after.fuzz) return "";
  if (is_patchy(old, suite) && now.counts.total() > 0 &&
      (other_seed() || (same_level() && old.counts.mismatched > 0))) {
    return "";
  }
  if (now.counts.answered() == 0) return "no longer run";
  if (old.exhaustive && !now.exhaustive) return "sampled, no longer exhaustive";
  if (old.flags_checked && !now.flags_checked) return "flags no longer checked";
  if (has_fewer_settings(old.settings, now.settings)) return "fewer CTRL settings";
  // Another seed moves a cell's count a little, and that of random scenarios a lot.
  if (other_seed() && has_scenarios(suite)) return "";
  const std::uint64_t slack = other_seed() ? old.counts.answered() / 10 : 0;
  const bool has_all = now.exhaustive && suite == Suite::conversion;
  const bool fewer = !has_all && now.counts.answered() < old.counts.answered() - slack;
  return fewer ? "fewer inputs" : "";
}

bool TwoRuns::was_rerun(const FindingKey& key, const Finding& finding) const {
  const Effort old = effort_in(before, key);
  const Effort now = effort_in(after, key);
  const Counts near = counts_near(after, key);
  // Without --strict, a wrong NaN or open result passes, and so does a block's zero of the wrong
  // sign.
  const bool excused =
      before.policy.strict && !after.policy.strict &&
      (near.open > 0 || key.suite == Suite::block || key.case_class <= CaseClass::overflow);
  const bool went_as_far = after.complete || now.counts.answered() >= old.counts.answered();
  return near.answered() > 0 && !was_cut_short(after, key) && went_as_far && !excused &&
         !after.fuzz && !lacks_variant(after, finding.witness.variant) &&
         loss(old, now, key.suite).empty();
}

std::string_view TwoRuns::why_not_compared(FindingKey key) const {
  const Effort old = effort_in(before, key);
  const Effort now = effort_in(after, key);
  if (now.counts.answered() == 0) return "";
  if (old.counts.answered() == 0) return "only the new run has answers";
  if (was_cut_short(before, key) || was_cut_short(after, key)) {
    return "a failing call left inputs or calls untried";
  }
  if (!same_trials(key)) return "the inputs are not known to be the same";
  if (!same_judging(key)) return "the policy or the flags differ";
  key.fault = Fault::position;
  return same_trials(key) || !has_digests() ? "" : "the shapes of the calls differ";
}

}  // namespace castcheck
