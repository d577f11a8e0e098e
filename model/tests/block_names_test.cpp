#include <gmock/gmock.h>

#include "model/block_cells.h"

namespace castcheck {
namespace {

TEST(BlockNames, EachFormatHasOneSpelling) {
  for (const auto& [text, spelling] : std::initializer_list<std::pair<const char*, const char*>>{
           {"MXFP8", "mx:e4m3fn"},
           {"mxfp4:size=32:rule=floor:round=rne", "mx:e2m1"},
           {"mx:mxint8:limit=1.5:least=0x1p-9:round=rna:size=16:rule=rceil",
            "mx:mxint8:rule=rceil:size=16:round=round:least=2^-9:limit=1.5"},
           {"nvfp4:t=1:least=0", "nvfp4"},
           {"nvfp4:least=0.015625:t=amax", "nvfp4:t=amax:least=2^-6"},
           {"nvfp4:g=1", "nvfp4:g=1"},
           {"scaled:float8_e4m3fn:size=tensor", "scaled:e4m3fn"},
           {"scaled:int8:zero-first=yes:zero=-3:scale=0.1:size=row",
            "scaled:i8:size=row:scale=0.1:zero=-3:zero-first=yes"},
           {"scaled:e3m3:nan=ones:bias=2:size=128x64", "scaled:e3m3:nan=ones:bias=2:size=128x64"},
           {"scaled:i4:size=1x128", "scaled:i4:size=128"},
           {"hifloat4:recipe=ascend", "hif4:recipe=ascend"}}) {
    EXPECT_EQ(name(parse_block_format(text)), spelling);
    EXPECT_EQ(parse_block_format(spelling), parse_block_format(text)) << text;
  }
}

TEST(BlockNames, ABadOneIsRefusedWithItsCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"nv4", "unknown family"},
           {"mx", "needs an element"},
           {"mx:f16", "the elements of mx"},
           {"mx:e2m1:t=1", "unknown option"},
           {"mx:e2m1:rule", "needs a value"},
           {"mx:e2m1:size=0", "a number from 1"},
           {"mx:e2m1:size=4:size=8", "given twice"},
           {"mx:e2m1:round=hybrid", "rounds by"},
           {"mx:e2m1:limit=7", "only for rule=rceil"},
           {"nvfp4:t=0", "must be positive"},
           {"nvfp4:t=1e39", "within f32's range"},
           {"nvfp4:t=1:g=1", "t or g"},
           {"nvfp4:least=-1", "not negative"},
           {"scaled:e8m0", "up to 8 bits"},
           {"scaled:int1", "no positive value"},
           {"scaled:e4m3fn:zero=1", "only an integer format"},
           {"scaled:i4:zero=8", "from -8 to 7"},
           {"scaled:i8:scale=1:least=1", "only for a derived scale"}}) {
    const char* const spelled = text;
    EXPECT_THAT([&] { parse_block_format(spelled); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause)))
        << text;
  }
}

TEST(BlockNames, ACellReadsBackFromItsName) {
  for (const char* text :
       {"quantize f16 -> mx:e2m1 (packed, whole blocks)", "dequantize nvfp4 -> bf16 (packed)",
        "fake-quantize bf16 -> hif4 -> f32 (whole blocks)"})
    EXPECT_EQ(name(parse_block_cell(text)), text);
  for (const char* text :
       {"", "quantize f32 -> hif4", "quantize f32 -> mxfp8 (packed)", "quantize f64 -> nvfp4",
        "dequantize nvfp4:t=amax -> f32", "quantize f32 nvfp4", "quantize f32 -> nvfp4 (x)"})
    EXPECT_THROW(parse_block_cell(text), std::invalid_argument) << text;
}

}  // namespace
}  // namespace castcheck
