#include "reports/diff_answers.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/hash.h"
#include "model/names.h"
#include "reports/report.h"

namespace castcheck {
namespace {

// False where the finding says nothing about `input`.
bool was_right(const Finding& finding, std::uint64_t input, bool swept) {
  if (input == finding.witness.answer.input) return false;
  const std::vector<Sample>& sample = finding.mismatches;
  const auto is_it = [&](const Sample& answer) { return answer.input == input; };
  if (sample.size() >= finding.count || (!swept && sample.size() >= kReportedMismatches &&
                                         mix(input) < mix(sample[kReportedMismatches - 1].input))) {
    return std::none_of(sample.begin(), sample.end(), is_it);
  }
  const std::vector<Interval>& wrong = finding.intervals;
  if (wrong.empty() || (finding.intervals_cut && input > wrong.back().last)) return false;
  return std::none_of(wrong.begin(), wrong.end(), [&](const Interval& interval) {
    return interval.first <= input && input <= interval.last;
  });
}

std::vector<Sample> listed_answers(const Finding& finding) {
  std::vector<Sample> answers = {finding.witness.answer};
  answers.insert(answers.end(), finding.mismatches.begin(), finding.mismatches.end());
  return answers;
}

std::optional<std::uint64_t> newly_wrong(const Finding& old, const Finding& now,
                                         const Likeness& likeness) {
  std::vector<std::uint64_t> wrong;
  for (const Sample& answer : listed_answers(now)) wrong.push_back(answer.input);
  if (likeness.exhaustive) {
    for (const Interval& interval : now.intervals)
      wrong.insert(wrong.end(), {interval.first, interval.last});
  }
  const auto found = std::find_if(wrong.begin(), wrong.end(), [&](std::uint64_t input) {
    return was_right(old, input, likeness.swept) && !was_right(now, input, likeness.swept);
  });
  return found == wrong.end() ? std::nullopt : std::optional(*found);
}

std::string another_answer(const Conversion& cell, const Finding& old, const Finding& now,
                           bool with_flags) {
  const auto shown = [&](const Sample& answer) {
    return hex_code(cell.to, answer.got) +
           (with_flags && answer.flags ? " with flags " + hex_digits(*answer.flags, 2) : "");
  };
  const std::vector<Sample> earlier = listed_answers(old);
  for (const Sample& is : listed_answers(now)) {
    const auto was = std::find_if(earlier.begin(), earlier.end(),
                                  [&](const Sample& answer) { return answer.input == is.input; });
    // A file may have answered one input twice.
    if (was == earlier.end() || std::count(earlier.begin(), earlier.end(), is) > 0) continue;
    if (was->got != is.got || (with_flags && was->flags && is.flags && was->flags != is.flags))
      return fmt::format("{} gives {}, was {}", hex_code(cell.from, is.input), shown(is),
                         shown(*was));
  }
  return "";
}

// As many wrong answers as before, or more, with another hash cannot all be old ones.
AnswerChange compare_digests(const FindingKey& key, const Finding& old, const Finding& now) {
  bool partly_mended = false;
  for (const auto& [first, is] : now.digest.ranges) {
    const auto found = old.digest.ranges.find(first);
    const AnswerSum was = found == old.digest.ranges.end() ? AnswerSum{} : found->second;
    if (is == was) continue;
    partly_mended = true;
    if (is.count < was.count) continue;
    if (key.suite != Suite::conversion) return {true, "there are new wrong answers"};
    return {true, fmt::format("there are new wrong answers among the inputs from {} to {}",
                              hex_code(key.cell.from, first),
                              hex_code(key.cell.from, first | code_mask(key.cell.from) >>
                                                                  AnswerDigest::kRangeBits))};
  }
  if (partly_mended && old.mismatches.size() < old.count)
    return {false, "too many remain to show that each was wrong in the same way before"};
  return {};
}

}  // namespace

Finding all_wrong(const Results& results, const FindingKey& key) {
  Finding all;
  int parts = 0;
  for (const auto* findings : {&results.findings, &results.excused, &results.held}) {
    const auto found = findings->find(key);
    if (found == findings->end()) continue;
    merge_finding(key.cell.from, all, found->second);
    ++parts;
  }
  // Past the first cut, a part's intervals say nothing.
  if (all.intervals_cut && parts > 1) all.intervals.clear();
  return all;
}

std::set<FindingKey> known_keys(const Results& results) {
  std::set<FindingKey> keys;
  for (const auto* findings : {&results.excused, &results.held}) {
    for (const auto& entry : *findings) keys.insert(entry.first);
  }
  return keys;
}

bool hides_inputs(const Results& results, FindingKey key) {
  const std::size_t classes = key.suite == Suite::conversion ? kCaseClassCount : 1;
  for (std::size_t i = 0; i < classes; ++i) {
    if (key.suite == Suite::conversion) key.case_class = static_cast<CaseClass>(i);
    for (const Fault fault : {Fault::overrun, Fault::crash, Fault::hang, Fault::bad_reply}) {
      key.fault = fault;
      if (results.findings.contains(key) || results.excused.contains(key) ||
          results.held.contains(key))
        return true;
    }
  }
  return false;
}

AnswerChange compare_answers(const FindingKey& key, const Finding& old, const Finding& now,
                             const Likeness& likeness) {
  if (key.suite == Suite::conversion && !depends_on_calls(key)) {
    const auto input = likeness.same_trials ? newly_wrong(old, now, likeness) : std::nullopt;
    if (input) return {true, fmt::format("input {} was right", hex_code(key.cell.from, *input))};
    std::string text = another_answer(key.cell, old, now, likeness.same_judging);
    if (!text.empty()) return {true, std::move(text)};
  }
  if (!likeness.same_trials || old.digest.ranges.empty() || now.digest.ranges.empty()) return {};
  // Only the first few inputs or shapes of a kind are ever seen to fail, so fewer is not better.
  if (key.suite == Suite::conversion && !has_answer(key.fault) && old.digest != now.digest) {
    const auto failed_before = [&](const Sample& input) {
      return std::count(old.mismatches.begin(), old.mismatches.end(), input) > 0;
    };
    const bool some_mended =
        !now.witness.call && now.count < old.count &&
        std::all_of(now.mismatches.begin(), now.mismatches.end(), failed_before) &&
        now.mismatches.size() == now.count;
    return {!some_mended,
            some_mended ? "fewer inputs fail" : "other calls fail, or in another way"};
  }
  return compare_digests(key, old, now);
}

}  // namespace castcheck
