// Scripts in PyPTO's spellings, with named results and lists from files; and what is said of them.
#include <gmock/gmock.h>

#include "harness/scripts/script.h"
#include "harness/tests/support.h"

namespace castcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Its last step, in plain words; or the error.
std::string last_step_of(const std::string& script) try {
  return step_text(parse_script(script).lines.back().step);
} catch (const std::invalid_argument& error) {
  return error.what();
}

test::Outcome played(const std::string& script, const std::string& flags = "") {
  const test::Scratch scratch;
  scratch.write("log.txt", script);
  return scratch.sh("castcheck device log.txt " + flags);
}

TEST(ScriptNames, PyptoLinesMeanWhatPlainOnesDo) {
  for (const auto& [script, plain] : std::initializer_list<std::pair<const char*, const char*>>{
           {"pl.set_saturation_flag(enable=False, mode=pl.SaturationFlagMode.CAST)",
            "set_saturation_flag CAST off"},
           {"mode = pl.get_saturation_flag(mode=pl.SaturationFlagMode.INT)\n"
            "pl.set_saturation_flag(mode=FLOAT, enable=mode)",
            "set_saturation_flag FLOAT off"},
           {"saved = pl.get_ctrl_spr(start_bit=59, end_bit=60)\npl.set_ctrl_spr(6, 8, saved)",
            "set_ctrl_spr 6 8 2"},
           {"vf.astype(pl.DT_FP32, [1], dtype=pl.DT_INT16, layout=pl.CastLayout.ONE, mode=None)",
            "astype f32 i16 [1.0] layout=1"},
           {"x = f16 [1 2]\npreg = vf.create_mask(pattern=pl.MaskPattern.VL3, dtype=pl.DT_FP16)\n"
            "  y = vf.astype(x, preg, dtype=pl.DT_INT8, round_mode=pl.VFRoundMode.CAST_FLOOR, "
            "saturate=pl.SaturateMode.ON, mode=pl.MergeMode.ZEROING)",
            "astype f16 i8 [1.0 2.0] round=floor saturate=on mask=0x15"},
           {"m = create_mask Q i64\nastype i64 i32 1 mask=m",
            "astype i64 i32 [1] mask=0x101010101010101"},
           {"x = vcast f32 i16 [1.5 1e6] shape=[2 1]\nvcast x f32",
            "vcast i16 f32 [2 32767] shape=[2 1]"},
           {"x = vcast f32 i16 [1.5 1e6] => [2 7]\nadd x x", "add i16 [2 7] [2 7]"},
           {"x = u8 1\nx = add x x\nx = add u8 x x\nceil_div x 3", "ceil_div u8 4 3"},
           {"core=1 add u8 1 2", "add u8 [1] [2] core=1"},
           {"type=f16 get_float_status [1]", "get_float_status [1.0] type=f16"}})
    EXPECT_EQ(last_step_of(script), plain);
}

TEST(ScriptNames, ErrorsNameTheCause) {
  for (const auto& [script, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"astype(reg, dtype=pl.DT_INT16)", "a name that an earlier line defines"},
           {"x = f32 1\nadd f32 x X", "nor a name"},
           {"x = f32 1\nastype(x, preg, dtype=i16)", "'preg' is no mask"},
           {"x = f32 1\nvcast f16 f32 x", "'x' holds f32, and f16 is needed"},
           {"x = u8 [1 2]\nceil_div x 1", "holds 2 values"},
           {"x = f32 1\nset_ctrl_spr 48 48 x", "not one truth value"},
           {"x = vcast f32 u64 1\nvcast x f32", "line 1 is refused"},
           {"x = vcast f32 i8 1 => refused\nvcast x f16", "line 1 is refused"},
           {"x = vcast f32 i8 1.5\ny = vcast x f16\nvcast y f32 => 2", "line 1, which is open"},
           {"x = vcast i64 f16 2049 round=trunc\nadd x x\npeek_status => 0",
            "line 1, which is open"},
           {"x = f16 [1 2] shape=[2 1]\nvcast f32 f16 [1 2] shape=[1 2] => x", "has shape [2 1]"},
           {"x = set_ctrl_spr 48 48 1", "no result to name"},
           {"half = f32 1", "has a meaning already"},
           {"nan = f32 1", "has a meaning already"},
           {"x = [1 2]", "needs its format"},
           {"astype f32 f16 1 dtype=i16", "dtype is not the target"},
           {"astype f32 f16 1 round=odd round_mode=rint", "twice"},
           {"astype f32 f16 1 layout=pl.MergeMode.ZERO", "unknown layout"},
           {"vcast f32 f16 1 round=7", "write hybrid"},
           {"vcast f32 f16 @x.npy", "cannot take a list from a file"},
           {"x = u8 [0*4000000]\nadd x x", "at most 8,388,608 elements"},
           {"product ascend950 start=boot", "unknown start"}})
    EXPECT_THAT(last_step_of(script), HasSubstr(cause));
}

TEST(ScriptFiles, GiveListsAndObservedResults) {
  const test::Scratch scratch;
  scratch.write("script",
                "x = i16 @\"a #1.bin\"\nvcast x f16 => @both.txt # comment\nvcast i16 f16 "
                "@both.txt => [1 -2]");
  scratch.write("a #1.bin", std::string("\x01\x00\xFE\xFF", 4));
  scratch.write("both.txt", "0001 3C00\nFFFE C000\n");
  const std::string elsewhere = "cd / && castcheck device " + scratch.path("script");
  EXPECT_THAT(scratch.sh(elsewhere).out,
              HasSubstr("PASS  2 operations, 2 with an observed result: 4 values"));
  EXPECT_EQ(scratch.sh("castcheck replay script").status, 0);
  scratch.write("both.txt", "0001 3C00\nFFFE C001\n");
  EXPECT_EQ(scratch.sh(elsewhere).status, 1);
  scratch.write("a #1.bin", "odd");
  EXPECT_THAT(scratch.sh(elsewhere).err, AllOf(HasSubstr("line 1: "), HasSubstr("a #1.bin")));
}

TEST(ScriptTranscript, ShowsCtrlWhenItChangesAndNotesWhatMisleads) {
  const std::string out =
      played(
          "vcast f32 f16 1 round=1\nset_ctrl_spr 60 60 1\nset_ctrl_spr 60 60 0\n"
          "astype f32 e4m3fn 1\nastype f32 e4m3fn 500\nkernel_ceil_align u8 250 16")
          .out;
  EXPECT_THAT(
      out, AllOf(HasSubstr("the IR numbers it, round; in Ascend C, 1 is rint"),
                 HasSubstr("60 60 1\nline 3: set_ctrl_spr 60 60 0\n  CTRL      0x0000000000000008"),
                 HasSubstr("ceil_align gives 255")));
  EXPECT_LT(out.find("line 5"), out.find("PyPTO itself passes on"));
  EXPECT_EQ(out.find("CTRL ", out.find("line 4")), std::string::npos);
}

TEST(ScriptTranscript, SaysWhichStartExplainsALog) {
  const std::string overflow = "x = vcast f32 f16 1e6\nvcast x f32 => inf\n";
  const test::Outcome kernel = played(overflow + "vcast f32 i16 1e6 => 32767");
  EXPECT_EQ(kernel.status, 1);
  EXPECT_THAT(kernel.out, HasSubstr("note: start=kernel would explain every mismatch"));
  EXPECT_THAT(played(overflow).out, HasSubstr("start=kernel or start=compiled"));
  EXPECT_THAT(played(overflow + "vcast f32 i16 65537 => 1").out,
              HasSubstr("note: start=compiled would explain every"));
  EXPECT_THAT(played(overflow + "vcast f32 i16 1 => 2").out, HasSubstr("1 of the 2 lines"));
  EXPECT_THAT(played("vcast f32 f16 1e6 round=trunc => 3").out,
              HasSubstr("only by leaving the result open"));
  EXPECT_THAT(played(overflow + "vcast f32 f16 1e6 => 65504").out, Not(HasSubstr("would explain")));
  EXPECT_EQ(played("product ascend950 start=kernel\n" + overflow, "--engine impl").status, 0);
}

// Each rival answer, as the script's comments give it, must show as a mismatch.
TEST(Unknowns, AreEachSettledByTheScript) {
  const std::string script = test::Scratch().sh("castcheck gen --suite device --unknowns -").out;
  const std::vector<std::pair<const char*, const char*>> answers = {
      {"0", "nan"},      {"nan", "0"},     {"[-25536 25536]", "[32767 -32768]"},
      {"inf", "65504"},  {"65504", "inf"}, {"65504", "inf"},
      {"true", "false"}, {"inf", "65504"}, {"true", "false"}};
  for (const bool rival : {false, true}) {
    std::istringstream lines(script);
    std::string log;
    std::size_t next = 0;
    for (std::string line; std::getline(lines, line); log += line + '\n') {
      if (!line.starts_with("astype") && !line.starts_with("peek")) continue;
      const auto& [assumed, other] = answers.at(next++);
      line += std::string(" => ") + (rival ? other : assumed);
    }
    EXPECT_THAT(played(log).out,
                HasSubstr(rival ? "9 with a mismatch" : "10 values matched, 0 open"));
  }
  const test::Outcome others = test::Scratch().sh(
      "for p in atlas-a2 atlas-200i-500-a2; do for s in kernel compiled; do "
      "castcheck gen --suite device --product $p --start $s --unknowns - | castcheck device - || "
      "exit; done; done");
  EXPECT_EQ(others.status, 0);
  EXPECT_THAT(others.out, Not(HasSubstr("refused")));
}

}  // namespace
}  // namespace castcheck
