#include "harness/checks/sweep/second_look.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/cases/inputs.h"
#include "harness/checks/sweep/loops.h"
#include "harness/judge/tally.h"

namespace castcheck {
namespace {

bool has_failure(const Results& results) {
  const auto is_failure = [](const auto& entry) { return !has_answer(entry.first.fault); };
  return std::any_of(results.findings.begin(), results.findings.end(), is_failure) ||
         std::any_of(results.excused.begin(), results.excused.end(), is_failure);
}

}  // namespace

SecondLook::SecondLook(Target& target, const Sweep& work, const Policy& policy,
                       std::uint32_t usual_batch, std::uint32_t long_batch)
    : target_(target),
      work_(work),
      policy_(policy),
      usual_batch_(usual_batch),
      long_batch_(long_batch) {
  const auto& all = work.boundary_inputs;
  const std::uint64_t end = std::uint64_t{work.first} + work.count;
  boundary_.assign(std::lower_bound(all.begin(), all.end(), work.first),
                   std::lower_bound(all.begin(), all.end(), end));
  for (const std::uint64_t input : KnownInCell(work.cell, policy).telling_inputs()) {
    if (work.first <= input && input < end) boundary_.push_back(input);
  }
  sort_distinct(boundary_);
}

std::uint32_t SecondLook::batch_length(std::uint64_t input) const {
  const bool is_long = input - work_.first >= long_batch_ && input < end_of_long_calls_;
  return is_long ? long_batch_ : usual_batch_;
}

void SecondLook::end_long_calls(std::uint32_t first, const TargetFailure& failure) {
  failed_long_call_.emplace(call_to_save(first, FlagsMode::none), failure);
  end_of_long_calls_ = first;
  std::erase_if(suspects_, [&](std::uint64_t input) { return input >= first; });
}

void SecondLook::leave_out(std::uint32_t first, std::uint32_t count, const std::uint8_t* wrong) {
  const auto is_marked = [&](std::uint64_t input) {
    return input - first < count && (wrong == nullptr || wrong[input - first] != kRight);
  };
  auto input = std::lower_bound(boundary_.begin(), boundary_.end(), first);
  for (; input != boundary_.end() && *input - first < count; ++input) {
    if (is_marked(*input)) left_out_.push_back(*input);
  }
  std::erase_if(suspects_, is_marked);
}

bool SecondLook::takes_suspects() const {
  constexpr std::size_t kMostSuspects = 64;
  return suspects_.size() < kMostSuspects;
}

void SecondLook::suspect_union(std::uint32_t first) {
  constexpr std::size_t kMostBatches = 4;
  if (suspect_batches_.size() == kMostBatches) return;
  suspect_batches_.push_back(first);
  leave_out(first, batch_length(first), nullptr);
}

ConversionCase SecondLook::batch_at(std::uint64_t input, FlagsMode mode) const {
  const std::uint32_t length = batch_length(input);
  ConversionCase saved{{.cell = work_.cell, .inputs = Codes(length), .flags_mode = mode}};
  std::iota(saved.inputs.begin(), saved.inputs.end(), input / length * length);
  return saved;
}

// All of a long one would take megabytes in each report.
SavedCall SecondLook::call_to_save(std::uint64_t input, FlagsMode mode) const {
  SavedCall call = batch_at(input, mode);
  const Codes all = call.inputs;
  if (all.size() > usual_batch_) keep_elements(call, all, all.size(), input % all.size());
  return call;
}

Results SecondLook::results_of_batch(std::uint32_t first) {
  leave_out(first, batch_length(first), nullptr);
  return exercise_case(target_, batch_at(first, FlagsMode::none), policy_, Evidence::none);
}

void SecondLook::count_batch(Results results) {
  CellResult& counted = results.cells[work_.cell];
  counted.inputs_hash = 0;
  counted.enumerated = true;
  merge(of_whole_batches_, std::move(results));
}

void SecondLook::blame_call(const SavedCall& call, const TargetFailure& failure,
                            Results& results) const {
  const std::uint64_t first = call.inputs.front();
  const Conversion& cell = work_.cell;
  Tally tally(cell, policy_, results.cells[cell].flags_checked);
  tally.wrong(failure.fault, expected_result(policy_, cell, first), {first}, [&](Witness& witness) {
    witness.call = call;
    witness.detail = std::string(failure.what()) + ", once, on this buffer";
  });
  Results blamed;
  tally.finish(blamed);
  merge_second_look(cell, results, std::move(blamed));
}

void SecondLook::judge_failed_batch(std::uint32_t first, const TargetFailure& failure) {
  const Conversion& cell = work_.cell;
  Results results = results_of_batch(first);
  if (!has_failure(results)) blame_call(call_to_save(first, FlagsMode::none), failure, results);
  if (first - end_of_long_calls_ < long_batch_) failed_long_call_.reset();
  const CellResult& counted = results.cells[cell];
  const KnownInCell known(cell, policy_);
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    if (counted.classes[i].counts.unchecked > 0 ||
        known.excuses_silence(static_cast<CaseClass>(i), {0, code_mask(cell.from)}))
      given_up_.set(i);
  }
  if (++failed_batches_ >= (failure.fault == Fault::hang ? 3 : 8)) given_up_.set();
  count_batch(std::move(results));
}

// The sweep has seen each input in one place. Its witness tells whether that place matters, and
// brings the evidence for diagnosis.
void SecondLook::complete_findings(Results& results) {
  const std::vector<std::string> variants = target_.variants_in(work_.cell);
  for (auto& [swept, finding] : std::exchange(results.findings, {})) {
    FindingKey key = swept;
    Witness& witness = finding.witness;
    if (!variants.empty()) witness.variant = variants.front();
    Results alone =
        exercise_case(target_, {{work_.cell, {witness.answer.input}}}, policy_, Evidence::probe);
    if (alone.findings.contains(key) || alone.excused.contains(key)) {
      results.cells[work_.cell].matches = std::move(alone.cells[work_.cell].matches);
    } else {
      witness.call =
          call_to_save(witness.answer.input,
                       key.fault == Fault::flags ? FlagsMode::per_element : FlagsMode::none);
      witness.index = witness.answer.input % batch_length(witness.answer.input);
      key.fault = Fault::position;
    }
    merge_finding(key.cell.from, results.findings[key], std::move(finding));
  }
}

void SecondLook::finish(Results& results, std::uint64_t seed) {
  const Conversion& cell = work_.cell;
  complete_findings(results);
  merge(results, std::move(of_whole_batches_));
  if (failed_long_call_) blame_call(failed_long_call_->first, failed_long_call_->second, results);
  if (given_up_.all()) return;
  for (const std::uint64_t input : suspects_)
    merge_second_look(cell, results,
                      exercise_case(target_, {{cell, {input}}}, policy_, Evidence::probe));
  for (const std::uint64_t first : suspect_batches_) {
    merge_second_look(
        cell, results,
        exercise_case(target_, batch_at(first, FlagsMode::accumulated), policy_, Evidence::none));
  }
  left_out_.insert(left_out_.end(), suspects_.begin(), suspects_.end());
  sort_distinct(left_out_);
  Codes conforming;
  std::set_difference(boundary_.begin(), boundary_.end(), left_out_.begin(), left_out_.end(),
                      std::back_inserter(conforming));
  merge_second_look(cell, results,
                    exercise(target_, {{&cell, 1}, conforming, policy_, seed, work_.shapes}));
}

}  // namespace castcheck
