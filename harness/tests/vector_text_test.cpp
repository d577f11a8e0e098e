// Text that could be misread: unknown digits, comment marks, quotes and memory dumps.
#include <gmock/gmock.h>

#include "harness/tests/vector_support.h"

namespace castcheck {
namespace {

using test::complaint;
using test::MemoryFile;
using test::samples_in;
using testing::ElementsAre;
using testing::HasSubstr;

using TextsAndCauses = std::vector<std::pair<std::string, std::string>>;

const MemoryFile kTwoInputs{"in.txt", "3F800000\n40000000\n"};
const MemoryFile kFourInputs{"in.txt", "01\n02\n03\n04\n"};

TEST(UnknownDigits, AreNeverAValue) {
  for (const char* file : {"r.txt", "r.csv", "r.mem"}) {
    for (const std::string word : {"0X00", "0x00", "xxxx", "3CzZ", "0xxx", "3?00"}) {
      for (const std::string& text : {word + "\n4000\n", "3C00\n" + word + "\n"}) {
        EXPECT_EQ(complaint(Format::f32, Format::f16, {kTwoInputs, {file, text}}),
                  "unknown: " + word);
      }
      EXPECT_EQ(complaint(Format::f32, Format::f16, {{file, "00000000 " + word + " 00\n"}}),
                "unknown: " + word);
    }
    EXPECT_EQ(complaint(Format::f32, Format::f16, {{file, "0x00000000 0x00x0\n"}}),
              "unknown: 0x00x0");
    EXPECT_EQ(complaint(Format::f32, Format::f16, {{file, "00000000 0000 0X\n"}}), "unknown: 0X");
    EXPECT_EQ(complaint(Format::f32, Format::e5m2, {{file, "00000000 0x\n"}}), "unknown: 0x");
    EXPECT_EQ(
        complaint(Format::f32, Format::f16, {kTwoInputs, {file, "3F800000 0X00\n40000000 4000\n"}}),
        "unknown: 0X00");
    EXPECT_THAT(complaint(Format::f32, Format::f16, {{file, "0X000000 0000 00\n"}}),
                HasSubstr("line 1: the input '0X000000' has an unknown digit"));
  }
}

TEST(UnknownDigits, AreToldFromAPrefixByTheColumn) {
  for (const char* file : {"r.txt", "r.mem"}) {
    for (const char* text : {"0x3c\n0x4000\n", "0X3C\n0X4000\n"}) {
      EXPECT_THAT(samples_in(Format::f32, Format::f16, {kTwoInputs, {file, text}}),
                  ElementsAre(Sample{0x3F800000, 0x3C}, Sample{0x40000000, 0x4000}));
    }
    EXPECT_THAT(samples_in(Format::f32, Format::f16, {{file, "0x36700000 0x3c\n"}}),
                ElementsAre(Sample{0x36700000, 0x3C}));
  }
  for (const char* text : {"0x3c\n0x3d\n", "0x3C00\n0X00\n"}) {
    EXPECT_THAT(complaint(Format::f32, Format::f16, {kTwoInputs, {"r.txt", text}}),
                HasSubstr("may be a short code after 0x, or Verilog's"));
  }
}

TEST(Table, MarksAndQuotesHideNoRow) {
  for (const char* text : {
           "id,input,result\n#1,3F800000,3C00\n# a comment, truly\n#2,40000000,4000\n",
           "#,input,result\n#1,3F800000,3C00\n#2,40000000,4000\n",
           "input,note,result\n3F800000,see #5,3C00 # why\n40000000,http://x,4000\n",
           "input,result\n3F800000,3C00\n#40400000,4200\n# was: 1,4200\n40000000,4000\n",
           "# result input\n3C00 3F800000\n4000 40000000\n",
           "# run 3\n# result,input\n3C00,3F800000\n4000,40000000\n# footer\n",
           "# input expected got\n3F800000,0000,3C00\n40000000,0000,4000\n",
           "// time input result\n10 3F800000 3C00\n20 40000000 4000\n",
           "# results\n# input and result\n3F800000 3C00\n40000000 4000\n",
           "# input, rounded value\n3F800000 3C00\n40000000 4000\n",
           "input,result,note\n3F800000,3C00,\"a\r\n0x1,0x1,\"\"b\"\"\n\n#\"\n40000000,4000,\n",
           "note,input,result\n\"a\nb\",3F800000,3C00\n\"# c\",40000000,4000\n",
           "\"Input\n(hex)\",result\n3F800000,3C00\n40000000,4000\n",
           "input,note,result\n3F800000,5\" disk,3C00\n40000000,a \"b,4000\n",
       }) {
    EXPECT_THAT(samples_in(Format::f32, Format::f16, {{"v.csv", text}}),
                ElementsAre(Sample{0x3F800000, 0x3C00}, Sample{0x40000000, 0x4000}))
        << text;
  }
  EXPECT_THAT(samples_in(Format::f16, Format::bf16, {{"v.txt", "# result input\n3F80 3C00\n"}}),
              ElementsAre(Sample{0x3C00, 0x3F80}));
  EXPECT_THAT(
      samples_in(Format::f32, Format::e5m2, {{"v.txt", "# input flags result\n3F800000 00 3C\n"}}),
      ElementsAre(Sample{0x3F800000, 0x3C, 0}));
}

TEST(Table, WhatHasTwoReadingsIsRefused) {
  for (const auto& [text, cause] : TextsAndCauses{
           {"id,input,result\n# 1,3F800000,3C00\n", "line 2: this may be a comment or a row"},
           {"id,input,result\n#1,3F80000G,3C00\n", "line 2: the input '3F80000G'"},
           {"input,result\n#1,3C00\n", "line 2: '#1,3C00' starts with # where a code belongs"},
           {"3F800000,3C00\n########,3C00\n", "line 2: '########,3C00' starts with #"},
           {"3F800000 3C00\n#WERT! 3C00\n", "line 2: the input '#WERT!'"},
           {"# input expected rtl\n3F800000 3C00 0000\n", "rename 'rtl'"},
           {"3F800000 3C00\n# result input\n3C00 3F800000\n", "line 2: this header has other"},
           {"input\tgot\texpected\n3F800000\t\t3C00\n", "line 2: 2 fields, but the header has 3"},
           {"input got expected\n3F800000      3C00\n", "line 2: 2 fields, but the header has 3"},
           {"input,result,note\n3F800000,3C00,\"a\n40000000,4000,\n", "line 2: a quote is never"},
           {"input,result,note\n3F800000,3C00,\"a\n40000000,4000,\"b\n", "open until line 3"},
           {"input,result,note\n3F800000,3C00,\"a\nb\"\n4000000G,4000,\n", "line 4: the input"},
           {"@0\n3F800000 3C00\n", "line 1: only a file named .mem or .hex has addresses"}}) {
    EXPECT_THAT(complaint(Format::f32, Format::f16, {{"v.csv", text}}), HasSubstr(cause)) << text;
  }
  EXPECT_THAT(
      complaint(Format::f32, Format::f16, {{"in.txt", "3F800000 40000000\n"}, {"r.txt", "3C00\n"}}),
      HasSubstr("'40000000' is as wide as an input"));
  EXPECT_THAT(
      complaint(Format::f32, Format::f16, {kTwoInputs, {"r.txt", "got expected\n    3C00\n"}}),
      HasSubstr("line 2: 1 field, but the header has 2"));
}

TEST(MemoryDump, IsReadAsReadmemhDoes) {
  for (const char* text : {
           "0001 0002\n0003 0004\n",
           "0001 0002 0003\n0004",
           "// 0x00000000\n@0 00_01 /* 0009\n0009 */ 0002/**/0003 // /*\n@0_3\f0004\n",
           "@2\n0003 0004\n@0\n0001 0002\n",
           "0001 @3 0004 @1 0002 0003\n",
           "1\n2 03 4\n",
       }) {
    for (const char* file : {"d.mem", "d.HEX"}) {
      EXPECT_THAT(samples_in(Format::u8, Format::u16, {kFourInputs, {file, text}}),
                  ElementsAre(Sample{1, 1}, Sample{2, 2}, Sample{3, 3}, Sample{4, 4}))
          << text;
      EXPECT_THAT(samples_in(Format::u16, Format::u8, {{file, text}, kFourInputs}),
                  ElementsAre(Sample{1, 1}, Sample{2, 2}, Sample{3, 3}, Sample{4, 4}))
          << text;
    }
  }
  EXPECT_THAT(samples_in(Format::u8, Format::u16, {kFourInputs, {"d.mem", "@10 0005 0006 xxxx\n"}},
                         {.offset = 16, .count = 2}),
              ElementsAre(Sample{1, 5}, Sample{2, 6}));
}

TEST(MemoryDump, EachFaultNamesItsLine) {
  for (const auto& [text, cause] : TextsAndCauses{
           {"0001\n@2 0003 0004 0005\n", "line 2: no word has the address @1; the next is at @2"},
           {"@10\n0001 0002 0003 0004\n", "where --offset 16 starts"},
           {"0001 0002 0003 0004\n@1 0009\n", "line 2: '0009' is a second word for the address @1"},
           {"@2 0003 0004\n@0 0001 0002\n0009\n", "line 3: '0009' is a second word"},
           {"0001\n@x 0002\n", "line 2: '@x' is not an address"},
           {"0001\n/* 0002\n0003 0004\n", "line 2: this /* has no closing */"},
           {"0001 0002 0003 00", "is the file cut?"},
           {"0001 0002 0003 10004\n", "'10004' is not u16 bits"},
           {"00 01 00 02 00 03 00 04\n", "line 1: the words have 2 hex digits, but u16 has 4"}}) {
    EXPECT_THAT(complaint(Format::u8, Format::u16, {kFourInputs, {"d.mem", text}}),
                HasSubstr(cause))
        << text;
  }
  EXPECT_THAT(complaint(Format::u8, Format::u16, {kFourInputs, {"d.mem", "0001\n0002\n@0 0009\n"}},
                        {.count = 2}),
              HasSubstr("line 3: '0009' is a second word"));
}

TEST(MemoryDump, RowsAreToldFromWords) {
  const MemoryFile pairs{"r.mem", "01 00\n02 01\n"};
  EXPECT_THAT(samples_in(Format::u8, Format::i8, {kFourInputs, pairs}),
              ElementsAre(Sample{1, 1}, Sample{2, 0}, Sample{3, 2}, Sample{4, 1}));
  EXPECT_THAT(samples_in(Format::u8, Format::i8, {{"in.mem", "01 02\n"}, pairs}),
              ElementsAre(Sample{1, 1, 0}, Sample{2, 2, 1}));
  EXPECT_THAT(complaint(Format::u8, Format::i8, {kFourInputs, pairs}, {.count = 2}),
              HasSubstr("line 1: these may be 2 results or one row"));

  const MemoryFile rows{"v.mem", "@0 01 01 00\n@3 02 02 00 /* two */\n"};
  EXPECT_THAT(samples_in(Format::u8, Format::i8, {rows}),
              ElementsAre(Sample{1, 1, 0}, Sample{2, 2, 0}));
  EXPECT_THAT(samples_in(Format::u8, Format::i8, {rows, rows}),
              ElementsAre(Sample{1, 1, 0}, Sample{2, 2, 0}));
  EXPECT_THAT(
      samples_in(Format::f16, Format::bf16, {{"in.mem", "3C00 3F80\n"}, {"r.txt", "0007\n"}}),
      ElementsAre(Sample{0x3C00, 7}));
  EXPECT_THAT(
      samples_in(Format::f16, Format::bf16, {{"in.mem", "3C00 4000\n"}, {"r.mem", "0007 0008\n"}}),
      ElementsAre(Sample{0x3C00, 7}, Sample{0x4000, 8}));
  const MemoryFile three{"r.txt", "07\n08\n09\n"};
  EXPECT_THAT(samples_in(Format::u8, Format::i8, {{"in.mem", "00 01 02\n"}, three}),
              ElementsAre(Sample{0, 7}, Sample{1, 8}, Sample{2, 9}));
  EXPECT_THAT(complaint(Format::u8, Format::i8, {{"in.mem", "03 02 01\n"}, three}),
              HasSubstr("these may be 3 inputs or one row"));
  EXPECT_THAT(complaint(Format::u8, Format::i8, {{"v.mem", "01 01 00\n@1 02 02 00\n"}}),
              HasSubstr("line 2: '@1' is not the next word's address, @3"));
}

}  // namespace
}  // namespace castcheck
