#include <gmock/gmock.h>

#include <set>

#include "castcheck/reference.h"
#include "harness/campaign/campaign.h"
#include "harness/cases/platform_cells.h"
#include "harness/fuzzing/mutate.h"
#include "harness/fuzzing/parsers.h"
#include "harness/tests/support.h"
#include "harness/tests/tampered.h"

namespace castcheck {
namespace {

TEST(Fuzzing, AnyBytesAreACallInAnOfferedCell) {
  Random random{1};
  const std::vector<Conversion> offered = {kToHalf, {Format::e2m1, Format::u8}};
  const FuzzedCells standard(standard_cells());
  for (std::size_t size = 0; size < 200; ++size) {
    Bytes bytes(size);
    for (std::uint8_t& byte : bytes) byte = random.next();
    EXPECT_THAT(offered, testing::Contains(decode_call(bytes, FuzzedCells(offered)).cell));
    const FuzzedCall call = decode_call(bytes, standard);
    EXPECT_EQ(case_of(decode_call(encode_call(call), standard)).inputs, case_of(call).inputs);
    EXPECT_EQ(decode_call(encode_call(call), standard).cell, call.cell);
  }
}

TEST(Fuzzing, ACallInAnyPlatformCellKeepsItsMeaningAsBytes) {
  const FuzzedCells cells(builtin_cells());
  Random random{3};
  for (const Conversion& cell : platform_cells()) {
    FuzzedCall call = decode_call({}, FuzzedCells({cell}));
    for (int i = 0; i < 3; ++i) mutate_call(call, std::array{cell}, random);
    const FuzzedCall again = decode_call(encode_call(call), cells);
    ASSERT_EQ(describe(again.cell), describe(cell));
    EXPECT_EQ(again.elements, call.elements);
    EXPECT_EQ(again.randoms, call.randoms);
    EXPECT_EQ(call.randoms.empty(), !takes_random_bits(cell.round));
  }
}

TEST(Fuzzing, TheMutatorAloneReachesEveryCaseClass) {
  for (const char* const to : {"f32", "e4m3fn", "hif8", "e8m0", "tf32", "dlfloat16",
                               "ue4m2:nan=ieee:bias=-2:low=normal", "e5m0:nan=ones:pad=2"}) {
    const std::vector<Conversion> only = {{Format::f64, parse_format(to)}};
    FuzzedCall call = decode_call({}, FuzzedCells(only));
    Random random{2};
    std::set<CaseClass> reached;
    for (int i = 0; i < 500; ++i) {
      mutate_call(call, only, random);
      for (const std::uint64_t input : call.elements)
        reached.insert(reference::convert(only[0], input).case_class);
    }
    EXPECT_EQ(reached.size(), kCaseClassCount) << to;
  }
}

TEST(Fuzzing, AFailingCaseShrinksToASimpleInput) {
  const TargetSpec truncating = tampered([](const Call& call) {
    BuiltinTarget().convert(
        {{call.cell.from, call.cell.to, Round::trunc}, 0, call.input, call.output, call.count});
  });
  Plan plan = plan_of_cases({ConversionCase{kToHalf, {0, 0xBF9D7ABC, 0x3F800000}, 9}}, {});
  plan.shrink = true;
  const Report report = run_campaign(plan, truncating, {});
  ASSERT_EQ(report.results.findings.size(), 1U);
  const Finding& finding = report.results.findings.begin()->second;
  EXPECT_EQ(finding.witness.answer.input, 0x3F801004U);
  EXPECT_EQ(finding.cause.id, "round:trunc");
}

TEST(Fuzzing, TheCommittedCorpusReplaysInThisBuildAndIsSmall) {
  const test::Scratch scratch;
  for (const std::string suite : {"conversion", "device", "scalar", "block", "parser"}) {
    const test::Outcome outcome =
        scratch.sh("castcheck replay --fuzzer " + suite + " $SOURCE/corpus/seeds/" + suite + "s");
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
  const test::Outcome regressions = scratch.sh("castcheck replay $SOURCE/corpus/regressions");
  EXPECT_EQ(regressions.status, 0) << regressions.out << regressions.err;
  EXPECT_LT(std::stoi(scratch.sh("find $SOURCE/corpus -type f -exec cat {} + | wc -c").out),
            1000000);
}

// A replay takes a refusal as a pass, so it would not see a seed that has rotted.
TEST(Fuzzing, EveryParserSeedIsAccepted) {
  for (const std::string& file : case_files(CASTCHECK_SOURCE_DIR "/corpus/seeds/parsers", true)) {
    const std::string text = read_file(file, 1 << 20);
    EXPECT_TRUE(parse_fuzz_bytes(Bytes(text.begin(), text.end()))) << file;
  }
}

TEST(Fuzzing, MissingFuzzersAreSaidPlainly) {
  const test::Outcome outcome =
      test::Scratch().sh("CASTCHECK_FUZZERS=. castcheck fuzz --corpus here");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::HasSubstr("built without its fuzzers"));
}

}  // namespace
}  // namespace castcheck
