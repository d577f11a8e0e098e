// A proof passes over the answers that a known cause's circuit gives, so those must be the cause's.
#include <gtest/gtest.h>

#include "harness/cases/inputs.h"
#include "harness/checks/proof/excuses.h"
#include "model/names.h"

namespace castcheck {
namespace {

reference::Result predicted_by(const Prediction& prediction, std::uint64_t input) {
  reference::Result between{input & ~prediction.ignored_bits};
  if (prediction.first) between = reference::convert(*prediction.first, between.bits);
  const Conversion& cell = prediction.cell;
  reference::Result result =
      prediction.expectation.result(cell, reference::place(cell.from, cell.to, between.bits));
  result.flags |= (between.flags & ~prediction.expectation.withheld) | prediction.spurious;
  return result;
}

TEST(Equivalents, GiveTheAnswersOfTheirExplanations) {
  using enum Format;
  std::set<std::string> ids;
  for (const Conversion& cell :
       std::vector<Conversion>{{f64, f16},
                               {f32, e4m3fn, Round::ceil, true, Profile::x86},
                               {f32, i16, Round::round, false, Profile::riscv},
                               {u64, f32},
                               {i64, bf16, Round::odd},
                               {f16, f16, Round::floor}}) {
    const Policy policy{.notexact = cell.to == i16};
    const Codes inputs = thinned_inputs(cell.from, cell.to, 400, kDefaultSeed);
    for (const Explanation& explanation : explanations_for(cell, policy)) {
      const std::optional<Excuse> excuse = excuse_of_cause(explanation, cell, policy);
      if (!excuse) continue;
      ids.insert(explanation.id.substr(0, explanation.id.find(':')));
      for (const std::uint64_t input : inputs) {
        Trace trace = Trace::of(cell, policy, {input});
        if ((excuse->classes & class_alone(trace.result.case_class)).none()) continue;
        explanation.apply(trace);
        const reference::Result predicted = predicted_by(excuse->prediction.value(), input);
        ASSERT_EQ(std::pair(predicted.bits, +predicted.flags),
                  std::pair(trace.result.bits, +trace.result.flags))
            << explanation.id << " in " << describe(cell) << " at " << hex_code(cell.from, input);
      }
    }
  }
  for (const char* id :
       {"round", "profile", "tininess", "exact", "through", "truncated-through", "bit-ignored",
        "low-bits-ignored", "low-word-ignored", "inputs-flushed", "results-flushed",
        "subnormals-truncated", "ties-up", "flag-missing", "flag-spurious"}) {
    EXPECT_TRUE(ids.contains(id)) << id;
  }
}

}  // namespace
}  // namespace castcheck
