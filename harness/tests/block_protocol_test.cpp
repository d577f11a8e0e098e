#include <gmock/gmock.h>

#include "harness/targets/process/protocol.h"
#include "model/elements.h"

namespace castcheck::protocol {
namespace {

std::string block_frame(std::string header, const std::string& payload) {
  header.resize(header.size() + 4);
  store_element(&header[header.size() - 4], 4, 0, payload.size());
  return header + payload;
}

Greeting block_greeting(const std::string& lines, char version = 5) {
  const std::string header = std::string("\211CASTCHK") + version + std::string(3, '\0');
  return parse_greeting(block_frame(header, '\n' + lines)).value();
}

template <class Action>
void expect_block_failure(Action action, const std::string& cause) {
  EXPECT_THAT(action, testing::ThrowsMessage<TargetFailure>(testing::HasSubstr(cause)));
}

// One row of three elements, in two blocks.
struct SmallBlockCall {
  Bytes scales = {0x7F, 0x80};
  Bytes elements = {0x21, 0x03};
  BlockCall call;

  explicit SmallBlockCall(std::string_view cell = "quantize f32 -> mx:e2m1:size=2 (packed)")
      : call{parse_block_cell(cell), 0, {3}, nullptr, scales.data(), elements.data()} {}

  void take(const std::string& kind, const std::string& payload) const {
    store_block_reply(parse_block_reply(block_frame("\211RE" + kind, payload), call).value(), call);
  }
};

TEST(BlockProtocol, ALineDeclaresEveryCombination) {
  const Greeting greeting = block_greeting(
      "f32 f16 rint off ieee\nquantize half,bf16 mxfp4,nvfp4 packed\r\n"
      "dequantize mxfp8 f32 widen whole-blocks\nquantize f32 nvfp4 or-fake");
  const std::vector<BlockCell>& cells = greeting.blocks.settled.cells();
  ASSERT_EQ(cells.size(), 5);
  EXPECT_EQ(name(cells[3]), "quantize bf16 -> nvfp4 (packed)");
  EXPECT_EQ(name(cells[4]), "dequantize mx:e4m3fn -> f32 (whole blocks)");
  EXPECT_EQ(greeting.blocks.settled.offer_for(cells[4]), (BlockOffer{2, true}));
  EXPECT_EQ(greeting.blocks.unsettled.size(), 1);
}

TEST(BlockProtocol, BadDeclarationsAreNamed) {
  expect_block_failure([] { block_greeting("quantize f32 mxfp4", 4); }, "need version 5");
  const std::map<std::string, std::string> causes = {
      {"fake-quantize f32 mxfp4", "expected fake-quantize FROM BLOCK TO"},
      {"quantize * mxfp4", "expected quantize FROM BLOCK"},
      {"quantize f32 mxfp4 flags", "unknown option 'flags'"},
      {"quantize f32 hif4 or-fake", "quantized from bf16"},
      {"dequantize mxfp4 f32 or-fake", "only for quantize"},
      {"dequantize mxfp4 f32 packed widen", "cannot be taken as values"},
      {"quantize f32 mxfp4\nquantize f32 mx:e2m1 packed", "offered twice"}};
  for (const auto& bad : causes)
    expect_block_failure([&] { block_greeting(bad.first); }, bad.second);
}

TEST(BlockProtocol, ARequestHasTheDocumentedBytes) {
  using namespace std::string_literals;
  const SmallBlockCall small("dequantize mx:e2m1:size=2 -> f16 (packed)");
  EXPECT_EQ(block_request(small.call, {7}),
            "\4\1\1\0\0\0\15\xFB\7\0\0\0\4\0\0\0"
            "1 3 1 2 - mx:e2m1:size=2 f16 e8m0 e2m1 4\n\x7F\x80\x21\3"s);
}

TEST(BlockProtocol, AReplyMayHoldCodesOrValues) {
  using namespace std::string_literals;
  const SmallBlockCall small;
  small.take("\xFB", "\xFE\xFC\1\2\x54\6");
  EXPECT_EQ(small.scales, (Bytes{1, 2}));
  EXPECT_EQ(small.elements, (Bytes{0x54, 6}));
  // Scales of 1 and 4 as f16, and elements of -1, 6 and 2 as i8.
  small.take("\21", "\2\xFC\0\x3C\0\x44\xFF\6\2"s);
  EXPECT_EQ(small.scales, (Bytes{0x7F, 0x81}));
  EXPECT_EQ(small.elements, (Bytes{0x7A, 4}));
}

TEST(BlockProtocol, BadRepliesAreNamed) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"\xFB", "", "answered short: 0 bytes"},
      {"\xFB", "\xFE\xFC\1\2\3",
       "short: 5 bytes where 2 formats, 2 x e8m0, 3 x e2m1 packed takes 6"},
      {"\xFB", std::string(99, '\1'), "answered long"},
      {"\xFC", "", "unknown format 252"},
      {"\xFB", "\32\xFC", "unknown format 26"},
      {"\xFB", "\xFC\xFC\1\2", "returned no scales"},
      {"\xFB", "\xFE\xFE\1\2\3\4four", "only t=amax"},
      {"\xFE", "\xFE\xFC\1\2\3\4\x10", "returned 10, which is no code of e2m1"},
      {"\21", "\xFE\xFC\1\2\3\4\5", "the i8 value 5, which e2m1 cannot hold"},
      {"\xFF", "it broke", "it broke"}};
  for (const auto& bad : cases)
    expect_block_failure([&] { SmallBlockCall().take(bad[0], bad[1]); }, bad[2]);
  expect_block_failure([] { SmallBlockCall("quantize f32 -> mxfp8").take("\xFB", ""); },
                       "packed nibbles, where e4m3fn has 8 bits");
}

}  // namespace
}  // namespace castcheck::protocol
