#include <gmock/gmock.h>

#include "harness/tests/support.h"

#include <algorithm>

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
  for (const Row& row : {Row{"--ctrl 0x1000000000000008", "\xFF", false},
                         Row{"--ctrl 1800000000000008", "\x01", false},
                         Row{"--ctrl 1000000000000008 --sat off", "\xFF", true},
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
        std::pair("--ctrl 8 --round hybrid 1", "hif8")}) {
    const auto ran = scratch.sh(command + flags);
    EXPECT_EQ(ran.status, 2) << flags;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

TEST(ListPaths, PrintsBothTables) {
  const std::string out = test::Scratch().sh("castcheck list paths | tr -s ' '").out;
  EXPECT_EQ(std::count(out.begin(), out.end(), '\n'), 1 + 56 + 27);
  EXPECT_THAT(out, HasSubstr("\nastype f16 hif8 yes round hybrid\n"));
  EXPECT_THAT(out, HasSubstr("\nvcast i64 i32 - rint truncwithoverflow\n"));
}

}  // namespace
}  // namespace castcheck
