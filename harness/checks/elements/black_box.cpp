#include "harness/checks/elements/black_box.h"

#include <algorithm>

#include "castcheck/reference.h"
#include "harness/cases/inputs.h"
#include "harness/targets/buffers.h"
#include "harness/text/values.h"

namespace castcheck {

// A file may be huge, and its few NaNs must not be crowded out.
BlackBox sample_of_files(Answers files, const Conversion& pair) {
  constexpr std::size_t kAnswersPerClass = 4000;
  std::map<CaseClass, std::vector<Sample>> by_class;
  while (const std::optional<Sample> answer = files.next()) {
    std::vector<Sample>& kept = by_class[reference::convert(pair, answer->input).case_class];
    kept.push_back(*answer);
    if (kept.size() == 4 * kAnswersPerClass) keep_sample(kept, kAnswersPerClass);
  }
  std::vector<Sample> answers;
  for (auto& [case_class, kept] : by_class) {
    keep_sample(kept, kAnswersPerClass);
    answers.insert(answers.end(), kept.begin(), kept.end());
  }
  return {std::move(answers)};
}

BlackBox sample_of_target(Target& target, const Conversion& cell) try {
  constexpr std::size_t kInputsPerCall = 4096;
  const Codes inputs = level_inputs(cell.from, cell.to, Level::quick, kDefaultSeed);
  const bool with_flags = target.support(cell).element_flags;
  BlackBox box;
  CallBuffers buffers;
  for (std::size_t first = 0; first < inputs.size(); first += kInputsPerCall) {
    const auto batch =
        std::span(inputs).subspan(first, std::min(kInputsPerCall, inputs.size() - first));
    buffers.call(target, cell, {0, with_flags ? FlagsMode::per_element : FlagsMode::none},
                 to_bytes(cell.from, batch), Bytes(batch.size() * element_size(cell.to)));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      box.answers.push_back({batch[i], load_element(buffers.output(), element_size(cell.to), i),
                             with_flags ? std::optional(buffers.flags()[i]) : std::nullopt});
    }
    for (const UncodedAnswer& answer : buffers.uncoded()) {
      box.uncoded[batch[answer.index]] = value_text(answer.format, answer.code);
    }
  }
  return box;
} catch (const TargetFailure& failure) {
  return {.failure = std::string(name(failure.fault)) + ": " + failure.what()};
}

}  // namespace castcheck
