#include <gmock/gmock.h>

#include "harness/tests/support.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(CtrlOption, DecidesWhatConvertDoes) {
  const test::Scratch scratch;
  scratch.write("in.bin", std::string("\x01\x01\x00\x00", 4));  // 257
  struct Row {
    std::string flags;
    std::string result;
    bool warns;
  };
  for (const Row& row :
       {Row{"--ctrl 0x1000000000000008", "\xFF", false},
        Row{"--ctrl 1800000000000008", "\x01", false},
        Row{"--ctrl 1000000000000008 --sat off", "\xFF", true}, Row{"--ctrl kernel", "\xFF", false},
        Row{"--ctrl kernel,CAST=off", "\x01", false}, Row{"--ctrl compiled", "\x01", false},
        Row{"--ctrl compiled,global", "\xFF", false}, Row{"--ctrl cast=off", "\x01", false},
        Row{"--ctrl 8", "\x01", false}, Row{"--ctrl 8 --sat on", "\xFF", false}}) {
    const auto ran = scratch.sh("castcheck convert --from i32 --to u8 in.bin out.bin " + row.flags);
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_EQ(scratch.read("out.bin"), row.result) << row.flags;
    EXPECT_EQ(ran.err.find("--sat is ignored") != std::string::npos, row.warns) << row.flags;
  }
}

TEST(CtrlOption, IsExplained) {
  const test::Scratch scratch;
  const std::string command = "castcheck explain --from f32 --to f16 ";
  const auto ignored = scratch.sh(command + "--ctrl 0x1001000000000008 --sat on 65520");
  EXPECT_THAT(ignored.out, HasSubstr("global mode; FLOAT off"));
  EXPECT_THAT(ignored.out, HasSubstr("CTRL[48]"));
  EXPECT_THAT(ignored.out, HasSubstr("7C00"));
  EXPECT_THAT(ignored.err, HasSubstr("CTRL[60]"));
  EXPECT_THAT(scratch.sh(command + "65505").out, HasSubstr("fits      no"));
  const std::string plain = scratch.sh(command + "65504").out;
  EXPECT_THAT(plain, HasSubstr("fits      yes"));
  EXPECT_THAT(plain, Not(HasSubstr("CTRL")));
  for (const auto& [flags, cause] :
       {std::pair("--ctrl 8 --profile ascend 1", "--profile cannot go with --ctrl"),
        std::pair("--ctrl 0x10000000000000008 1", "up to 16 hex digits"),
        std::pair("--ctrl CAST=off,kernel 1", "'kernel' is not FLAG=on"),
        std::pair("--ctrl kernel,CAT=off 1", "unknown saturation flag"),
        std::pair("--ctrl 8 --round hybrid 1", "hif8")}) {
    const auto ran = scratch.sh(command + flags);
    EXPECT_EQ(ran.status, 2) << flags;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

TEST(CtrlOption, WarnsOfWhatNoDeviceDoes) {
  const auto said = [](const std::string& flags) {
    const test::Outcome ran = test::Scratch().sh("castcheck explain --ctrl compiled " + flags);
    return ran.err + ran.out;
  };
  EXPECT_THAT(said("--from f64 --to f16 1"), HasSubstr("no instruction converts f64 to f16;"));
  EXPECT_THAT(said("--from f32 --to e5m2 --round odd 1"), HasSubstr("f32 to e5m2 by odd"));
  EXPECT_THAT(said("--from u16 --to f16 1"), Not(HasSubstr("castcheck:")));
  EXPECT_THAT(said("--from f32 --to f16 --round 3 1"), HasSubstr("ceil; in Ascend C, 3 is ceil"));
  EXPECT_THAT(said("--from f32 --to e5m2 1e6"), HasSubstr("PyPTO itself passes on"));
  EXPECT_THAT(said("--from e8m0 --to bf16 0x00"),
              testing::AllOf(HasSubstr("sat=off  ieee"), HasSubstr("it gives 0000 (open)")));
}

TEST(ListPaths, SaysWhereEachComesFrom) {
  const std::string out = test::Scratch().sh("castcheck list paths | tr -s ' '").out;
  for (const char* row :
       {"\nastype f16 hif8 yes round hybrid documents (ascend950)\n",
        "\nvcast i64 i32 disputed rint documents, verifier (hardware)\n",
        "\nvcast f16 f32 disputed round floor trunc verifier only (hardware): disputed\n",
        "\nvcast f32 e5m2 disputed rint verifier only (software; ascend950, atlas-200i-500-a2): "
        "disputed\n"})
    EXPECT_THAT(out, HasSubstr(row));
}

}  // namespace
}  // namespace castcheck
