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
  std::map<CaseClass, std::size_t> unknown_by_class;
  BlackBox box;
  while (const std::optional<FileAnswer> answer = files.next()) {
    const CaseClass case_class = reference::convert(pair, answer->input).case_class;
    const UnknownWords& unknown = answer->unknown;
    if (!unknown.result.empty() || !unknown.flags.empty() || unknown.value) {
      if (++unknown_by_class[case_class] > kAnswersPerClass) continue;
      box.answers.push_back(*answer);
      box.uncoded[answer->input] = unknown.value
                                       ? value_text(unknown.value->format, unknown.value->code)
                                   : unknown.result.empty() ? "the flags " + unknown.flags
                                                            : unknown.result;
      continue;
    }
    std::vector<Sample>& kept = by_class[case_class];
    kept.push_back(*answer);
    if (kept.size() == 4 * kAnswersPerClass) keep_sample(kept, kAnswersPerClass);
  }
  for (auto& [case_class, kept] : by_class) {
    keep_sample(kept, kAnswersPerClass);
    box.answers.insert(box.answers.end(), kept.begin(), kept.end());
  }
  return box;
}

BlackBox sample_of_target(Target& target, const Conversion& cell, std::size_t variant) try {
  constexpr std::size_t kInputsPerCall = 4096;
  const Codes inputs = level_inputs(cell.from, cell.to, Level::quick, kDefaultSeed);
  const bool with_flags = target.support(cell).element_flags;
  BlackBox box;
  CallBuffers buffers;
  for (std::size_t first = 0; first < inputs.size(); first += kInputsPerCall) {
    const auto batch =
        std::span(inputs).subspan(first, std::min(kInputsPerCall, inputs.size() - first));
    buffers.call(target, cell, {variant, with_flags ? FlagsMode::per_element : FlagsMode::none},
                 to_bytes(cell.from, batch), Bytes(batch.size() * element_size(cell.to)),
                 batch.size());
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
