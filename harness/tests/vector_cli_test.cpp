#include <gmock/gmock.h>

#include "harness/tests/support.h"
#include "reports/json.h"

namespace castcheck {
namespace {

using test::Scratch;
using testing::HasSubstr;

// Both streams of a command that must end with this status.
std::string output_with_status(const Scratch& scratch, int status, const std::string& command) {
  const test::Outcome outcome = scratch.sh(command);
  EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.out << outcome.err;
  return outcome.out + outcome.err;
}

Report saved_report(const Scratch& scratch) {
  return report_from_json(scratch.read("r/report.json"));
}

TEST(VectorCli, EveryFormGoesFromGenThroughConvertToVerify) {
  output_with_status(Scratch(), 0, R"(set -e
    for cell in '--from f32 --to e4m3fn' '--from e2m1 --to bool' '--from i64 --to i4 --packed'; do
      for form in bin npy txt csv mem; do
        castcheck gen $cell --max 101 in.$form expected.$form
        castcheck convert $cell in.$form out.$form
        cmp out.$form expected.$form
        castcheck verify $cell in.bin out.$form
      done
    done)");
}

TEST(VectorCli, ADashIsAStandardStreamInEveryForm) {
  output_with_status(Scratch(), 0, R"(set -e
    cell='--from f32 --to f16'
    for form in bin npy txt csv; do
      castcheck gen $cell --max 101 in.$form expected.$form
      castcheck gen $cell --max 101 --form $form - again.$form | cmp - in.$form
      cat in.$form | castcheck convert $cell --form $form - - | cmp - expected.$form
      castcheck convert $cell --form $form in.bin - | castcheck verify $cell --form $form in.bin -
      castcheck identify $cell --form $form - expected.bin <in.$form | grep FITS
    done
    echo first >log
    castcheck gen $cell --max 3 --form txt - >>log
    test $(wc -l <log) = 4 -a ! -e ./-)");
}

TEST(VectorCli, AnUnknownDigitIsAFinding) {
  const Scratch scratch;
  const std::string cell = " --from f32 --to f16 v.txt";
  scratch.write("v.txt", "3F800000 3C00 00\n00000000 0X00 00\n");
  output_with_status(scratch, 1, "castcheck verify --out r" + cell);
  const Report report = saved_report(scratch);
  ASSERT_EQ(report.results.findings.size(), 1U);
  EXPECT_EQ(report.results.findings.begin()->first.fault, Fault::bad_reply);
  EXPECT_THAT(report.results.findings.begin()->second.witness.detail,
              HasSubstr("'0X00', line 2 of v.txt"));
  EXPECT_THAT(output_with_status(scratch, 1, "castcheck identify" + cell),
              HasSubstr("such as 0X00"));

  scratch.write("v.txt", "3F800000 3C00 xx\n");
  EXPECT_THAT(output_with_status(scratch, 1, "castcheck verify" + cell), HasSubstr("flags 'xx'"));
  output_with_status(scratch, 0, "castcheck verify --ignore-flags" + cell);

  scratch.write("v.txt", "3F800000 01\n7FC00000 00\n");
  EXPECT_THAT(output_with_status(scratch, 0, "castcheck verify --from f32 --to i8 v.txt"),
              HasSubstr("1 open"));
  scratch.write("v.txt", "3F800000 01\n7FC00000 xx\n");
  output_with_status(scratch, 1, "castcheck verify --from f32 --to i8 v.txt");
}

TEST(VectorCli, AFolderIsRefusedOnceItsInputsChange) {
  const Scratch scratch;
  output_with_status(scratch, 0, R"(set -e
    castcheck gen --from f32 --to f16 --round rint --sat off --profile ieee --max 9 --form txt --out d
    castcheck gen --suite scalar --max 2 --out s
    for folder in d s; do
      cp $folder/expected/* $folder/results
      sed -i 's/$/ # saved again\r/' $folder/inputs/*
      castcheck verify $folder
    done)");
  EXPECT_THAT(output_with_status(scratch, 2,
                                 "sed -i '1s/.*/3F800000/' d/inputs/* && castcheck convert --from "
                                 "f32 --to f16 d/inputs/* d/results/* && castcheck verify d"),
              HasSubstr("'d/inputs/f32-f16.txt': these inputs have changed since gen"));
  EXPECT_THAT(
      output_with_status(scratch, 2, "sed -i '$d' s/inputs/* s/results/* && castcheck verify s"),
      HasSubstr("these inputs have changed since gen"));
  EXPECT_THAT(
      output_with_status(scratch, 2, "sed -i /digest/d d/manifest.json && castcheck verify d"),
      HasSubstr("digest"));
}

TEST(VectorCli, AnOversizedManifestIsNotParsed) {
  const Scratch scratch;
  EXPECT_THAT(output_with_status(scratch, 2, "truncate -s 1G manifest.json && castcheck verify ."),
              HasSubstr("over the limit of"));
  scratch.write("manifest.json", std::string(1 << 21, '['));
  EXPECT_THAT(output_with_status(scratch, 2, "castcheck verify ."), HasSubstr("values, the limit"));
}

TEST(VectorCli, TextIsTestFloatsLinesAndCsvStaysText) {
  const Scratch scratch;
  scratch.write("in.txt", "C07F3FFF\n3BC20000\n");
  output_with_status(scratch, 0,
                     "castcheck convert --from f32 --to f16 in.txt out.txt && "
                     "castcheck convert --from f32 --to f16 --engine reference in.txt out.csv");
  EXPECT_EQ(scratch.read("out.txt"), "C07F3FFF C3FA 01\n3BC20000 1E10 00\n");
  EXPECT_EQ(scratch.read("out.csv"),
            "input,result,flags\n0xC07F3FFF,0xC3FA,0x01\n0x3BC20000,0x1E10,0x00\n");
}

TEST(VectorCli, AFindingNamesItsLineAndFlagsFollowThePolicy) {
  const Scratch scratch;
  const std::string verify = "castcheck verify --from f32 --to f16 v.txt --out r";
  scratch.write("v.txt", "3F800000 3C00 00\n# note\nC07F3FFF C3F9 01\n");
  output_with_status(scratch, 1, verify);
  const Witness witness = saved_report(scratch).results.findings.begin()->second.witness;
  EXPECT_EQ(witness.detail, "line 3 of v.txt");
  EXPECT_EQ(witness.expected, 0xC3FAU);

  scratch.write("v.txt", "387FF800 0400 03\n");
  output_with_status(scratch, 1, verify);
  output_with_status(scratch, 0, verify + " --tininess before");
  EXPECT_EQ(totals(saved_report(scratch).results).cells_without_flags, 0U);
  output_with_status(scratch, 0, verify + " --ignore-flags");
  EXPECT_EQ(totals(saved_report(scratch).results).cells_without_flags, 1U);

  output_with_status(scratch, 0,
                     "castcheck gen --from f32 --to f16 --level quick --tininess before v.txt");
  output_with_status(scratch, 1, verify);
  output_with_status(scratch, 0, verify + " --tininess before");
}

TEST(VectorCli, CtrlDecidesTheCell) {
  const Scratch scratch;
  output_with_status(scratch, 0, "castcheck gen --from f16 --to i8 --ctrl 1000000000000008 v.txt");
  EXPECT_THAT(scratch.read("v.txt"), HasSubstr("5C00 7F 10\n"));
  output_with_status(scratch, 0,
                     "castcheck verify --from f16 --to i8 --ctrl 1000000000000008 v.txt");
  output_with_status(scratch, 1,
                     "castcheck verify --from f16 --to i8 --ctrl 1800000000000008 v.txt");
}

TEST(VectorCli, RepeatedInputsAreNoSweep) {
  const Scratch scratch;
  const std::string verify = "castcheck verify --from bool --to u8 v.txt";
  scratch.write("v.txt", "0 00\n1 01\n");
  EXPECT_THAT(output_with_status(scratch, 0, verify), HasSubstr("1 exhaustive"));
  scratch.write("v.txt", "1 01\n1 01\n");
  EXPECT_THAT(output_with_status(scratch, 0, verify), HasSubstr("0 exhaustive"));
}

TEST(VectorCli, BadUsageWritesNothing) {
  const Scratch scratch;
  scratch.write("empty.bin", "");
  for (const auto& [words, cause] : std::vector<std::pair<std::string, std::string>>{
           {"convert empty.bin out.bin", "the file is empty"},
           {"convert empty.bin out.xlsx", "follows its extension"},
           {"gen --packed in.bin", "four-bit"},
           {"gen in.bin ./in.bin", "the same file"},
           {"gen in.bin nowhere/out.bin", "cannot write"},
           {"gen --out d in.bin", "cannot go with --out"},
           {"gen --out d --suite device", "only to --suite conversion"},
           {"gen", "give a file"},
           {"gen -", "give --form"},
           {"gen --out -", "takes a folder"},
           {"gen --form csv in.bin", "the extension of 'in.bin' does"},
           {"gen --form bin - -", "the same file"},
           {"convert --form bin - empty.bin <empty.bin", "the same file"},
           {"verify --form txt - -", "only one of"},
           {"verify empty.bin", "give INPUTS and RESULTS"},
           {"verify .", "cannot go with a folder"}}) {
    EXPECT_THAT(output_with_status(scratch, 2, "castcheck " + words + " --from f32 --to f16"),
                HasSubstr(cause));
  }
  EXPECT_EQ(scratch.sh("ls -A").out, "empty.bin\n");
}

TEST(VectorCli, AFolderPassesOnlyWhenEveryCellIsAnswered) {
  const Scratch scratch;
  const std::string gen =
      "castcheck gen --from f32 --to f16,i8 --round rint --sat on --profile ieee --max 50 --out d";
  const std::string verify = "castcheck verify d --out r";
  const std::string f16 = "d/results/f32-f16-rint-on-ieee.bin";
  const auto answer = [&](const std::string& to, const std::string& mode) {
    return "castcheck convert --from f32 --sat on --to " + to + " --round " + mode +
           " d/inputs/f32-" + to + ".bin d/results/f32-" + to + "-rint-on-ieee.bin && ";
  };
  EXPECT_THAT(output_with_status(scratch, 2, gen + " && " + verify), HasSubstr("2 not run"));
  EXPECT_THAT(output_with_status(scratch, 2, answer("i8", "rint") + verify),
              HasSubstr("f32-f16-rint-on-ieee.bin is missing"));
  EXPECT_FALSE(saved_report(scratch).complete);
  EXPECT_THAT(output_with_status(scratch, 2, "ln d/expected/f32-f16-* d/results/ && " + verify),
              HasSubstr("gen's own expected file"));
  output_with_status(scratch, 1, answer("f16", "floor") + verify);
  output_with_status(scratch, 0, answer("f16", "rint") + verify);
  EXPECT_EQ(totals(saved_report(scratch).results).inputs.answered(), 100U);

  output_with_status(scratch, 2, "printf padding. >>" + f16 + " && " + verify);
  output_with_status(scratch, 0, verify + " --offset 0");
  EXPECT_THAT(output_with_status(scratch, 2, gen), HasSubstr("answers to earlier inputs"));
  EXPECT_THAT(
      output_with_status(scratch, 2,
                         R"(sed -i 's/"version": 2/"version": 4/' d/manifest.json && )" + verify),
      HasSubstr("manifest version 4"));
}

TEST(VectorCli, AnsweredScriptsAreJudged) {
  const Scratch scratch;
  const std::string verify = " && castcheck verify d";
  const std::string script = " d/results/vcast-f32-i16-rint-1.txt";
  const std::string restore = "cp d/expected/vcast-f32-i16-rint-1.txt d/results && ";
  output_with_status(scratch, 0, "castcheck gen --suite device,scalar --max 1 --out d");
  output_with_status(scratch, 1, "grep -r peek_status d");
  output_with_status(scratch, 2, "cp d/inputs/* d/results" + verify);
  output_with_status(scratch, 0, "cp d/expected/* d/results" + verify);
  EXPECT_THAT(output_with_status(scratch, 1, "sed -i '/^get_ctrl/s/=>.*/=> 0/'" + script + verify),
              HasSubstr("line 9 of d/results/vcast-f32-i16-rint-1.txt"));
  EXPECT_THAT(
      output_with_status(scratch, 2, restore + "sed -i '/^vcast/s/=>.*/=> ok/'" + script + verify),
      HasSubstr("lacks a whole result"));
  EXPECT_THAT(output_with_status(scratch, 2, restore + "sed -i '/^vcast/d'" + script + verify),
              HasSubstr("line 8: the operation is not the one asked"));
}

TEST(VectorCli, NumPyReadsOurFilesAndWeReadItsOwn) {
  const Scratch scratch;
  scratch.write("check.py", R"(
import subprocess
import numpy as np

def convert(array, source, target, version=None):
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    subprocess.run(["castcheck", "convert", "--from", source, "--to", target, "in.npy", "out.npy"], check=True)
    return np.load("out.npy")

cube = np.arange(24, dtype=np.float32).reshape(2, 3, 1, 4) / np.float32(7)
for version in [(1, 0), (2, 0), (3, 0)]:
    for array in [cube, cube.astype(">f4"), np.asfortranarray(cube), cube.T.astype(">f4"), cube[0, 1, 0, 1, ...]]:
        got = convert(array, "f32", "f16", version)
        assert got.dtype == np.float16 and np.array_equal(got, array.astype(np.float16))
for saved in ["V2", "u2", "i2"]:
    assert convert(np.array([0x3FC0], "u2").view(saved), "bf16", "f32").tolist() == [1.5]
# Larger than the slab in which Fortran order is undone, with rows shorter and longer than that.
for shape in [(1499, 1501), (2, 2100001)]:
    large = np.asfortranarray(np.arange(shape[0] * shape[1], dtype=np.int64).reshape(shape))
    assert np.array_equal(convert(large, "i64", "i32"), large)
subprocess.run("castcheck gen --from bool --to i8 a.npy b.npy".split(), check=True)
assert np.load("a.npy").tolist() == [False, True] and np.load("b.npy").dtype == np.int8
)");
  output_with_status(scratch, 0, "'" CASTCHECK_PYTHON "' check.py");
}

TEST(VectorCli, TheVerilogExamplePassesUntilAFaultIsPlanted) {
  const Scratch scratch;
  const std::string check = "\"$SOURCE\"/examples/verilog/check.sh";
  EXPECT_THAT(output_with_status(scratch, 0, check), HasSubstr("16,000 passed"));
  EXPECT_THAT(output_with_status(scratch, 1, check + " -DTIES_AWAY"), HasSubstr("`tie`"));
}

}  // namespace
}  // namespace castcheck
