#include "harness/campaign/run_case.h"

#include "harness/cases/shrink.h"
#include "harness/checks/device/checker.h"
#include "harness/checks/elements/exercise.h"
#include "harness/fuzzing/parsers.h"
#include "harness/targets/guard.h"

namespace castcheck {
namespace {

Results run_conversion_case(Target& target, const ConversionCase& saved, const Policy& policy,
                            bool shrink_it) {
  Results results = exercise_case(target, saved, policy, Evidence::probe);
  if (!shrink_it) return results;
  for (auto& entry : results.findings) {
    const FindingKey& key = entry.first;
    if (!has_answer(key.fault)) continue;
    shrink(saved, [&](const ConversionCase& smaller) {
      Results again = exercise_case(target, smaller, policy, Evidence::none);
      if (!again.findings.contains(key)) return false;
      Finding& finding = again.findings.at(key);
      entry.second.witness = std::move(finding.witness);
      auto& intervals = entry.second.intervals;
      intervals.insert(intervals.end(), finding.intervals.begin(), finding.intervals.end());
      // Every wrong answer on the way is more evidence of the cause.
      auto& evidence = entry.second.mismatches;
      evidence.insert(evidence.end(), finding.mismatches.begin(), finding.mismatches.end());
      keep_sample(evidence, kMismatchSampleSize);
      return true;
    });
    join_intervals(entry.second);
  }
  return results;
}

// A clean error is as good as a result.
Results run_parser_case(const ParserCase& saved) {
  Results results;
  Counts& counts = results.checks[{Suite::parser, check_of(saved)}].counts;
  try {
    const CallGuard guard;
    parse_fuzz_bytes(saved.bytes);
    counts.passed = 1;
  } catch (const TargetFailure& failure) {
    counts.mismatched = 1;
    results.findings[{.suite = Suite::parser, .check = check_of(saved), .fault = failure.fault}] = {
        .count = 1, .witness = {.detail = failure.what(), .script = parser_case_text(saved)}};
  }
  return results;
}

}  // namespace

Results run_case(Target& target, const Case& saved, const Policy& policy, bool shrink_it) {
  if (const auto* conversion = std::get_if<ConversionCase>(&saved)) {
    return run_conversion_case(target, *conversion, policy, shrink_it);
  }
  if (const auto* parser = std::get_if<ParserCase>(&saved)) return run_parser_case(*parser);
  Checker checker(target, policy, suite_of(saved));
  checker.begin(std::get<ScriptCase>(saved).check);
  checker.run(std::get<ScriptCase>(saved).scenario);
  return checker.take_results();
}

}  // namespace castcheck
