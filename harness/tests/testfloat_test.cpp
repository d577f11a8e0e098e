// TestFloat's names and flags on the command line, and the policy `notexact`.
#include <gmock/gmock.h>

#include "harness/checks/sweep/oracle.h"
#include "harness/tests/support.h"
#include "reports/json.h"

namespace castcheck {
namespace {

class TestFloatHabits : public testing::Test {
 protected:
  // Both streams of a command that must end with this status.
  std::string said(int status, const std::string& command) const {
    const test::Outcome outcome = scratch.sh(command);
    EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  std::string converted(const std::string& words, const std::string& input) const {
    return said(0, "echo " + input + " | castcheck convert " + words);
  }

  Report report() const { return report_from_json(scratch.read("r/report.json")); }

  // A `trunc` into i32 that raises `inexact`, a Python expression of x, where it rounds.
  std::string truncating_target(const std::string& inexact) const {
    scratch.write("t.py", R"(
import functools, math, struct, sys
requests, replies = sys.stdin.buffer, sys.stdout.buffer
text = b"mine\nf16,e5m2 i32 trunc off ieee flags\n"
replies.write(b"\x89CASTCHK" + struct.pack("<II", 1, len(text)) + text)
replies.flush()
@functools.cache
def convert(half):
    x, = struct.unpack("<e", struct.pack("<H", half))
    if not math.isfinite(x):
        return struct.pack("<i", -2**31), 0x10
    return struct.pack("<i", int(x)), int(x != int(x) and )" +
                              inexact + R"()
while header := requests.read(16):
    source, to, wants_flags, count = struct.unpack("<xBB3xB5xI", header)
    size = 2 if source == 2 else 1
    codes = memoryview(requests.read(size * count)).cast("BH"[size - 1])
    answers = [convert(code << 16 - 8 * size) for code in codes]
    body = b"".join([bits for bits, _ in answers])
    if wants_flags:
        body += bytes([flags for _, flags in answers])
    replies.write(b"\x89RE" + struct.pack("<BI", to, len(body)) + body)
    replies.flush()
)");
    return " --exec '" CASTCHECK_PYTHON
           " t.py' --jobs 1 --input 1,1.5,-2.5,-3,0.25,-0.75,inf --out r";
  }

  test::Scratch scratch;
};

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(TestFloatHabits, NamesAndFlagsChooseTheCell) {
  struct Line {
    std::string words;
    std::string input;
    std::string answer;
  };
  // 40200000 is 2.5, C0200000 is -2.5, and 387FF800 rounds up to the least normal f16.
  const std::vector<Line> lines = {
      {"f32_to_i32", "40200000", "00000002 00"},
      {"f32_to_i32 -rnear_maxMag", "40200000", "00000003 00"},
      {"-rmin f32_to_i32", "C0200000", "FFFFFFFD 00"},
      {"f32_to_i32 -rmax -exact", "40200000", "00000003 01"},
      {"f32_to_i32 -rmax -rnear_even --exact -notexact", "40200000", "00000002 00"},
      {"f32_to_i64 -rodd", "40200000", "0000000000000003 00"},
      {"f32_to_ui32 -rminMag", "40600000", "00000003 00"},
      {"f32_to_ui32_r_minMag", "40600000", "00000003 00"},
      {"f32_to_ui32_rx_minMag", "40600000", "00000003 01"},
      {"f32_roundToInt -rodd", "40200000", "40400000 00"},
      {"f32_roundToInt_x", "40200000", "40000000 01"},
      {"f64_to_ui32", "BFF0000000000000", "00000000 10"},
      {"f32_to_i32", "4F800000", "7FFFFFFF 10"},
      {"f32_to_i32 --profile x86", "4F800000", "80000000 10"},
      {"f32_to_f16", "4F800000", "7C00 05"},
      {"f32_to_f16", "387FF800", "0400 01"},
      {"f32_to_f16 -tininessbefore", "387FF800", "0400 03"},
      {"f32_to_bf16 -notexact", "3F800001", "3F80 01"},
      {"ui64_to_f32", "FFFFFFFFFFFFFFFF", "5F800000 01"},
      {"--from f32 --to i8 -rminMag --form txt - -", "40600000", "03 01"},
      {"--from f32 --to i8 --notexact --form txt - -", "40600000", "04 00"},
  };
  for (const Line& line : lines)
    EXPECT_EQ(converted(line.words, line.input), line.input + ' ' + line.answer + '\n');
}

TEST_F(TestFloatHabits, GenAndVerifyUseTheStandardStreamsAndTvFiles) {
  said(0, R"(set -e
    castcheck gen f32_to_ui32 -n 200 > piped
    castcheck gen --from f32 --to u32 --sat on --notexact --max 200 v.tv
    cmp piped v.tv
    castcheck verify f32_to_ui32 < piped
    castcheck verify f32_to_ui32 -errors 0 - < piped
    castcheck verify piped f32_to_ui32
    castcheck verify --from f32 --to u32 --notexact v.tv)");
  EXPECT_THAT(scratch.read("v.tv"),
              AllOf(HasSubstr("7F800000 FFFFFFFF 10\n"), Not(HasSubstr(" 01\n"))));
  said(1, "castcheck verify f32_to_ui32 -rmax v.tv");
}

TEST_F(TestFloatHabits, PlatformsMayDifferUntilTheirBitsAreChecked) {
  scratch.write("x86.tv", "3F800000 00000001 00\n7FC00000 80000000 10\n4F800000 80000000 10\n");
  said(0, "castcheck verify f32_to_i32 x86.tv");
  said(0, "castcheck verify f32_to_i32 x86.tv -checkInvInts --profile x86");
  said(1, "castcheck verify f32_to_i32 x86.tv -checkInvInts --profile ieee");
  said(1, "echo 7FC00000 80000000 00 | castcheck verify f32_to_i32");
  said(0, "echo FFC02000 FE01 00 | castcheck verify f32_to_f16");
  said(1, "echo FFC02000 FE01 00 | castcheck verify f32_to_f16 -checkNaNs --profile riscv");
}

TEST_F(TestFloatHabits, WhatHasNoEquivalentIsRefused) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"gen f32_add", "not one of TestFloat's conversions"},
      {"gen f32_to_f32", "not one of TestFloat's conversions"},
      {"gen i32_to_i64", "not one of TestFloat's conversions"},
      {"gen f32_to_f16_r_minMag", "not one of TestFloat's conversions"},
      {"verify extF80_to_f64", "no format of over 64 bits"},
      {"run f64_to_f128", "no format of over 64 bits"},
      {"gen f32_to_f16 --from f32 --to bf16", "means --to f16, so it cannot go with --to bf16"},
      {"run f32_to_i32_r_minMag -rmax", "means --round trunc, so it cannot go with --round ceil"},
      {"gen f32_to_f16 -rmin --round ceil", "-rmin means --round floor"},
      {"gen f32_to_i32_rx_min -notexact", "cannot be notexact"},
      {"gen f32_to_f16 -rnearest", "the modes are -rnear_even"},
      {"gen f32_to_f16 -level 3", "takes 1 or 2"},
      {"gen f32_to_f16 -seed", "needs a whole number"},
      {"gen f32_to_f16 -forever", "castcheck fuzz"},
      {"verify f32_to_f16 -level 2", "which `castcheck verify` does not take"},
      {"verify f32_to_f16 -checkNaNs", "add --profile"},
  };
  for (const auto& [words, message] : refusals)
    EXPECT_THAT(said(2, "castcheck " + words + " < /dev/null"), HasSubstr(message));
  EXPECT_FALSE(scratch.has("-rnearest"));
}

TEST_F(TestFloatHabits, AFileMayStillHaveAFunctionsName) {
  said(0, R"(set -e
    castcheck gen --from f32 --to i32 --max 20 f32_to_i32 f32_add
    castcheck verify --from f32 --to i32 f32_to_i32 f32_add
    castcheck convert --from f32 --to f16 f32_to_i32 f64_to_f16
    castcheck gen f16_to_f32 -n 20 --out f16_to_f32
    cp f16_to_f32/expected/* f16_to_f32/results
    castcheck verify f16_to_f32 < /dev/null)");
  EXPECT_EQ(scratch.read("f32_to_i32").size(), 2 * scratch.read("f64_to_f16").size());
}

TEST_F(TestFloatHabits, AFindingNamesThePolicyOnlyIfThatExplainsIt) {
  said(0,
       "castcheck gen f16_roundToInt -n 300 without.tv && "
       "castcheck gen f16_roundToInt -n 300 -exact with.tv");
  EXPECT_THAT(said(1, "castcheck verify --from f16 --to f16 without.tv"),
              AllOf(HasSubstr("is the policy --notexact"), HasSubstr("--notexact would explain")));
  EXPECT_THAT(said(1, "castcheck verify f16_roundToInt with.tv --write-known k.toml --out r"),
              AllOf(HasSubstr("the policy --notexact forbids"), HasSubstr("--exact would explain"),
                    HasSubstr("castcheck explain --notexact")));
  EXPECT_TRUE(report().policy.notexact);
  said(0, "castcheck verify f16_roundToInt with.tv --known k.toml");
  said(0, "castcheck verify f16_roundToInt with.tv --exact --out r");
  EXPECT_THAT(scratch.read("r/report.json"), Not(HasSubstr("\"notexact\"")));

  const std::string half_of_each = "(grep '^[0-7]' with.tv; grep '^[89A-F]' without.tv) | ";
  for (const std::string flag : {"-exact", "-notexact"}) {
    EXPECT_THAT(said(1, half_of_each + "castcheck verify f16_roundToInt " + flag),
                AllOf(Not(HasSubstr("exact would")), Not(HasSubstr("the policy"))));
  }
  EXPECT_THAT(said(1, "echo 3F800001 3C00 00 | castcheck verify f32_to_f16 -notexact"),
              Not(HasSubstr("the policy")));
}

TEST_F(TestFloatHabits, AManifestKeepsThePolicy) {
  said(0, "castcheck gen f32_to_i32 -n 50 --out v && cp v/expected/* v/results");
  said(0, "castcheck verify v");
  EXPECT_THAT(said(1, "castcheck verify v --exact"), HasSubstr("--notexact would"));
}

TEST_F(TestFloatHabits, RunAndItsReplayCommandJudgeByThePolicy) {
  said(0, "castcheck run f16_to_i32_r_minMag" + truncating_target("False"));
  // A failing cell is examined on all of its inputs, and this source has few.
  said(1, "castcheck run --from e5m2 --notexact" + truncating_target("x == -2.5"));
  const std::string replay = report().results.findings.begin()->second.replay;
  EXPECT_THAT(replay, HasSubstr(" --notexact"));
  said(1, replay);
}

TEST_F(TestFloatHabits, TheBuiltInIsExactUnlessToldOtherwise) {
  said(0, "castcheck run f32_to_i32 --input 1.5 --jobs 1 --out r");
  EXPECT_EQ(report().results.cells.size(), 1U);
  said(1, "castcheck run f32_to_i32 -notexact --input 1.5 --jobs 1");
}

TEST_F(TestFloatHabits, ExplainAndIdentifyKnowThePolicy) {
  EXPECT_THAT(said(0, "castcheck explain f32_to_i32 -rmin -2.5"),
              AllOf(HasSubstr("FFFFFFFD"), HasSubstr("notexact"), HasSubstr("00   none")));
  EXPECT_THAT(said(0, "castcheck explain f32_to_f16 -inf"), HasSubstr("FC00"));
  EXPECT_THAT(said(0,
                   "castcheck gen f16_to_i32 -n 200 -rmax --profile riscv | "
                   "castcheck identify f16_to_i32"),
              AllOf(HasSubstr("--round ceil"), HasSubstr("riscv"), HasSubstr(" --notexact\n")));
}

TEST(NotexactPolicy, TheFastOracleWithholdsInexactFromIntegersAlone) {
  const auto raised = [](Format to) {
    const Conversion cell{Format::f32, to};
    Flags all = 0;
    // The binades of 2 and of 2^30.
    for (const std::uint32_t first : {0x40000000U, 0x4E800000U}) {
      for (const Piece& piece :
           find_pieces(cell, expectation_under({.notexact = true}, cell), first, 1 << 23)) {
        for (const Flags flags : piece.flags) all |= flags;
      }
    }
    return all;
  };
  EXPECT_EQ(raised(Format::i16), kInvalid);
  EXPECT_EQ(raised(Format::f32), 0);
  EXPECT_EQ(raised(Format::bf16), kInexact);
}

}  // namespace
}  // namespace castcheck
