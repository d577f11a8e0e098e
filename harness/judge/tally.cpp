#include "harness/judge/tally.h"

#include <algorithm>
#include <utility>

#include "model/hash.h"
#include "model/names.h"

namespace castcheck {
namespace {

// Thins now and then, not at every addition.
void add_sample(std::vector<Sample>& samples, const Sample& sample, std::size_t size) {
  samples.push_back(sample);
  if (samples.size() >= 4 * size) keep_sample(samples, size);
}

void append_interval(Finding& finding, const Interval& inputs) {
  std::vector<Interval>& intervals = finding.intervals;
  if (!intervals.empty() && intervals.back().last + 1 == inputs.first) {
    intervals.back().last = inputs.last;
  } else if (intervals.size() < kIntervalPieces) {
    intervals.push_back(inputs);
  } else {
    finding.intervals_cut = true;
  }
}

// Until `visit` returns false.
template <class Visit>
void for_each_answer(const AnswerRun& run, Visit visit) {
  auto answer = run.first_from(run.inputs.first);
  while (answer && visit(*answer)) answer = run.first_from(answer->input + 1);
}

}  // namespace

void Tally::add(const reference::Result& expected, const Sample& answer,
                const Circumstances& circumstances) {
  if (last_added_ && answer.input <= *last_added_) note_repeats();
  last_added_ = answer.input;
  result_.flags_checked = answer.flags && !policy_.ignore_flags;
  if (const std::optional<Fault> fault = judge(policy_, cell_, expected, answer)) {
    return wrong(*fault, expected, answer, circumstances);
  }
  conforming(expected, answer);
  if (!is_open(policy_, expected)) sample_match(answer);
}

void Tally::open(const reference::Result& expected, const Sample& answer) {
  ++result_.of(expected.case_class).counts.open;
  if (same_result(policy_, cell_.to, expected.bits, answer.got)) return;
  note_open_differing(expected.case_class, 1, answer);
}

void Tally::note_open_differing(CaseClass case_class, std::uint64_t count, const Sample& example) {
  ClassResult& of_class = result_.of(case_class);
  of_class.open_differing += count;
  if (!of_class.open_example ||
      is_simpler(cell_.from, example.input, of_class.open_example->input)) {
    of_class.open_example = example;
  }
}

// Null if a known deviation covers the answer.
Finding* Tally::count_wrong(Fault fault, const reference::Result& expected, const Sample& answer,
                            const Circumstances& circumstances) {
  Counts& counts = result_.of(expected.case_class).counts;
  if (known_.covers(fault, expected.case_class, answer)) {
    ++counts.known;
    return nullptr;
  }
  ++counts.mismatched;
  Finding& finding = findings_[{.cell = cell_, .case_class = expected.case_class, .fault = fault}];
  if (finding.count++ == 0 || is_simpler(cell_.from, answer.input, finding.witness.answer.input)) {
    finding.witness = {answer, expected.bits, expected.flags};
    if (circumstances) circumstances(finding.witness);
  }
  if (has_answer(fault)) add_sample(finding.mismatches, answer, kMismatchSampleSize);
  return &finding;
}

void Tally::wrong(Fault fault, const reference::Result& expected, const Sample& answer,
                  const Circumstances& circumstances) {
  Finding* const finding = count_wrong(fault, expected, answer, circumstances);
  const bool goes_on = std::exchange(last_finding_, finding) == finding;
  if (finding == nullptr) return;
  if (goes_on && answer.input >= finding->intervals.back().last) {
    finding->intervals.back().last = answer.input;
  } else {
    if (finding->intervals.size() >= 4 * kIntervalPieces) keep_intervals(*finding, kIntervalPieces);
    finding->intervals.push_back({answer.input, answer.input});
  }
}

void Tally::unanswered(const reference::Result& expected, std::uint64_t input) {
  last_finding_ = nullptr;
  Counts& counts = result_.of(expected.case_class).counts;
  const bool foreseen = known_.foresees_failure(expected.case_class, input);
  ++(foreseen ? counts.known : counts.unchecked);
  if (foreseen) note_repeats();
}

void Tally::conforming(const AnswerRun& run) {
  Counts& counts = result_.of(run.case_class).counts;
  (is_open(policy_, run) ? counts.open : counts.passed) += run.count;
  if (!known_.empty() && !is_open(policy_, run)) known_.note_conforming(run);
}

Finding* Tally::count_wrong(const AnswerRun& run, const Sample& answer) {
  const reference::Result expected = expected_result(policy_, cell_, answer.input);
  if (expected.case_class != run.case_class || !judge(policy_, cell_, expected, answer)) {
    throw std::logic_error("the exact model does not confirm a mismatch in " + describe(cell_) +
                           " at " + hex_code(cell_.from, answer.input) +
                           "; this is a bug in castcheck");
  }
  return count_wrong(Fault::value, expected, answer, {});
}

// Counts a few of the answers one by one, as evidence, and returns their number.
std::uint64_t Tally::sample_wrong(const AnswerRun& run) {
  constexpr std::uint64_t kSampledRuns = 64;
  const std::uint64_t number = ++wrong_runs_[static_cast<std::size_t>(run.case_class)];
  const Interval& inputs = run.inputs;
  if (number == 1) {
    // The fault may lie in this run alone, so it gives a whole sample.
    const std::uint64_t stride = run.count / kMismatchSampleSize + 1;
    for_each_answer(run, [&, seen = std::uint64_t{0}](const Sample& answer) mutable {
      return seen++ % stride != 0 || count_wrong(run, answer) != nullptr;
    });
    return (run.count + stride - 1) / stride;
  }
  if (number > kSampledRuns && mix(inputs.first) % kSampledRuns != 0) return 0;
  const auto anywhere =
      run.first_from(inputs.first + mix(number) % (inputs.last - inputs.first + 1));
  count_wrong(run, anywhere ? *anywhere : run.first_from(inputs.first).value());
  return 1;
}

void Tally::differing(const AnswerRun& run) {
  Counts& counts = result_.of(run.case_class).counts;
  if (is_open(policy_, run)) {
    counts.open += run.count;
    return note_open_differing(run.case_class, run.count, run.first_from(run.inputs.first).value());
  }
  if (!known_.empty()) {
    // A deviation covers an answer only if it predicts that very answer.
    return for_each_answer(run, [&](const Sample& answer) {
      if (Finding* finding = count_wrong(run, answer))
        append_interval(*finding, {answer.input, answer.input});
      return true;
    });
  }
  const std::uint64_t others = run.count - sample_wrong(run);
  Finding& finding = findings_.at({.cell = cell_, .case_class = run.case_class});
  finding.count += others;
  counts.mismatched += others;
  if (run.count > run.inputs.last - run.inputs.first) return append_interval(finding, run.inputs);
  for_each_answer(run, [&](const Sample& answer) {
    append_interval(finding, {answer.input, answer.input});
    return !finding.intervals_cut;
  });
}

// A failing call ends a sweep, inside a known failure's scope or not, so none of this is known.
void Tally::unanswered(const AnswerRun& run) {
  result_.of(run.case_class).counts.unchecked += run.count;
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
