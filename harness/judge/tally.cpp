#include "harness/judge/tally.h"

#include <algorithm>

namespace castcheck {
namespace {

// Thins now and then, not at every addition.
void add_sample(std::vector<Sample>& samples, const Sample& sample, std::size_t size) {
  samples.push_back(sample);
  if (samples.size() >= 4 * size) keep_sample(samples, size);
}

}  // namespace

void Tally::open(const reference::Result& expected, const Sample& answer) {
  ClassResult& of_class = result_.of(expected.case_class);
  ++of_class.counts.open;
  if (same_result(policy_, cell_.to, expected.bits, answer.got)) return;
  ++of_class.open_differing;
  if (!of_class.open_example ||
      is_simpler(cell_.from, answer.input, of_class.open_example->input)) {
    of_class.open_example = answer;
  }
}

void Tally::wrong(Fault fault, const reference::Result& expected, const Sample& answer,
                  const Circumstances& circumstances) {
  if (known_.covers(fault, expected.case_class, answer)) {
    last_finding_ = nullptr;
    ++result_.of(expected.case_class).counts.known;
    return;
  }
  ++result_.of(expected.case_class).counts.mismatched;
  Finding& finding = findings_[{.cell = cell_, .case_class = expected.case_class, .fault = fault}];
  if (finding.count++ == 0 || is_simpler(cell_.from, answer.input, finding.witness.answer.input)) {
    finding.witness = {answer, expected.bits, expected.flags};
    if (circumstances) circumstances(finding.witness);
  }

  if (last_finding_ == &finding && answer.input >= finding.intervals.back().last) {
    finding.intervals.back().last = answer.input;
  } else {
    if (finding.intervals.size() >= 4 * kIntervalPieces) keep_intervals(finding, kIntervalPieces);
    finding.intervals.push_back({answer.input, answer.input});
  }
  last_finding_ = &finding;
  if (has_answer(fault)) add_sample(finding.mismatches, answer, kMismatchSampleSize);
}

void Tally::unanswered(const reference::Result& expected, std::uint64_t input) {
  last_finding_ = nullptr;
  Counts& counts = result_.of(expected.case_class).counts;
  const bool foreseen = known_.foresees_failure(expected.case_class, input);
  ++(foreseen ? counts.known : counts.unchecked);
  if (foreseen) result_.enumerated = false;
}

void Tally::sample_match(const Sample& answer) {
  add_sample(result_.matches, answer, kMatchSampleSize);
}

bool Tally::has_wrong_answers() const {
  return std::any_of(findings_.begin(), findings_.end(),
                     [](const auto& entry) { return has_answer(entry.first.fault); });
}

void Tally::finish(Results& results) {
  if (!has_wrong_answers()) result_.matches.clear();
  keep_sample(result_.matches, kMatchSampleSize);
  for (auto& [key, finding] : findings_) {
    keep_intervals(finding, kIntervalPieces);
    keep_sample(finding.mismatches, kMismatchSampleSize);
  }
  Results own{.findings = std::move(findings_)};
  own.cells[cell_] = std::move(result_);
  known_.add_uses_to(own);
  merge(results, std::move(own));
}

}  // namespace castcheck
