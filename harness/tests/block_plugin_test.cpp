// A plug-in's offers of block formats. The example mxfp4.c is checked as an audit.
#include <gmock/gmock.h>

#include <map>

#include "harness/targets/buffers.h"
#include "harness/targets/plugin/plugin.h"
#include "harness/tests/support.h"

namespace castcheck::test {
namespace {

Outcome with_block_offer(const std::string& offer, const std::string& command) {
  return Scratch().sh("CASTCHECK_OFFER=" + offer + " castcheck " + command +
                      " --plugin '" CASTCHECK_BLOCK_OFFERS "'");
}

TEST(BlockPlugin, ListsAndChecksAFakeQuantizer) {
  EXPECT_THAT(with_block_offer("fake", "list targets").out,
              testing::HasSubstr("blocks    fake-quantize f32 -> scaled:u8:scale=1 -> f32\n"));
  const Outcome run = with_block_offer("fake", "run --level quick --suite block");
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST(BlockPlugin, RefusesBadOffers) {
  const std::map<std::string, std::string> causes = {
      {"twice", "quantize f32 -> mx:e2m1 is offered twice"},
      {"no-name", "`block` is null"},
      {"no-function", "dequantize nvfp4 -> f32 has no function"},
      {"options", "`options` is 4"},
      {"wide", "not to f64"},
      {"packing", "only elements of four bits can be packed"}};
  for (const auto& [offer, cause] : causes) {
    const Outcome list = with_block_offer(offer, "list targets");
    EXPECT_EQ(list.status, 2) << offer;
    EXPECT_THAT(list.err, testing::HasSubstr(cause));
  }
}

TEST(BlockPlugin, ATensorScaleIsPassedOnOnlyIfItIsStored) {
  const std::unique_ptr<Target> target = open_plugin(CASTCHECK_BLOCK_OFFERS);
  const auto said_for = [&](std::uint32_t input) {
    const BlockCodes question{{1}, {input}};
    return CallBuffers::of_this_thread()
        .call(*target, parse_block_cell("quantize f32 -> nvfp4:t=amax"), {}, question)
        .tensor_scale;
  };
  EXPECT_EQ(said_for(0x3F800000), 0x40400000U);
  EXPECT_EQ(said_for(0), std::nullopt);
}

TEST(BlockPlugin, AFailedCallIsAFinding) {
  const std::map<std::string, std::string> findings = {{"error", "returned error 7"},
                                                       {"overrun", "past the end of its elements"},
                                                       {"hang", "  hang: "}};
  for (const auto& [offer, finding] : findings) {
    const Outcome run = with_block_offer(offer, "run --level quick --suite block --timeout 0.2");
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_THAT(run.out, testing::HasSubstr(finding));
  }
}

}  // namespace
}  // namespace castcheck::test
