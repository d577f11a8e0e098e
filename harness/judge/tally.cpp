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

void Tally::note_input(std::uint64_t input) {
  if (last_added_ && input <= *last_added_) note_disorder();
  last_added_ = input;
  note_inputs(mix(input));
}

void Tally::add(const reference::Result& expected, const Sample& answer,
                const Circumstances& circumstances) {
  note_input(answer.input);
  result_.flags_checked = answer.flags && !policy_.ignore_flags;
  if (const std::optional<Fault> fault = judge(policy_, cell_, expected, answer)) {
    return wrong(*fault, expected, answer, circumstances);
  }
  conforming(expected, answer);
  if (!is_open(policy_, expected)) sample_match(answer);
}

void Tally::open(const reference::Result& expected, const Sample& answer) {
  ClassResult& of_class = result_.of(expected.case_class);
  ++of_class.counts.open;
  const bool same_bits = same_result(policy_, cell_, expected.bits, answer.got);
  if (!same_bits) note_open_differing(expected.case_class, 1, answer);
  if (answer.got != expected.bits ||
      (!policy_.ignore_flags && answer.flags && *answer.flags != expected.flags))
    of_class.open_hash += hash_of(answer);
}

void Tally::open_uncoded(CaseClass case_class, const Sample& answer) {
  last_finding_ = nullptr;
  ++result_.of(case_class).counts.open;
  result_.of(case_class).open_hash += hash_of(answer);
}

std::uint32_t Tally::hash_of(Sample answer) const {
  if (policy_.ignore_flags) answer.flags.reset();
  return answer.hash();
}

void Tally::note_open_differing(CaseClass case_class, std::uint64_t count, const Sample& example) {
  ClassResult& of_class = result_.of(case_class);
  of_class.open_differing += count;
  if (!of_class.open_example ||
      is_simpler(cell_.from, example.input, of_class.open_example->input)) {
    of_class.open_example = example;
  }
}

// Leaves the digest and the intervals to the caller.
Finding& Tally::count_wrong(bool known, Fault fault, const reference::Result& expected,
                            const Sample& answer, const Circumstances& circumstances) {
  Counts& counts = result_.of(expected.case_class).counts;
  ++(known ? counts.known : counts.mismatched);
  Finding& finding =
      (known ? excused_
             : findings_)[{.cell = cell_, .case_class = expected.case_class, .fault = fault}];
  if (finding.count++ == 0 || is_simpler(cell_.from, answer.input, finding.witness.answer.input)) {
    finding.witness = {answer, expected.bits, expected.flags};
    if (circumstances && !known) circumstances(finding.witness);
  }
  add_sample(finding.mismatches, answer, kMismatchSampleSize);
  return finding;
}

void Tally::wrong(Fault fault, const reference::Result& expected, const Sample& answer,
                  const Circumstances& circumstances, const Sightings& sightings) {
  const CaseClass case_class = expected.case_class;
  const std::optional<Sample>& other = sightings.other_answer;
  const bool first_is_known = known_.covers(fault, case_class, answer, sightings.stands_for_a_call);
  // The other answer may be wrong in another way: in its value where this one was in its flags.
  const bool other_is_new =
      first_is_known && other && !known_.covers(fault, case_class, *other) &&
      !known_.covers(judge(policy_, cell_, expected, *other).value_or(fault), case_class, *other);
  Finding& finding = count_wrong(first_is_known && !other_is_new, fault, expected,
                                 other_is_new ? *other : answer, circumstances);
  finding.digest.add(cell_.from, answer.input,
                     {1, hash_of(answer) + (other ? hash_of(*other) : 0) + sightings.hash});
  const bool goes_on = std::exchange(last_finding_, &finding) == &finding && ascends_;
  if (goes_on && answer.input >= finding.intervals.back().last) {
    finding.intervals.back().last = answer.input;
  } else {
    if (finding.intervals.size() >= 4 * kIntervalPieces) keep_intervals(finding, kIntervalPieces);
    finding.intervals.push_back({answer.input, answer.input});
  }
}

// Inputs that come later may be right, and lie inside an interval. So each wrong input now stands
// for itself, and a finding that no longer knows all of them lists none.
void Tally::note_disorder() {
  result_.enumerated = false;
  if (!std::exchange(ascends_, false)) return;
  for (auto* findings : {&findings_, &excused_}) {
    for (auto& entry : *findings) {
      Finding& finding = entry.second;
      finding.intervals.clear();
      for (const Sample& answer : finding.mismatches)
        finding.intervals.push_back({answer.input, answer.input});
      if (finding.intervals.size() < finding.count) unlisted_.push_back(&finding);
    }
  }
}

void Tally::unanswered(const reference::Result& expected, std::uint64_t input) {
  last_finding_ = nullptr;
  unanswered(AnswerRun{.case_class = expected.case_class, .count = 1, .inputs = {input, input}});
}

void Tally::conforming(const AnswerRun& run) {
  ClassResult& of_class = result_.of(run.case_class);
  (is_open(policy_, run) ? of_class.counts.open : of_class.counts.passed) += run.count;
  of_class.open_hash += run.hash;
  if (!known_.empty() && !is_open(policy_, run)) known_.note_conforming(run);
}

reference::Result Tally::confirmed(const AnswerRun& run, const Sample& answer) const {
  const reference::Result expected = expected_result(policy_, cell_, answer.input);
  if (expected.case_class == run.case_class && judge(policy_, cell_, expected, answer))
    return expected;
  throw std::logic_error("the exact model does not confirm a mismatch in " + describe(cell_) +
                         " at " + hex_code(cell_.from, answer.input) +
                         "; this is a bug in castcheck");
}

// Counts a few of the answers one by one, as evidence, and returns their number.
std::uint64_t Tally::sample_wrong(bool known, Fault fault, const AnswerRun& run) {
  constexpr std::uint64_t kSampledRuns = 64;
  const auto count_one = [&](const Sample& answer) {
    count_wrong(known, fault, confirmed(run, answer), answer, {});
  };
  const std::uint64_t number = ++wrong_runs_[{known, run.case_class, fault}];
  const Interval& inputs = run.inputs;
  // The fault may lie in the first run alone, and a small one is listed in full.
  if (number == 1 || (number <= kSampledRuns && run.count <= kMismatchSampleSize)) {
    const std::uint64_t stride = (run.count - 1) / kMismatchSampleSize + 1;
    for_each_answer(run, [&, seen = std::uint64_t{0}](const Sample& answer) mutable {
      if (seen++ % stride == 0) count_one(answer);
      return true;
    });
    return (run.count + stride - 1) / stride;
  }
  if (number > kSampledRuns && mix(inputs.first) % kSampledRuns != 0) return 0;
  const auto anywhere =
      run.first_from(inputs.first + mix(number) % (inputs.last - inputs.first + 1));
  count_one(anywhere ? *anywhere : run.first_from(inputs.first).value());
  return 1;
}

void Tally::differing(Fault fault, const AnswerRun& run, const KnownInCell::JudgedAlike& by_cause) {
  ClassResult& of_class = result_.of(run.case_class);
  if (fault == Fault::value && is_open(policy_, run)) {
    of_class.counts.open += run.count;
    of_class.open_hash += run.hash;
    return note_open_differing(run.case_class, run.count, run.first_from(run.inputs.first).value());
  }
  const bool may_be_known = known_.may_cover(fault, run);
  if (may_be_known && !known_.judges_alike(fault, run, by_cause)) {
    return for_each_answer(run, [&](const Sample& answer) {
      Finding& finding = count_wrong(known_.covers(fault, run.case_class, answer), fault,
                                     confirmed(run, answer), answer, {});
      finding.digest.add(cell_.from, answer.input, {1, hash_of(answer)});
      append_interval(finding, {answer.input, answer.input});
      return true;
    });
  }
  const bool known =
      may_be_known && known_.covers(fault, run.case_class, run.first_from(run.inputs.first).value(),
                                    false, run.count);
  const std::uint64_t others = run.count - sample_wrong(known, fault, run);
  Finding& finding = (known ? excused_ : findings_)
                         .at({.cell = cell_, .case_class = run.case_class, .fault = fault});
  finding.count += others;
  finding.digest.add(cell_.from, run.inputs.first, {run.count, run.hash});
  (known ? of_class.counts.known : of_class.counts.mismatched) += others;
  if (run.count > run.inputs.last - run.inputs.first) return append_interval(finding, run.inputs);
  for_each_answer(run, [&](const Sample& answer) {
    append_interval(finding, {answer.input, answer.input});
    return !finding.intervals_cut;
  });
}

void Tally::unanswered(const AnswerRun& run) {
  Counts& counts = result_.of(run.case_class).counts;
  const bool excused = known_.excuses_silence(run.case_class, run.inputs);
  (excused ? counts.known : counts.unchecked) += run.count;
  // They were never answered, so the cell is not exhaustive.
  if (excused) result_.enumerated = false;
}

void Tally::sample_match(const Sample& answer) {
  add_sample(result_.matches, answer, kMatchSampleSize);
}

// No one answer is wrong, so the witness's input stands for the finding.
void Tally::judge_bias(const BiasVerdict& verdict) {
  result_.bias_reach = verdict.reach;
  if (verdict.reach.draws == 0) return;
  const bool known = known_.covers_bias(verdict.witness);
  if (!verdict.witness) return;
  const Witness& witness = *verdict.witness;
  note_borrowed(CaseClass::rounded);
  Finding& finding =
      count_wrong(known, Fault::bias, {.case_class = CaseClass::rounded}, witness.answer, {});
  finding.witness = witness;
  finding.cause = verdict.cause;
  finding.intervals = {{witness.answer.input, witness.answer.input}};
  finding.digest.add(cell_.from, witness.answer.input, {1, 0});
}

bool Tally::has_wrong_answers() const {
  return std::any_of(findings_.begin(), findings_.end(),
                     [](const auto& entry) { return has_answer(entry.first.fault); });
}

void Tally::finish(Results& results) {
  if (!has_wrong_answers()) result_.matches.clear();
  for (Finding* finding : unlisted_) keep_intervals(*finding, 0);
  keep_sample(result_.matches, kMatchSampleSize);
  for (auto* findings : {&findings_, &excused_}) {
    for (auto& [key, finding] : *findings) {
      keep_intervals(finding, kIntervalPieces);
      keep_sample(finding.mismatches, kMismatchSampleSize);
    }
  }
  Results own{.findings = std::move(findings_), .excused = std::move(excused_)};
  own.cells[cell_] = std::move(result_);
  known_.add_uses_to(own);
  merge(results, std::move(own));
}

}  // namespace castcheck
