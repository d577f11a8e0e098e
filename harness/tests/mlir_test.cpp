#include <gmock/gmock.h>

#include "harness/checks/device/ir_review.h"
#include "harness/scripts/script.h"
#include "harness/tests/support.h"
#include "model/text.h"

namespace castcheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<IrCast> casts_in(const std::string& text) {
  std::vector<IrCast> casts;
  for_each_ir_cast(*memory_source("dump", text), [&](const IrCast& one) { casts.push_back(one); });
  return casts;
}

// Each as a script would spell it, or why it cannot be read.
std::vector<std::string> readings_of(const std::string& text) {
  std::vector<std::string> readings;
  for (const IrCast& one : casts_in(text)) {
    readings.push_back(std::to_string(one.line) + ": " +
                       (one.unreadable.empty() ? step_text({one.cast}) : one.unreadable));
  }
  return readings;
}

std::string ir_cast(const std::string& from, const std::string& to, const std::string& rest = "",
                    const std::string& marks = "") {
  return "hivm.hir.vcast " + marks + " ins(%a : tensor<" + from + ">) outs(%b : tensor<" + to +
         ">) " + rest + "\n";
}

IrReview review_of(const std::string& text, Product product = Product::ascend950) {
  const IrCast found = casts_in(text).at(0);
  EXPECT_EQ(found.unreadable, "");
  return review_ir_cast(found, product, {"300"});
}

TEST(IrText, ReadsEveryForm) {
  EXPECT_THAT(
      readings_of(R"(// CHECK: hivm.hir.vcast ins(
error: 'hivm.hir.vcast' op is wrong
"a.b"() {name = "hivm.hir.vcast", url = "x://y"} : () -> () loc("hivm.hir.vcast"("f":1:2)) hivm.hir.vcasts %hivm.hir.vcast
%r =
  hivm.hir.vcast {a, b = {enable_saturate = false}, "c}" = affine_set<(d0) : (d0 >= 0)>, enable_saturate = true,
  hivm.unsigned_mode = #hivm.unsigned_mode<ui2si>} ins(%x#1:tensor<0 x 2 xsi8>) // outs(
  outs(%y : memref<0x2xui16, affine_map<(d0, d1) -> (d1)>, #hivm.address_space<ub>>)
  temp_buffer(%t : memref<4xindex>) round_mode = #hivm.round_mode<round> transpose = [0, 1] loc(#loc3)
{ s = "//" hivm.hir.vcast ins(%a : tensor<f8E4M3FN>) outs(%b : tensor<i1>) cast = <bitcast> -> tensor<i1> }
%6 = "hivm.hir.vcast"(%4, %5) <{broadcast = array<i64: 0>, cast = #hivm.cast<cast_unsigned>,
  round_mode = #hivm.round_mode<odd>, transpose = array<i64>}> {enable_saturate = false} :
  (memref<1xi8>, memref<4xf16>, memref<8xi8>) -> ())"),
      ElementsAre("5: vcast i8 u16 [] shape=[0 2] round=round saturate=on unsigned_mode=ui2si "
                  "transpose=[0 1] result_shape=[0 2]",
                  "9: vcast e4m3fn bool [] shape=[] cast=bitcast",
                  "10: vcast i8 f16 [] shape=[1] round=odd saturate=off cast=cast_unsigned "
                  "broadcast=[0] result_shape=[4]"));
}

TEST(IrText, NamesWhatItCannotReadAndGoesOn) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {ir_cast("4xf32", "4xf16", "roundmode = <odd>"), "found 'roundmode'"},
           {ir_cast("4xf32", "4xf16", "\nround_mod = <odd>"), "found 'round_mod' on line 2"},
           {ir_cast("4xf32", "4xf16", "cast = <bitcast>\nround_mode = <odd>"), "in that order"},
           {ir_cast("4xf32", "4xf16", "\n{enable_saturate = true}"), "found '{'"},
           {ir_cast("4xf32", "4xf16", "\nround.mode = <odd>"), "found 'round.mode'"},
           {ir_cast("4xf32", "4xf16", "\n#hivm.round_mode<odd>"), "found '#hivm.round_mode'"},
           {ir_cast("4xf32", "4xf16", "round_mode = <hybrid>"), "unknown round_mode 'hybrid'"},
           {ir_cast("4xf32", "4xf16", "round_mode = #hivm.cast<odd>"), "expected '<'"},
           {ir_cast("4xf32", "4xf16", "round_mode = <odd>", "{round_mode = <rint>}"), "twice"},
           {ir_cast("4xf32", "4xf16", "broadcast = [a]"), "a dimension"},
           {ir_cast("4xf32", "4xf16", "", "{enable_saturate}"), "expected '='"},
           {ir_cast("4xf32", "4xf16", "", "{enable_saturate = 1}"), "true or false"},
           {ir_cast("4xf32", "4xf16", "", "{a = (1]}"), "expected ')'"},
           {ir_cast("4xf32", "4xf16", "", "{a = \"}"), "closing quote"},
           {ir_cast("4xf32", "4xf16", "", "{a = " + std::string(70000, '(')), "65,536 bytes"},
           {ir_cast("4xf33", "4xf16"), "no element type"},
           {ir_cast("4 4xf32", "4xf16"), "followed by x"},
           {ir_cast("99999999999999999999xf32", "4xf16"), "followed by x"},
           {ir_cast("*xf32", "4xf16"), "no rank"},
           {"hivm.hir.vcast ins(%a : memref<4xf32, strided<[1\n", "it ends before ']'"}}) {
    EXPECT_THAT(readings_of(text + ir_cast("i8", "f16")),
                ElementsAre(AllOf(testing::StartsWith("1: "), HasSubstr(cause)),
                            HasSubstr("vcast i8 f16")));
  }
  EXPECT_THROW(casts_in("ML\xEFR\x0D"), std::runtime_error);
}

TEST(IrReviews, RefuseWhatTheVerifierDoes) {
  for (const std::string& accepted :
       {ir_cast("?x4096x4096xf32", "8x?x4096xi8"), ir_cast("?x2xf32", "7x2xf16", "broadcast = [0]"),
        ir_cast("2x?x4xf32", "3x2x4xf16", "transpose = [1, 0, 2]"), ir_cast("4xf32", "4xf8E5M2"),
        ir_cast("4xi8", "4xi16", "cast = <cast_unsigned>")})
    EXPECT_FALSE(review_of(accepted).refused) << accepted;
  for (const std::string& refused :
       {ir_cast("4xf32", "5xf16"), ir_cast("4xf32", "4x1xf16"), ir_cast("4xi32", "4xi8"),
        ir_cast("2x3xf32", "3x2xf16", "transpose = [1, 0]"),
        ir_cast("1xf32", "4xf16", "broadcast = [-1]"),
        ir_cast("4xi32", "4xi16", "cast = <cast_unsigned>"),
        ir_cast("4xbf16", "4xf16", "cast = <bitcast>"),
        ir_cast("4xf32", "4xf16", "-> tensor<4xbf16>")})
    EXPECT_TRUE(review_of(refused).refused) << refused;
  EXPECT_TRUE(review_of(ir_cast("4xf32", "4xf8E5M2"), Product::atlas_a2).refused);
  EXPECT_TRUE(
      review_of(ir_cast("4xf32", "4xi16", "round_mode = <truncwithoverflow>"), Product::atlas_a3)
          .refused);
}

TEST(IrReviews, FollowTheProductsCompiledKernel) {
  const std::string narrow = ir_cast("4xf16", "4xi8");
  EXPECT_THAT(review_of(narrow).text,
              AllOf(HasSubstr("warning     wraps"), HasSubstr("300 gives 44")));
  for (const IrReview& clamped :
       {review_of(narrow, Product::atlas_a2),
        review_of(ir_cast("4xf16", "4xi8", "", "{enable_saturate = true}"))}) {
    EXPECT_EQ(clamped.warnings, 0U);
    EXPECT_THAT(clamped.text,
                AllOf(HasSubstr("above the range gives 127; below the range gives -128"),
                      HasSubstr("300 gives 127")));
  }
  EXPECT_EQ(review_of(ir_cast("4xf16", "4xi32")).warnings, 0U);
  EXPECT_EQ(review_of(ir_cast("4xf32", "4xi8")).warnings, 2U);
  EXPECT_THAT(review_of(ir_cast("4xf32", "4xf16"), Product::atlas_a2).text,
              HasSubstr("above the range gives inf"));
  EXPECT_THAT(review_of(ir_cast("4xf32", "4xf16"), Product::atlas_training).text,
              AllOf(HasSubstr("inf gives 65504"), HasSubstr("NaN         gives 0.0")));
}

TEST(MlirCommand, ExitsByTheWorstOfItsFiles) {
  const test::Scratch scratch;
  scratch.write("good.mlir", ir_cast("4xf32", "4xi16"));
  scratch.write("refused.mlir", ir_cast("4xbf16", "4xi8"));
  scratch.write("bad.mlir", "\n" + ir_cast("4xf32", "4xi16", "round"));
  const test::Outcome good = scratch.sh("castcheck mlir - --input '-1.5 2,nan' < good.mlir");
  EXPECT_EQ(good.status, 0);
  EXPECT_THAT(good.out, AllOf(HasSubstr("-1.5 gives -2 (0xFFFE)"), HasSubstr("2 gives 2")));
  EXPECT_EQ(scratch.sh("castcheck mlir refused.mlir good.mlir").status, 1);
  const test::Outcome bad = scratch.sh("castcheck mlir bad.mlir missing.mlir refused.mlir");
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, AllOf(HasSubstr("'bad.mlir', line 2"), HasSubstr("missing.mlir")));
  EXPECT_THAT(bad.out, AllOf(HasSubstr("refused.mlir:1"), Not(HasSubstr("PASS"))));
  EXPECT_EQ(scratch.sh("castcheck mlir good.mlir --input one").status, 2);
  EXPECT_EQ(scratch.sh("castcheck mlir $SOURCE/examples/device/kernel.mlir").status, 0);
}

}  // namespace
}  // namespace castcheck
