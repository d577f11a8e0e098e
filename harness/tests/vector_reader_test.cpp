#include <gmock/gmock.h>

#include "harness/tests/vector_support.h"

namespace castcheck {
namespace {

using test::complaint;
using test::MemoryFile;
using test::samples_in;
using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::string_literals;

std::string npy_file(const std::string& descr, const std::string& shape, const std::string& data,
                     const std::string& fortran = "False") {
  const std::string header =
      "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(VectorText, UntidyFilesReadAsCleanOnes) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : "C07F3FFF C3FA 01\r\n3F800000 3C00 00\r\n"s) utf16 += {c, '\0'};
  for (
      const std::string& text : {
          "C07F3FFF C3FA 01\n3F800000 3C00 00"s,
          "\xEF\xBB\xBF# note\r\n\r\nc07f3fff c3fa 01 // why\r\n  3f800000\t3c00  00 \r\n\r\n"s,
          "0xC07F3FFF;0XC3FA;0x1\r0x3f800000;0x3c00;0x0\r"s,
          "Results, run 3\n2024 edition\n,,\ninput,result,flags\n\"C07F3FFF\", C3FA ,01,\n"
          "3F800000,3C00,00\n"s,
          "note;Flags;expected;Got (hex);Input\n\"a;#b\";01;0000;C3FA;C07F3FFF\n;00;;3C00;3F800000\n"s,
          "Input vectors\ninput\tresult\tflags\nC07F3FFF\tC3FA\t01\n3F800000\t3C00\t00\n"s,
          "input (hex)\tnote\tresult\tflags\nC07F3FFF\ta, b; c\tC3FA\t01\n3F800000\t\t3C00\t00\n"s,
          "input,expected_result,dut,dut_flags\nC07F3FFF,0000,C3FA,01\n3F800000,0000,3C00,00\n"s,
          "id,input,expected,flags\n1,C07F3FFF,C3FA,01\n2,3F800000,3C00,00\n"s,
          utf16,
      }) {
    for (const char* file : {"v.txt", "v.CSV"}) {
      EXPECT_THAT(samples_in(Format::f32, Format::f16, {{file, text}}),
                  ElementsAre(Sample{0xC07F3FFF, 0xC3FA, 1}, Sample{0x3F800000, 0x3C00, 0}))
          << text;
    }
  }
}

TEST(VectorText, EachFaultNamesItsLine) {
  const std::string good = "3F800000 3C00 00\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "line 1: the file is empty"},
           {"# only this\ninput,result\n", "line 2: the file is empty"},
           {"3F80000G 3C00 00\n" + good, "line 1: the input '3F80000G'"},
           {"xxxxxxxx xxxx xx\n" + good, "line 1: the input"},
           {"input result flags\nsimulation failed here\n" + good, "line 2: the input"},
           {good + "#VALUE!,3C00,00\n", "line 2: the input '#VALUE!'"},
           {good + "input result flags\n", "line 2: the input"},
           {good + "3F800000 3C00\n", "line 2: 2 fields, but the first row has 3"},
           {good + "3F800000 3C00 0", "line 2: the flags '0'"},
           {good + "3F800000 3C00 20\n", "line 2: the flags '20'"},
           {good + "3F800000,,00\n", "line 2: the result field is missing"},
           {"0x3F800000 0x3C", "is the file cut?"},
           {"3F800000 00003C00\n", "not f16 bits in 4 hex digits"},
           {"input,result\n1.5,1.5\n", "line 2: the input '1.5' is not f32 bits"},
           {"input,result\n100,100\n", "line 2: the input '100' is not f32 bits"},
           {"input,result,out\n3F800000,3C00,3C00\n", "two columns"},
           {"3F800000\n", "no result"},
           {good + std::string(4097, '0'), "line 2: the line is over the limit of 4,096"}}) {
    EXPECT_THAT(complaint(Format::f32, Format::f16, {{"v.csv", text}}), HasSubstr(cause)) << text;
  }
}

TEST(VectorText, ResultsMayRepeatTheInputsOrCarryFlags) {
  const auto read = [](const std::string& results) {
    return samples_in(Format::f16, Format::i8, {{"in.txt", "3C00\n"}, {"out.txt", results}});
  };
  EXPECT_THAT(read("01\n"), ElementsAre(Sample{0x3C00, 1}));
  EXPECT_THAT(read("01 08\n"), ElementsAre(Sample{0x3C00, 1, 8}));
  EXPECT_THAT(read("3C00 01\n"), ElementsAre(Sample{0x3C00, 1}));
  EXPECT_THAT(complaint(Format::f16, Format::i8, {{"in.txt", "3C00\n"}, {"out.txt", "3C01 01\n"}}),
              HasSubstr("line 1: the input is 3C01, but line 1 of in.txt has 3C00"));
}

TEST(VectorBinary, NarrowElementsHaveNoStrayBits) {
  EXPECT_THAT(samples_in(Format::i4, Format::i4, {{"a.bin", "\x0F\xF8"}, {"b.txt", "FF\n8\n"}}),
              ElementsAre(Sample{15, 15}, Sample{8, 8}));
  EXPECT_THAT(complaint(Format::i4, Format::u4, {{"a.bin", "\1\xF7"}, {"b.bin", "\1\1"}}),
              HasSubstr("'a.bin', offset 1: F7 has stray high bits"));
  EXPECT_THAT(complaint(Format::i4, Format::u4, {{"a.bin", "\1\1"}, {"b.bin", "\1\xFF"}}),
              HasSubstr("'b.bin', offset 1: FF has stray high bits"));
  EXPECT_THAT(complaint(Format::u8, Format::boolean, {{"v.txt", "01 2 00\n"}}),
              HasSubstr("line 1: 02 has stray high bits"));
}

TEST(VectorBinary, LengthsMustAgree) {
  const auto against = [](const std::string& results, const DumpLayout& dump = {}) {
    return complaint(Format::u8, Format::u16, {{"a.bin", "12"}, {"b.bin", results}}, dump);
  };
  EXPECT_THAT(against(""), HasSubstr("'b.bin', offset 0: the file is empty"));
  EXPECT_THAT(against("11"), HasSubstr("'b.bin', offset 2: the lengths differ"));
  EXPECT_THAT(against("112233"), HasSubstr("'a.bin', offset 2: the lengths differ"));
  EXPECT_THAT(against("11223"), HasSubstr("offset 4: 5 bytes are not a whole number"));
  EXPECT_THAT(against("112233", {.count = 3}), HasSubstr("ends after 2 of 3"));
  EXPECT_THAT(against("1122", {.offset = 2}), HasSubstr("skips all"));
}

TEST(VectorBinary, PaddingIsNeverParsed) {
  for (const MemoryFile& results :
       {MemoryFile{"b.bin", "\xCD\x05\x06\xCD"}, MemoryFile{"b.txt", "0\n5\n6\nx\n"}}) {
    EXPECT_THAT(samples_in(Format::u8, Format::u4, {{"a.bin", "\1\2\3"}, results},
                           {.offset = 1, .count = 2}),
                ElementsAre(Sample{1, 5}, Sample{2, 6}));
  }
}

TEST(VectorBinary, AnOddPackedFileEndsInAZeroNibble) {
  EXPECT_THAT(samples_in(Format::u8, Format::u4, {{"a.bin", "\1\2\3"}, {"b.bin", "\x65\x07"}},
                         {.packed = true}),
              ElementsAre(Sample{1, 5}, Sample{2, 6}, Sample{3, 7}));
  EXPECT_THAT(complaint(Format::u8, Format::u4, {{"a.bin", "\1\2\3"}, {"b.bin", "\x65\x17"}},
                        {.packed = true}),
              HasSubstr("the lengths differ"));
}

TEST(VectorBinary, LayoutsPickTheLanesOfAstype) {
  const MemoryFile wide{"wide.txt", "00A1\n00A2\n00A3\n00A4\n"};
  const MemoryFile bytes{"bytes.bin", "\1\2\3\4\5\6\7\x08"};
  const MemoryFile nibbles{"nibbles.bin", "\0\0\x21\0\0\0\x43\0"s};
  EXPECT_THAT(samples_in(Format::i16, Format::u8, {wide, bytes}, {.layout = 1}),
              ElementsAre(Sample{0xA1, 2}, Sample{0xA2, 4}, Sample{0xA3, 6}, Sample{0xA4, 8}));
  EXPECT_THAT(samples_in(Format::u8, Format::u16, {bytes, wide}, {.layout = 0}),
              ElementsAre(Sample{1, 0xA1}, Sample{3, 0xA2}, Sample{5, 0xA3}, Sample{7, 0xA4}));
  EXPECT_THAT(samples_in(Format::f16, Format::i4, {wide, nibbles}, {.packed = true, .layout = 2}),
              ElementsAre(Sample{0xA1, 1}, Sample{0xA2, 2}, Sample{0xA3, 3}, Sample{0xA4, 4}));
  EXPECT_THAT(samples_in(Format::i4, Format::f16, {nibbles, wide}, {.packed = true, .layout = 2}),
              ElementsAre(Sample{1, 0xA1}, Sample{2, 0xA2}, Sample{3, 0xA3}, Sample{4, 0xA4}));
  EXPECT_THAT(complaint(Format::i16, Format::u8, {wide, bytes}, {.layout = 2}),
              HasSubstr("at most 1"));
  EXPECT_THAT(complaint(Format::i16, Format::u8, {wide, {"b.bin", "1234567"}}, {.layout = 0}),
              HasSubstr("offset 7: the file is cut"));
}

TEST(VectorNpy, EachFaultNamesItsOffset) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "offset 0: the file is empty"},
           {"PK\3\4 an archive", "offset 0: this is not a .npy"},
           {"\x93NUMPY\4\0"s, "offset 6: .npy version 4.0"},
           {"\x93NUMPY\2\0\0\0\1\0"s, "offset 8: a header of 65,536 bytes is over the limit"},
           {"\x93NUMPY\1\0\x40\0{"s, "offset 11: the file is cut"},
           {npy_file("<f4", "(2,)", "12345678"), "'<f4' has the wrong element size for bf16"},
           {npy_file("<f2", "(2,)", "1234"), "'<f2' has the wrong kind for bf16"},
           {npy_file("|O", "(2,)", "1234"), "'|O'"},
           {npy_file("<u2", "(2,)", "123"), "the file is cut"},
           {npy_file("<u2", "(2, 9999999999)", "123", "True"), "the file is cut"},
           {npy_file("<u2", "(2,)", "123456"), "more bytes than fit the shape (2,)"},
           {npy_file("<u2", "(0,)", ""), "the file is empty"},
           {npy_file("<u2", "(-2,)", ""), "expected a size"},
           {npy_file("<u2", "(4294967296, 4294967296)", ""), "over the limit"}}) {
    EXPECT_THAT(complaint(Format::bf16, Format::u8, {{"a.npy", bytes}, {"b.bin", "12"}}),
                testing::AllOf(HasSubstr("'a.npy', offset "), HasSubstr(cause)));
  }
  EXPECT_THAT(complaint(Format::u8, Format::u8,
                        {{"a.npy", npy_file("|u1", "(2, 3)", "123456")},
                         {"b.npy", npy_file("|u1", "(3, 2)", "123456")}}),
              HasSubstr("(3, 2) differs from (2, 3)"));
}

TEST(Header, ALogIsNeverJudgedByItsOwnExpectedValues) {
  EXPECT_THAT(
      complaint(Format::f32, Format::f16, {{"v.csv", "input,expected,rtl\n3F800000,3C00,0000\n"}}),
      HasSubstr("rename 'rtl'"));
}

}  // namespace
}  // namespace castcheck
