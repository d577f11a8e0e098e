#include <gmock/gmock.h>

#include <algorithm>

#include "harness/tests/support.h"
#include "reports/json.h"

namespace castcheck {
namespace {

using test::Scratch;
using testing::HasSubstr;
using namespace std::string_literals;

TEST(Cli, RunWritesAVersionedReport) {
  const Scratch scratch;
  const test::Outcome outcome = scratch.sh("castcheck run --from e5m2,bool --to FP16 --out a/b");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("48 checked (48 exhaustive, 0 sampled)"));
  const std::string json = scratch.read("a/b/report.json");
  EXPECT_THAT(json, HasSubstr(R"("version":1)"));
  EXPECT_EQ(totals(report_from_json(json).results).inputs.passed, 24U * 258);
}

TEST(Cli, BadUsageIsOneLineWithTheCause) {
  const Scratch scratch;
  for (const auto& [flags, cause] : std::vector<std::pair<std::string, std::string>>{
           {"run --from f31", "unknown format 'f31'; choose from f64"},
           {"run --to e4m3", "e4m3fnuz"},
           {"run --round hybrid --to f16", "matches no cell"},
           {"run --level slow", "choose from quick standard"},
           {"run --jobs 0", "--jobs takes a whole number"},
           {"run --out /dev/null/x", "cannot create the folder"},
           {"run --frobnicate", "--frobnicate"},
           {"walk", "choose from run"},
           {"list colours", "choose from formats"},
           {"explain --to f16 1", "--from is required"},
           {"explain --from f32 --to hif8 --round hybrid 1", "ascend profile"},
           {"explain --from i8 --to f16 300", "out of the format's range"}}) {
    const test::Outcome outcome = scratch.sh("castcheck " + flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << flags;
  }
}

TEST(Cli, ConvertGivesTheSameWithEitherEngine) {
  const Scratch scratch;
  scratch.write("in.bin", "\x00\x00\x80\x3F\x00\x80\xE8\x43"s);
  for (const std::string engine : {"impl", "reference"}) {
    EXPECT_EQ(
        scratch.sh("castcheck convert --from f32 --to e4m3fn in.bin out.bin --engine " + engine)
            .status,
        0);
    EXPECT_EQ(scratch.read("out.bin"), "\x38\x7F");
  }
}

TEST(Cli, AFailedConvertLeavesTheOldOutputAndNothingElse) {
  const Scratch scratch;
  scratch.write("in.bin", std::string(1000001, '\0'));
  scratch.write("out.bin", "old");
  const test::Outcome outcome = scratch.sh("castcheck convert --from f32 --to f16 in.bin out.bin");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("not a whole number of 4-byte f32 elements"));
  EXPECT_EQ(scratch.read("out.bin"), "old");
  EXPECT_EQ(scratch.sh("ls -A").out, "in.bin\nout.bin\n");
}

TEST(Cli, ConvertNeverReplacesItsInput) {
  const Scratch scratch;
  scratch.write("in.bin", "abcd");
  const test::Outcome outcome = scratch.sh("castcheck convert --from f32 --to f16 in.bin ./in.bin");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the same file"));
  EXPECT_EQ(scratch.read("in.bin"), "abcd");
}

TEST(Cli, GivenInputsHaveNoLevelOrSeed) {
  EXPECT_THAT(
      Scratch().sh("echo 38 3C00 >v.txt; castcheck verify --from e4m3fn --to f16 v.txt").out,
      testing::ContainsRegex(": given inputs, [0-9.]+ s\n"));
}

TEST(Cli, AScriptThatVerifiesNothingDoesNotPass) {
  const Scratch scratch;
  const auto device = [&](const std::string& line) {
    return scratch.sh("echo '" + line + "' | castcheck device -");
  };
  EXPECT_EQ(device("floor_div i32 -7 2").status, 0);
  EXPECT_EQ(device("floor_div i32 -7 2 => -4").status, 2);
  EXPECT_EQ(device("astype f32 i16 [1 2] => []").status, 1);
  EXPECT_THAT(device("astype f32 i16 [40000] saturate=off").out,
              HasSubstr("saturate is ignored: CTRL[60] is 1"));
}

TEST(Cli, ACopiedProgramSaysThatItLacksItsPythonModule) {
  const test::Outcome outcome =
      Scratch().sh("cp \"$(command -v castcheck)\" copy && ./copy run --exec false");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the castcheck package installed"));
}

TEST(Cli, ExplainShowsNeighboursRuleAndResult) {
  const Scratch scratch;
  const std::string tie = scratch.sh("castcheck explain --from f32 --to e4m3fn 464").out;
  EXPECT_THAT(tie, HasSubstr("7E (448.0) and 480.0 (out of range), on the midpoint 464.0"));
  EXPECT_THAT(tie, HasSubstr("tie to the even rank"));
  EXPECT_THAT(tie, HasSubstr("result    7E   448.0"));
  EXPECT_THAT(scratch.sh("castcheck explain --from f32 --to i8 -inf").out,
              HasSubstr("result    80   -128"));
}

}  // namespace
}  // namespace castcheck
