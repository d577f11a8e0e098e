// What the block fuzzer's bytes mean, and where its mutator leads.
#include <gmock/gmock.h>

#include <set>

#include "harness/cases/blocks/calls.h"
#include "harness/fuzzing/mutate.h"
#include "model/digest.h"

namespace castcheck {
namespace {

Bytes random_fuzz_bytes(std::size_t size, Random& random) {
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = random.next();
  return bytes;
}

std::string block_meaning_of(const Bytes& bytes) {
  static const FuzzedBlockCells cells = fuzzed_builtin_blocks();
  return block_case_text(case_of(decode_blocks(bytes, cells)));
}

FuzzedBlockCells declared_block_cells(std::initializer_list<const char*> names) {
  std::vector<BlockCell> cells;
  for (const char* const text : names) cells.push_back(parse_block_cell(text));
  return fuzzed_declared_blocks(cells);
}

// Corpora hold such bytes, so these must never change.
TEST(StoredBlockInputs, SpellTheirFieldsInFixedPlaces) {
  // The cell, its three options, the shape, and the codes.
  const auto meaning = [](std::initializer_list<Bytes> fields) {
    Bytes bytes;
    for (const Bytes& field : fields)
      std::copy(field.begin(), field.end(), std::back_inserter(bytes));
    return block_meaning_of(bytes);
  };
  EXPECT_THAT(
      meaning({{0, 0, 1, 4, 2 + 4 * 4, 1 | 2 | 4, 9, 16, 9},
               {0, 0, 0x80, 0x3E, 0, 0, 0xE0, 0x40, 1, 2, 3, 4},
               {5, 129, 70},
               {0x00, 0x3C, 0x01, 0xC2}}),
      testing::EndsWith("block = \"quantize f16 -> "
                        "mx:e2m1:rule=rceil:size=16:round=trunc:least=0.25:limit=7 (packed)\"\n"
                        "rows = 3\ncolumns = 6\noffset = 6\ninputs = [\"3C00\", \"C201\"]\n"));
  EXPECT_THAT(meaning({{1, 1, 6, 0, 0, 2 << 5, 0, 0, 0},
                       {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0x40},
                       {252, 0, 128},
                       {1, 0x38, 0x7F, 0xF7, 0x09}}),
              testing::EndsWith(
                  "block = \"dequantize nvfp4:g=3 -> bf16\"\nrows = 1\ncolumns = 256\n"
                  "edge = \"end\"\nscales = [\"38\", \"7F\"]\nelements = [\"07\", \"09\"]\n"));
}

TEST(StoredBlockInputs, DecodeAsWhenTheFuzzerWasReleased) {
  Random random{4};
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < 1000; ++i) {
    const std::string text = block_meaning_of(random_fuzz_bytes(i % 64, random));
    hash = digest(text.substr(text.find('\n')), hash);  // after the version
  }
  EXPECT_EQ(hash, 7267175368780566492U);
  EXPECT_EQ(fuzz_key(parse_block_cell("quantize f32 -> scaled:i8:size=1000")), 163484065U);
}

TEST(BlockFuzzing, AnyBytesAreACallThatTheTargetTakes) {
  Random random{1};
  const FuzzedBlockCells declared = declared_block_cells(
      {"quantize f32 -> mx:e2m1:size=3 (packed, whole blocks)", "dequantize nvfp4 -> f16 (packed)",
       "quantize f16 -> scaled:i4:size=row (packed, whole blocks)",
       "fake-quantize bf16 -> scaled:e4m3fn:size=128x128 -> f32 (whole blocks)",
       "dequantize scaled:ue4m3:size=1000 -> f32"});
  for (const FuzzedBlockCells& cells : {declared, fuzzed_builtin_blocks({.from = {Format::f16}})}) {
    std::set<std::string> met;
    for (std::size_t size = 0; size < 300; ++size) {
      const FuzzedBlocks call = decode_blocks(random_fuzz_bytes(size % 60, random), cells);
      const BlockCase saved = case_of(call);
      const std::string text = block_case_text(saved);
      met.insert(name(saved.cell));
      EXPECT_TRUE(takes_shape(saved.cell, saved.period.shape)) << text;
      EXPECT_EQ(parse_block_case(text).period, saved.period) << text;
      EXPECT_EQ(block_case_text(case_of(decode_blocks(encode_blocks(call), cells))), text);
      EXPECT_TRUE(!cells.has_unlisted() || saved.cell.from == Format::f16) << text;
    }
    EXPECT_TRUE(cells.has_unlisted() ? met.size() > 50 : met.size() == 5) << met.size();
  }
}

TEST(BlockFuzzing, EveryStandardCellHasASpelling) {
  for (const BlockCell& cell : standard_block_cells(Level::standard)) {
    const Bytes bytes = spelling_of(cell).value_or(Bytes{});
    ASSERT_EQ(bytes.size(), kSpelledBlockCellBytes) << name(cell);
    ByteChoices choose(bytes);
    EXPECT_EQ(name(choose_block_cell(choose)), name(cell));
  }
}

TEST(BlockFuzzing, AFuzzerLearnsTheCampaignsCells) {
  const FuzzedBlockCells cells = fuzzed_builtin_blocks({.to = {Format::bf16}});
  const FuzzedBlockCells learnt = FuzzedBlockCells::from_text(cells.text());
  EXPECT_THAT(learnt.listed(), testing::ElementsAreArray(cells.listed()));
  const BlockCell unlisted = parse_block_cell("dequantize mx:e2m3:size=5 -> bf16");
  EXPECT_EQ(learnt.nearest(unlisted), unlisted);
  EXPECT_EQ(learnt.nearest({}).to, Format::bf16);
}

TEST(BlockFuzzing, TheMutatorAloneReachesThresholdsAndTies) {
  const FuzzedBlockCells cells = declared_block_cells({"quantize f32 -> mx:e2m1"});
  FuzzedBlocks call = decode_blocks({}, cells);
  Random random{2};
  std::set<std::uint32_t> largest_mantissas;
  std::set<std::uint32_t> scaled_inputs;
  for (int i = 0; i < 300; ++i) {
    mutate_call(call, cells, {}, random);
    std::vector<std::uint32_t> block = call.inputs;
    block.resize(32);
    for (std::uint32_t& input : block) input &= 0x7FFFFFFF;
    const std::uint32_t largest = *std::max_element(block.begin(), block.end());
    largest_mantissas.insert(largest & 0x7FFFFF);
    // Moves the largest into the binade of 4.
    for (const std::uint32_t input : block)
      scaled_inputs.insert(input - (largest & 0x7F800000) + 0x40800000);
  }
  // On and beside 1, 1.5 and 1.75, where the rules step.
  EXPECT_THAT(largest_mantissas, testing::IsSupersetOf({0x7FFFFFU, 0U, 1U, 0x400000U, 0x400001U,
                                                        0x5FFFFFU, 0x600000U}));
  // 0.25, 0.75, 1.25, 1.75, 2.5, 3.5 and 5, and the neighbours of one.
  EXPECT_THAT(scaled_inputs, testing::IsSupersetOf({0x3E800000U, 0x3F400000U, 0x3FA00000U,
                                                    0x3FE00000U, 0x40200000U, 0x40600000U,
                                                    0x40A00000U, 0x401FFFFFU, 0x40200001U}));
}

}  // namespace
}  // namespace castcheck
