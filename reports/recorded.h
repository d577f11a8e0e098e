// Matches whole findings against the digests of known deviations.
#pragma once

#include "reports/report.h"

namespace castcheck {

// What run_text gives for a cell that was sent every code, at whatever level and seed.
inline constexpr std::string_view kEveryInput = "every input";

// Whether a solver chose some of the key's inputs, and might choose others another time.
bool has_chance_inputs(const Results& results, const FindingKey& key);

// What decides which wrong answers a finding has, beside the policy: "level quick, seed 1".
std::string run_text(const Report& report, const FindingKey& key);

// Whether the deviation was recorded in a run like this one, as far as the key goes.
bool is_same_run(const Report& report, const Deviation& deviation, const FindingKey& key);

// Whether the run, though not the same, would have met the recorded finding and did not.
bool is_gone(const Report& report, const Deviation& deviation, const FindingKey& key);

// Whether the report has an answer or a failure in the key's cell or check.
bool has_tried(const Results& results, const FindingKey& key);

// Of the key's wrong answers, known or not.
AnswerSum wrong_answers(const Results& results, const FindingKey& key);

// Excuses each finding whose answers are the very ones that were recorded, and says of the others
// why not. A shard or an unfinished run only holds them back; do it again after the merge.
void settle_recorded(Report& report);

// "f32 f16 rint off ieee tie: 512 9F3C01AB" or "device add i16: 40 5B01C2D4"
std::vector<std::string> digest_lines(const Deviation& deviation);
// Takes the fault from the deviation. Throws std::invalid_argument.
std::pair<FindingKey, AnswerSum> parse_digest_line(const Deviation& deviation,
                                                   std::string_view line);

}  // namespace castcheck
