#include "reports/deviations.h"

#include <algorithm>
#include <tuple>

#include "model/stochastic.h"
#include "model/text.h"
#include "reports/recorded.h"

namespace castcheck {
namespace {

constexpr const char* kNoReasonYet = "not yet explained";

template <class T>
void add_choice(std::vector<T>& choices, T choice) {
  const auto place = std::lower_bound(choices.begin(), choices.end(), choice);
  if (place == choices.end() || *place != choice) choices.insert(place, choice);
}

// The least that holds every digest.
void fit_scope(Deviation& deviation) {
  deviation.cells = {};
  deviation.classes.clear();
  for (const auto& entry : deviation.digests) {
    const FindingKey& key = entry.first;
    if (key.suite != Suite::conversion) return;
    add_choice(deviation.cells.from, key.cell.from);
    add_choice(deviation.cells.to, key.cell.to);
    add_choice(deviation.cells.round, key.cell.round);
    add_choice(deviation.cells.saturate, key.cell.saturate);
    add_choice(deviation.cells.profile, key.cell.profile);
    add_choice(deviation.classes, key.case_class);
  }
}

bool has_unanswered(const Results& results, const FindingKey& key) {
  const auto cell = results.cells.find(key.cell);
  const auto covered = results.excused.find(key);
  return (cell != results.cells.end() &&
          cell->second.classes[static_cast<std::size_t>(key.case_class)].counts.unchecked > 0) ||
         (covered != results.excused.end() && covered->second.unanswered > 0);
}

// Lists them if they are few, so that they are known in any run, and a new one stands out.
void list_answers(const Report& report, const FindingKey& key, const Finding& finding,
                  Deviation& deviation) {
  const bool complete = finding.mismatches.size() >= finding.count || report.fuzz;
  if (key.suite != Suite::conversion || key.fault == Fault::position || !complete) return;
  // A listed answer has no R.
  if (takes_random_bits(key.cell.round) && has_answer(key.fault)) return;
  std::vector<Sample> answers = finding.mismatches;
  std::sort(answers.begin(), answers.end());
  if (has_answer(key.fault)) {
    if (report.policy.ignore_flags) {
      for (Sample& answer : answers) answer.flags.reset();
    }
    deviation.answers = std::move(answers);
  } else if (!finding.witness.call && (report.fuzz || !has_unanswered(report.results, key))) {
    for (const Sample& failed : answers) deviation.inputs.push_back({failed.input, failed.input});
  }
}

Deviation deviation_for(const Report& report, const FindingKey& key, const Finding& finding) {
  // A crash that only a fuzzer saw has no digest of its own.
  AnswerSum sum = wrong_answers(report.results, key);
  sum.count = std::max<std::uint64_t>(sum.count, 1);
  Deviation deviation{.reason = kNoReasonYet,
                      .fault = key.fault,
                      .check = key.check,
                      .exact = true,
                      .digests = {{key, sum}},
                      .recorded_run = run_text(report, key),
                      .recorded_policy = policy_text(report.policy)};
  if (finding.cause.fits()) deviation.reason = finding.cause.text;
  if (!has_answer(key.fault) && !finding.witness.detail.empty())
    deviation.reason = printable(finding.witness.detail);
  if (finding.cause.fits() && finding.cause.predicts_all) {
    deviation.cause = finding.cause.id;
  } else {
    list_answers(report, key, finding, deviation);
  }
  return deviation;
}

// Random answers differ in every run, so no digest or list can stand for them. Nor can one for a
// few of a solver's many counterexamples.
Deviation deviation_without_digest(const FindingKey& key, const Finding& finding) {
  const Conversion& cell = key.cell;
  Deviation deviation{
      .reason = finding.cause.fits() ? finding.cause.text : kNoReasonYet,
      .fault = key.fault,
      .cells = {{cell.from}, {cell.to}, {cell.round}, {cell.saturate}, {cell.profile}}};
  if (key.fault == Fault::bias) {
    deviation.exact = true;
    deviation.bias_bits = std::max(finding.witness.bias_bits - 1, 0);
    return deviation;
  }
  deviation.classes = {key.case_class};
  if (finding.cause.fits() && finding.cause.predicts_all) deviation.cause = finding.cause.id;
  return deviation;
}

class DeviationWriter {
 public:
  explicit DeviationWriter(const Report& report) : report_(report) {}

  void keep(Deviation deviation, bool stale, const DeviationUse& use) {
    if (deviation.digests.empty()) {
      if (!stale) deviations_.push_back(std::move(deviation));
      return;
    }
    const bool unmatched = stale && use.outdated == 0;
    const auto digests = std::move(deviation.digests);
    deviation.digests.clear();
    Deviation same = deviation;
    for (const auto& [key, sum] : digests) {
      const bool compared = has_tried(report_.results, key);
      const AnswerSum now = wrong_answers(report_.results, key);
      if (!compared || !is_same_run(report_, deviation, key)) {
        const bool gone =
            is_gone(report_, deviation, key) || (unmatched && compared && now.count == 0);
        if (!gone) same.digests.emplace(key, sum);
      } else if (now == sum) {
        same.digests.emplace(key, sum);
      } else {
        renew(deviation, key, now);
      }
    }
    add(std::move(same));
  }

  void add_finding(const FindingKey& key, const Finding& finding) {
    if (key.suite == Suite::conversion && key.cell.round == Round::stochastic)
      return deviations_.push_back(deviation_without_digest(key, finding));
    if (has_chance_inputs(report_.results, key)) return add_counterexamples(key, finding);
    Deviation deviation = deviation_for(report_, key, finding);
    const auto earlier = reasons_.find(key);
    if (earlier != reasons_.end() && deviation.cause.empty()) deviation.reason = earlier->second;
    add(std::move(deviation));
  }

  std::vector<Deviation> take() {
    for (Deviation& deviation : deviations_) {
      if (!deviation.digests.empty()) fit_scope(deviation);
    }
    return std::move(deviations_);
  }

 private:
  // With no digest, since the solver may choose others next time.
  void add_counterexamples(const FindingKey& key, const Finding& finding) {
    Deviation deviation = deviation_without_digest(key, finding);
    const Surplus* const surplus =
        report_.results.cells.at(key.cell).proof.value().surplus(key.case_class, key.fault);
    if (deviation.cause.empty() && (surplus == nullptr || !surplus->has_unseen))
      list_answers(report_, key, finding, deviation);
    if (deviation.cause.empty() && surplus != nullptr) deviation.inputs = surplus->bounds;
    deviation.exact = !deviation.cause.empty() || !deviation.answers.empty();
    deviations_.push_back(std::move(deviation));
  }

  // What it still covers stays under its reason.
  void renew(Deviation deviation, const FindingKey& key, const AnswerSum& now) {
    const auto covered = report_.results.excused.find(key);
    if (covered == report_.results.excused.end()) {
      if (deviation.cause.empty() && deviation.reason != kNoReasonYet)
        reasons_.emplace(key, deviation.reason);
      return;
    }
    deviation.digests = {{key, now}};
    deviation.answers.clear();
    deviation.inputs.clear();
    if (deviation.cause.empty()) list_answers(report_, key, covered->second, deviation);
    add(std::move(deviation));
  }

  // Joins it to one that says the same of other cells or classes.
  void add(Deviation deviation) {
    if (deviation.digests.empty()) return;
    const Conversion& cell = deviation.digests.begin()->first.cell;
    const bool has_codes = !deviation.answers.empty() || !deviation.inputs.empty();
    const auto [entry, is_new] = by_story_.try_emplace(
        {deviation.reason, deviation.fault, deviation.cause, deviation.check,
         deviation.recorded_run, deviation.recorded_policy, deviation.answers, deviation.inputs,
         has_codes ? Conversion{cell.from, cell.to} : Conversion{}},
        deviations_.size());
    if (is_new) return deviations_.push_back(std::move(deviation));
    deviations_[entry->second].digests.merge(deviation.digests);
  }

  using Story = std::tuple<std::string, Fault, std::string, std::string, std::string, std::string,
                           std::vector<Sample>, std::vector<Interval>, Conversion>;

  const Report& report_;
  std::vector<Deviation> deviations_;
  std::map<Story, std::size_t> by_story_;
  std::map<FindingKey, std::string> reasons_;  // of recorded answers that have all changed
};

}  // namespace

std::vector<Deviation> deviations_for(const Report& report) {
  const std::vector<std::size_t> stale = stale_deviations(report);
  DeviationWriter writer(report);
  std::map<std::size_t, DeviationUse> uses = report.results.deviations;
  for (std::size_t index = 0; index < report.policy.known.size(); ++index)
    writer.keep(report.policy.known[index], std::binary_search(stale.begin(), stale.end(), index),
                uses[index]);
  for (const auto& [key, finding] : report.results.findings) writer.add_finding(key, finding);
  return writer.take();
}

}  // namespace castcheck
