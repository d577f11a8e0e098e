// What the block suite asks, and its place in a campaign.
#include <gmock/gmock.h>

#include <bitset>
#include <set>

#include "harness/campaign/campaign.h"
#include "harness/checks/blocks/checker.h"
#include "harness/judge/blocks/scales.h"
#include "harness/judge/blocks/tensor.h"
#include "harness/targets/builtin.h"
#include "harness/tests/support.h"
#include "model/elements.h"
#include "model/hash.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using testing::HasSubstr;

template <class Visit>
BlockSink each_block(Visit visit) {
  return [visit](const BlockCase& call) {
    const BlockCodes question = call.question();
    const TensorBlocks blocks(call.cell, question);
    Block block;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      blocks.read(i, block);
      visit(block);
    }
  };
}

// The built-in's answers in one cell, and then something done to them.
class TamperedBlocks : public Target {
 public:
  TamperedBlocks(const char* cell, std::function<void(const BlockCall&)> tamper)
      : cell_(parse_block_cell(cell)), tamper_(std::move(tamper)) {}
  std::string name() const override { return "tampered"; }
  Support support(const Conversion& /*cell*/) const override { return {}; }
  void convert(const Call& /*call*/) override {}
  std::vector<BlockCell> block_cells() const override { return {cell_}; }
  void convert_blocks(const BlockCall& call) override {
    builtin_.convert_blocks(call);
    tamper_(call);
  }

 private:
  BlockCell cell_;
  std::function<void(const BlockCall&)> tamper_;
  BuiltinTarget builtin_;
};

Report quick_report(const TamperedBlocks& target) {
  return run_campaign({.level = Level::quick},
                      {.stand_in = [=] { return std::make_unique<TamperedBlocks>(target); }},
                      {.named_blocks = BlockFilter{}});
}

TEST(BlockCalls, EachThresholdStandsAloneInEachLaneAndSign) {
  std::map<std::uint32_t, std::bitset<64>> places;
  std::set<std::size_t> lengths;
  level_calls(parse_block_cell("quantize f16 -> mx:e2m1"), Level::standard, 1,
              each_block([&](const Block& block) {
                const std::uint32_t largest = largest_of(Format::f16, block);
                const auto is_it = [&](std::uint32_t input) { return (input & 0x7FFF) == largest; };
                lengths.insert(block.size());
                if (std::count_if(block.inputs.begin(), block.inputs.end(), is_it) > 1) return;
                const auto lane = std::find_if(block.inputs.begin(), block.inputs.end(), is_it);
                places[largest].set(2 * (lane - block.inputs.begin()) + (*lane >> 15));
              }));
  for (std::uint32_t binade = 0x0400; binade < 0x7C00; binade += 0x0400) {
    // Those of floor and ceil, of rceil at 1.5, and of even at 1.75.
    for (const std::uint32_t threshold : {binade, binade + 0x200, binade + 0x300}) {
      for (const std::uint32_t code : {threshold - 1, threshold, threshold + 1})
        ASSERT_TRUE(places[code].all()) << code;
    }
  }
  for (const std::uint32_t code : {0x0001, 0x7BFF}) EXPECT_TRUE(places[code].all()) << code;
  EXPECT_EQ(places[0x7C00].count(), 32U);
  EXPECT_EQ((places[0x7C01] | places[0x7E00]).count(), 32U);
  EXPECT_EQ(lengths.size(), 32U);
}

TEST(BlockCalls, ADequantizerGetsEveryElementUnderEveryScale) {
  std::bitset<1 << 16> pairs;
  level_calls(parse_block_cell("dequantize mx:e4m3fn:size=24 -> f32"), Level::quick, 1,
              each_block([&](const Block& block) {
                for (const std::uint8_t element : block.elements)
                  pairs.set(block.scale << 8 | element);
              }));
  EXPECT_TRUE(pairs.all());
}

TEST(BlockCalls, ASweepPairsEachLargestMagnitudeWithEveryInputWithinIt) {
  struct Enough {};
  std::map<std::uint32_t, std::set<std::uint32_t>> inputs;
  const BlockSink sink = each_block([&](const Block& block) {
    inputs[largest_of(Format::bf16, block)].insert(block.inputs.begin(), block.inputs.end());
  });
  for (std::uint32_t slice = 0; slice < kBlockSweepSlices; ++slice) {
    int calls = 0;
    EXPECT_THROW(sweep_calls(parse_block_cell("quantize bf16 -> nvfp4"), slice,
                             [&](const BlockCase& call) {
                               if (++calls > 8) throw Enough{};
                               sink(call);
                             }),
                 Enough);
  }
  ASSERT_EQ(inputs.size(), 8 * kBlockSweepSlices);
  for (const auto& [largest, seen] : inputs) ASSERT_EQ(seen.size(), 2 * (largest + 1)) << largest;
}

TEST(BlockSuite, OnlyASweepFindsOneWrongInputAndItSaysWhatWasExhaustive) {
  const char* const cell = "quantize bf16 -> scaled:i8:size=row:scale=0.5";
  TamperedBlocks target(cell, [](const BlockCall& call) {
    for (std::size_t i = 0; i < call.shape.count(); ++i) {
      if (load_element(call.input, 2, i) == 0xFF7C) store_element(call.elements, 1, i, 1);
    }
  });
  Report report;
  report.results = check_blocks(target, {}, parse_block_cell(cell), Level::quick, 1);
  EXPECT_TRUE(report.results.findings.empty());
  for (std::uint32_t slice = 0; slice < kBlockSweepSlices; ++slice) {
    EXPECT_THAT(report_to_text(report), testing::Not(HasSubstr("exhaustive")));
    merge(report.results, results_from_json(results_to_json(
                              sweep_blocks(target, {}, parse_block_cell(cell), slice))));
  }
  const std::string text = report_to_text(report);
  EXPECT_THAT(
      text, HasSubstr("exhaustive: every pair of a largest magnitude and an input in 1 quantizer"));
  EXPECT_THAT(text, HasSubstr("FF7C"));
}

TEST(BlockSuite, RandomAnswersGetNoMechanism) {
  const Report report = quick_report(
      {"quantize f16 -> nvfp4", [calls = 0U](const BlockCall& call) mutable {
         static_cast<std::uint8_t*>(call.elements)[mix(calls++) % call.shape.count()] ^= 1;
       }});
  ASSERT_EQ(report.results.findings.size(), 1U);
  EXPECT_EQ(report.results.findings.begin()->second.cause.id, "unrepeatable");
}

TEST(BlockSuite, AnUnknownCauseSaysWhatItsAnswersShare) {
  const Report report =
      quick_report({"quantize f16 -> mx:e2m1:size=8", [](const BlockCall& call) {
                      if (call.shape.columns % 8 != 0 && call.shape.rows == 1)
                        store_element(call.scales, 1, call.shape.columns / 8, 0xFF);
                    }});
  EXPECT_THAT(report_to_text(report),
              testing::ContainsRegex("cause +unknown: .*; each is in a short block"));
}

TEST(BlockCalls, EachRowAndColumnOfATileHoldsTheLargestMagnitudeAtQuick) {
  std::set<std::size_t> rows;
  std::set<std::size_t> columns;
  level_calls(parse_block_cell("quantize f16 -> scaled:i8:size=128x64 (whole blocks)"),
              Level::quick, 1, each_block([&](const Block& block) {
                const auto is_less = [](std::uint32_t a, std::uint32_t b) {
                  return (a & 0x7FFF) < (b & 0x7FFF);
                };
                const std::size_t lane =
                    std::max_element(block.inputs.begin(), block.inputs.end(), is_less) -
                    block.inputs.begin();
                rows.insert(lane / 64);
                columns.insert(lane % 64);
              }));
  EXPECT_EQ(rows.size(), 128U);
  EXPECT_EQ(columns.size(), 64U);
}

TEST(BlockSuite, AScaleThatIsNotWrittenIsWrongEvenWhereAnyIsOpen) {
  // The built-in has written it by then, so this puts back what was there.
  class LazyTarget : public TamperedBlocks {
   public:
    LazyTarget() : TamperedBlocks("quantize f16 -> mx:e2m1", [](const BlockCall& /*call*/) {}) {}
    void convert_blocks(const BlockCall& call) override {
      auto* const scales = static_cast<std::uint8_t*>(call.scales);
      const Bytes before(scales, scales + scale_shape(call.cell.format, call.shape).count());
      TamperedBlocks::convert_blocks(call);
      for (std::size_t i = 0; i < before.size(); ++i)
        scales[i] = scales[i] == 0 ? before[i] : scales[i];
    }
  } target;
  const Results results = check_blocks(target, {}, target.block_cells()[0], Level::quick, 1);
  ASSERT_EQ(results.findings.size(), 1U);
  EXPECT_EQ(results.findings.begin()->second.cause.id, "unwritten");
  EXPECT_THAT(results.findings.begin()->second.cause.text, HasSubstr("block of zeros"));
}

TEST(BlockCalls, WhatDecidesATensorScaleStandsAloneInEachPlace) {
  const BlockCell cell = parse_block_cell("quantize f16 -> nvfp4:t=amax (whole blocks)");
  const auto lone_largest = [](const std::vector<std::uint32_t>& inputs) {
    const auto is_less = [](std::uint32_t a, std::uint32_t b) {
      return (a & 0x7FFF) < (b & 0x7FFF);
    };
    const auto largest = std::max_element(inputs.begin(), inputs.end(), is_less);
    const auto is_close = [&](std::uint32_t input) {
      return (input & 0x7FFF) + 8 > (*largest & 0x7FFF);
    };
    return std::count_if(inputs.begin(), inputs.end(), is_close) == 1 ? largest - inputs.begin()
                                                                      : -1;
  };
  std::set<std::ptrdiff_t> places;
  level_calls(cell, Level::quick, 1,
              [&](const BlockCase& call) { places.insert(lone_largest(call.question().inputs)); });
  for (std::ptrdiff_t place = 0; place < 256; ++place) ASSERT_TRUE(places.contains(place)) << place;
  EXPECT_GT(*places.rbegin(), 0x10000);

  for (const BlockCell& of_file : {cell, parse_block_cell("quantize f16 -> scaled:i8")}) {
    const BlockCodes codes = inputs_for_a_file(of_file, Level::quick, 1);
    EXPECT_EQ(lone_largest(codes.inputs), codes.inputs.size() - 1);
    EXPECT_GT(codes.inputs.back(), 0x8000U);
  }
}

TEST(BlockSuite, AWritePastTheScalesIsAnOverrun) {
  const Report report = quick_report({"quantize f16 -> nvfp4", [](const BlockCall& call) {
                                        if (call.shape == TensorShape{5})
                                          store_element(call.scales, 1, 1, 0);
                                      }});
  ASSERT_EQ(report.results.findings.size(), 1U);
  EXPECT_THAT(report_to_text(report),
              testing::AllOf(HasSubstr("overrun: wrote past the end of its scales"),
                             HasSubstr("a call of 1 x 5")));
}

TEST(BlockSuite, ACrashIsNarrowedToItsBlock) {
  const Report report = quick_report({"quantize f16 -> nvfp4", [](const BlockCall& call) {
                                        for (std::size_t i = 0; i < call.shape.count(); ++i) {
                                          if (load_element(call.input, 2, i) == 0x7E00)
                                            std::abort();
                                        }
                                      }});
  const auto& [key, finding] = *report.results.findings.begin();
  EXPECT_EQ(key.fault, Fault::crash);
  EXPECT_THAT(parse_block_case(finding.witness.script).period.inputs,
              testing::AllOf(testing::SizeIs(16), testing::Contains(0x7E00)));
  EXPECT_EQ(name(finding.witness.replayed), "confirmed");
}

TEST(BlockSuite, AFaultOfLongCallsIsSavedWithItsCall) {
  const Report report = quick_report({"dequantize mxfp4 -> f16", [](const BlockCall& call) {
                                        if (call.shape.count() > 0x10000)
                                          store_element(call.values, 2, 0x10000, 0x1234);
                                      }});
  const Finding& finding = report.results.findings.begin()->second;
  EXPECT_EQ(finding.cause.id, "position");
  EXPECT_THAT(finding.witness.block.place, HasSubstr("block 2048 of a call of 1 x 7"));
  EXPECT_EQ(name(finding.witness.replayed), "confirmed");
}

TEST(BlockSuite, ShardsAndAJournalGiveWhatOneRunDoes) {
  const test::Scratch scratch;
  const test::Outcome runs = scratch.sh(
      "run='castcheck run --level quick --from f16 --to bf16 --block mxfp4:size=8'; $run --out "
      "whole && "
      "$run --shard 0/2 --out a && $run --shard 1/2 --out b && $run --shard 1/2 --out b --resume "
      "&& "
      "castcheck merge a b --out merged");
  ASSERT_EQ(runs.status, 0) << runs.out << runs.err;
  EXPECT_THAT(runs.err, HasSubstr("resuming, with 2 of 2 work units done"));
  const auto totals_in = [&](const char* folder) {
    return suite_totals(
        report_from_json(scratch.read(std::string(folder) + "/report.json")).results, Suite::block);
  };
  EXPECT_EQ(totals_in("whole").checks, 4U);
  EXPECT_EQ(totals_in("merged").counts, totals_in("whole").counts);
}

TEST(BlockSuite, WhatDoesNotGoWithABlockIsRefused) {
  for (const auto& [flags, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"run --block mxfp4 --round floor", "--round does not go with --block"},
           {"run --block mxfp4 --suite device", "only to --suite block"},
           {"run --block hif4 --from f32", "from bf16, not from f32"},
           {"run --block mxfp4 --to e2m1", "dequantized to f32, f16 or bf16"},
           {"explain --block mxfp4 1", "--block takes --from"},
           {"explain --from f32 --to f16 1 2", "one value"}}) {
    const test::Outcome run = test::Scratch().sh(std::string("castcheck ") + flags);
    EXPECT_EQ(run.status, 2) << flags;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(BlockSuite, ExplainShowsEachStep) {
  const test::Outcome run = test::Scratch().sh(
      "castcheck explain --from f32 --block mxfp8 957 -1 && castcheck explain --from f32 --block "
      "nvfp4 9,3.75 && "
      "castcheck explain --to f32 --block mxfp4 0xFE 0x3 0x4");
  EXPECT_EQ(run.status, 0) << run.err;
  for (const char* pattern :
       {"= 9 - 8, so e = 1\n  scale +80 \\(2.0\\)", "478.5 +7E \\(448.0\\) +896.0\n", "-0.5 +B0 ",
        "2.5 +04 \\(2.0\\) +3.0 +or 05 \\(3.0\\)", "7F400000 [^\n]*\\)\n",
        "7F800000 \\(inf\\) +open"})
    EXPECT_THAT(run.out, testing::ContainsRegex(pattern));
}

}  // namespace
}  // namespace castcheck
