// Where the judge asks about one input for many, the result must be that of asking about each.
#include <gmock/gmock.h>

#include "harness/checks/elements/expected_results.h"
#include "harness/checks/sweep/oracle.h"
#include "harness/checks/sweep/sweep.h"
#include "harness/judge/tally.h"
#include "harness/tests/tampered.h"
#include "model/names.h"
#include "model/profiles.h"

namespace castcheck {
namespace {

TEST(Kinds, GiveTheResultOfEachInput) {
  for (const auto& [from, to] :
       std::vector<std::pair<const char*, const char*>>{{"f64", "f16"},
                                                        {"f32", "hif8"},
                                                        {"f32", "e8m0"},
                                                        {"f16", "f16"},
                                                        {"f32", "tf32"},
                                                        {"f64", "i8"},
                                                        {"i64", "u32"},
                                                        {"u32", "e4m3fnuz"},
                                                        {"bf16", "bool"}}) {
    const CellFilter filter{.from = {parse_format(from)},
                            .to = {parse_format(to)},
                            .profile = {Profile::ieee, Profile::ascend, Profile::x86,
                                        parse_profile("arm+fz"), parse_profile("ptx+ftz")}};
    const std::vector<Conversion> cells = select_cells(filter);
    const Codes codes = thinned_inputs(cells[0].from, cells[0].to, 200, 1);
    const TrialInputs inputs(cells[0], codes);
    EXPECT_LT(inputs.kinds.size(), codes.size());
    for (const Conversion& cell : cells) {
      const ExpectedResults expected(cell, expectation_under({}, cell), inputs);
      for (std::uint32_t id = 0; id < codes.size(); ++id) {
        ASSERT_EQ(expected[id], reference::convert(cell, codes[id]))
            << describe(cell) << " at " << hex_code(cell.from, codes[id]);
      }
    }
  }
}

Sample answer_by(const Explanation& explanation, const Conversion& cell, std::uint64_t input) {
  Trace trace = Trace::of(cell, {}, {input});
  explanation.apply(trace);
  return {input, trace.result.bits, trace.result.flags};
}

TEST(SteadyCauses, PredictOneAnswerForAConstantPiece) {
  using enum Format;
  std::set<std::string> ids;
  for (const Conversion& cell :
       std::vector<Conversion>{{f32, e5m2},
                               {f32, e4m3fnuz, Round::ceil, true},
                               {f32, e8m0},
                               {f32, i8, Round::rint, true},
                               {i32, e4m3fn},
                               {f32, e5m2, Round::rint, false, parse_profile("arm+fz")}}) {
    Explanations steady = explanations_for(cell, {});
    std::erase_if(steady, [](const Explanation& each) { return !each.is_steady; });
    for (const std::uint32_t first : {0U, 1U << 31}) {
      const std::vector<Piece> pieces =
          find_pieces(cell, expectation_under({}, cell), first, 1U << 31);
      for (std::size_t i = 0; i < pieces.size(); ++i) {
        const Piece& piece = pieces[i];
        const bool is_near_an_end = i < 24 || pieces.size() - i < 24;
        if (piece.rule != Piece::Rule::constant || piece.first == piece.last || !is_near_an_end)
          continue;
        for (const Explanation& explanation : steady) {
          ids.insert(explanation.id);
          Sample answer = answer_by(explanation, cell, piece.first);
          for (const std::uint32_t input : {piece.last, piece.first / 2 + piece.last / 2 + 1}) {
            answer.input = input;
            ASSERT_EQ(answer_by(explanation, cell, input), answer)
                << explanation.id << " in " << describe(cell) << " at " << hex_code(f32, input);
          }
        }
      }
    }
  }
  EXPECT_THAT(ids, testing::IsSupersetOf({"results-flushed", "zero-sign-lost", "symmetric-clamp",
                                          "negatives-to-zero", "early-saturation"}));
}

Explanation cause_named(const Conversion& cell, const std::string& id) {
  for (const Explanation& explanation : explanations_for(cell, {})) {
    if (explanation.id == id) return explanation;
  }
  throw std::invalid_argument("no cause " + id);
}

void expect_sweep_to_count_as_one_by_one(const Sweep& work, const Policy& policy,
                                         const std::vector<Sample>& answers) {
  const Conversion& cell = work.cell;
  const TargetSpec target = tampered([&](const Call& call) {
    Flags all = 0;
    for (std::size_t i = 0; i < call.count; ++i) {
      const std::uint64_t index = load_element(call.input, 4, i) - work.first;
      if (index >= answers.size()) continue;
      store_element(call.output, element_size(cell.to), i, answers[index].got);
      if (call.flags_mode == FlagsMode::per_element) call.flags[i] = *answers[index].flags;
      all |= *answers[index].flags;
    }
    if (call.flags_mode == FlagsMode::accumulated && all != 0) *call.flags = all;
  });
  const Results fast = sweep(*open_target(target), work, policy);
  Tally tally(cell, policy);
  for (const Sample& answer : answers) tally.add(expected_result(policy, cell, answer), answer);
  Results exact;
  tally.finish(exact);
  EXPECT_EQ(fast.cells.at(cell).counts(), exact.cells.at(cell).counts());
  EXPECT_GT(exact.findings.size() + exact.excused.size(), 0U);
  for (const auto& [key, finding] : exact.excused) {
    EXPECT_EQ(fast.excused.at(key).digest, finding.digest);
    EXPECT_EQ(fast.deviations.at(0).matched, exact.deviations.at(0).matched);
  }
}

TEST(Forecasts, ExcuseWhatTheCausePredictsAndNothingElse) {
  using enum Format;
  struct Known {
    Conversion cell;
    const char* cause;
    const char* other_cause;  // that is wrong on these inputs too
    std::uint32_t first;
    Fault fault = Fault::value;
  };
  for (const Known& known : std::vector<Known>{
           {{f32, bf16}, "round:trunc", "all-zero", 0x3F80C000},
           {{f32, i32}, "round:trunc", "round:ceil", 0x49000000},
           {{i32, f32}, "round:floor", "round:odd", 0xC0000000},
           {{f32, e4m3fn}, "through:f16", "round:trunc", 0x3F880000},
           {{f32, e4m3fn, Round::rint, true}, "sat:off", "all-zero", 0x50000000},
           {{f32, f16}, "results-flushed", "round:ceil", 0x36000000},
           {{f32, f16}, "zero-sign-lost", "round:floor", 0xA0000000},
           {{f32, i8, Round::rint, true}, "wraps", "all-zero", 0x48000000},
           {{f32, i8, Round::trunc, true}, "wraps-through:i32", "all-zero", 0xC8000000},
           {{f32, i16, Round::rint, true}, "wraps-through:i32", "wraps", 0x4F000000},
           {{f32, bf16}, "nan-rounded", "all-zero", 0x7F800000},
           {{f32, i32},
            "flag-missing:inexact",
            "flag-spurious:overflow",
            0x49000000,
            Fault::flags}}) {
    const Sweep work{known.cell, known.first, 1 << 10};
    const auto answers_by = [&](const char* id) {
      const Explanation cause = cause_named(known.cell, id);
      std::vector<Sample> answers;
      for (std::uint32_t i = 0; i < work.count; ++i)
        answers.push_back(answer_by(cause, known.cell, work.first + i));
      return answers;
    };
    std::vector<std::vector<Sample>> targets(3, answers_by(known.cause));
    targets[1][619].got ^= 4;
    *targets[2][619].flags ^= kOverflow;
    targets.push_back(answers_by(known.other_cause));
    for (std::size_t i = 0; i < 2 * targets.size(); ++i) {
      SCOPED_TRACE(describe(known.cell) + ' ' + known.cause + ' ' + std::to_string(i));
      const Deviation deviation{.fault = known.fault, .cause = known.cause, .exact = i % 2 == 0};
      expect_sweep_to_count_as_one_by_one(work, {.known = {deviation}}, targets[i / 2]);
    }
  }
}

}  // namespace
}  // namespace castcheck
