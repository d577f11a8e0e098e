#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/cases/inputs.h"
#include "harness/targets/process/process.h"
#include "harness/targets/process/protocol.h"
#include "harness/targets/process/values.h"
#include "model/elements.h"
#include "model/names.h"

namespace castcheck::protocol {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string sized(const std::string& header, const std::string& payload) {
  std::string size(4, '\0');
  store_element(size.data(), 4, 0, payload.size());
  return header + size + payload;
}

std::string greeting_of(const std::string& text) { return sized("\211CASTCHK\1\0\0\0"s, text); }

TEST(Protocol, AGreetingDeclaresProductsAfterAnyBanner) {
  const std::string bytes =
      "banner\n" + greeting_of("mine\nhalf,f32 hif8 * * * flags\r\nbf16 i8 rz on ieee widen\n");
  const Greeting greeting = parse_greeting(bytes).value();
  EXPECT_EQ(before_greeting(bytes), "banner\n");
  EXPECT_EQ(greeting.name, "mine");
  EXPECT_EQ(greeting.offers.size(), 2 * 26 + 1);
  EXPECT_EQ(greeting.offers.at({Format::f16, Format::hif8}).at(0), (Offer{0, true, false}));
  EXPECT_EQ(greeting.offers.at({Format::bf16, Format::i8, Round::trunc, true}).at(0),
            (Offer{1, false, true}));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(parse_greeting(bytes.substr(0, size))) << size;
  }
}

TEST(Protocol, BadGreetingsAreNamed) {
  const std::map<std::string, std::string> cases = {
      {sized("\211CASTCHK\7\0\0\0"s, ""), "version 7"},
      {greeting_of("\nmemory 00"), "needs version 6"},
      {greeting_of("\nf32 f16 rint off ieee name=a"), "needs version 4"},
      {sized("\211CASTCHK\4\0\0\0"s, "\nf32 f16 rint off ieee name="), "1 to 64 bytes"},
      {sized("\211CASTCHK\2\0\0\0"s, "\noperation ceil_div * *"), "need version 3"},
      {sized("\211CASTCHK\3\0\0\0"s, "\noperation peek_status * *"), "and no device"},
      {sized("\211CASTCHK\3\0\0\0"s, "\ndevice * boot"), "unknown start"},
      {"\211CASTCHK\1\0\0\0\377\377\377\377"s, "limit"},
      {std::string(kLongestText + 1, 'y'), "no greeting"},
      {greeting_of("\nf32 f16 rint"), "expected FROM TO"},
      {greeting_of("\nf32 f16 rint off ieee fast"), "unknown option 'fast'"},
      {greeting_of("\nf32 f16 rint off ieee") + "ready", "printed 'ready'"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse_greeting(bad.first); },
                ThrowsMessage<TargetFailure>(HasSubstr(bad.second)));
  }
}

TEST(Protocol, ARequestHasTheDocumentedBytes) {
  const std::uint16_t input = 0x7F81;
  const Call call{.cell = {Format::bf16, Format::i8, Round::trunc, true, Profile::ascend},
                  .input = &input,
                  .count = 1,
                  .flags_mode = FlagsMode::per_element};
  EXPECT_EQ(request(call, Profile::ascend, {7}), "\1\3\21\4\1\1\1\3\7\0\0\0\1\0\0\0\x81\x7F"s);
  EXPECT_EQ(request(call, Profile::ascend, {7, true, true}),
            "\1\3\21\4\1\1\1\1\7\0\0\0\1\0\0\0\0\0\x81\x7F"s);
}

TEST(Protocol, AReplyIsWholeOnlyAtItsLastByte) {
  const std::string bytes = sized("\211RE\17", "\xF8\x07\x10\x01");
  Bytes output(2);
  Bytes flags(2);
  const Call call{.cell = {Format::i8, Format::i4},
                  .output = output.data(),
                  .count = 2,
                  .flags_mode = FlagsMode::per_element,
                  .flags = flags.data()};
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(parse_reply(bytes.substr(0, size), call)) << size;
  }
  store_reply(parse_reply(bytes, call).value(), call);
  EXPECT_EQ(output, (Bytes{8, 7}));
  EXPECT_EQ(flags, (Bytes{kInvalid, kInexact}));
}

TEST(Protocol, SharedMemoryHoldsTheElementsAndTheResults) {
  const std::array<std::uint32_t, 2> inputs = {0x3F800000, 0x40000000};
  Call call{.cell = {Format::f32, Format::f16}, .input = inputs.data(), .count = 2};
  std::string bytes = "........abcdefgh";
  const Memory memory{bytes};
  EXPECT_EQ(request(call, Profile::ieee, {}, memory), "\x81\1\2\0\0\0\0\1\0\0\0\0\2\0\0\0"s);
  EXPECT_EQ(bytes.substr(0, 8), "\0\0\x80\x3F\0\0\0\x40"s);
  EXPECT_EQ(parse_reply("\211RE\2\4\0\0\0"s, call, memory).value().payload, "abcd");
  EXPECT_EQ(parse_reply(sized("\211RE\377", "no"), call, memory).value().payload, "no");
  EXPECT_THAT([&] { parse_reply(sized("\211RE\2", "abcd"), call, memory); },
              ThrowsMessage<TargetFailure>(HasSubstr("after a reply")));

  EXPECT_EQ(request(call, Profile::ieee, {}, {bytes, true})[0], '\xA1');
  EXPECT_EQ(parse_reply("\211RE\2\4\0\0\0"s, call, {bytes, true}).value().payload, "efgh");

  call.counts_up = true;
  EXPECT_EQ(request(call, Profile::ieee, {}, memory)[0], '\xC1');
  EXPECT_EQ(request(call, Profile::ieee, {}).substr(16), "\0\0\x80\x3F\1\0\x80\x3F"s);
}

// Long enough for the blocks that are taken at once, and for those that go through a kernel.
TEST(Protocol, ValuesAreReadInBulkAsTheyAreOneByOne) {
  using enum Format;
  for (const auto& [format, cell] : std::vector<std::pair<Format, Conversion>>{
           {f32, {f32, bf16}},
           {f32, {f32, i32}},
           {f64, {i32, f32}},
           {i64, {f32, u32}},
           {f32, {f32, boolean}},
           {i8, {f32, i4}},
           {f16, {f32, e4m3fnuz}},
           {f32, {f64, e8m0}},
           {f64, {f32, f16, Round::rint, false, Profile::x86}}}) {
    Codes values = thinned_inputs(format, cell.to, 1500, 1);
    for (const std::uint64_t repeated : {values.front(), values[values.size() / 3], values.back()})
      values.insert(values.end(), 2048, repeated);
    const Bytes elements = to_bytes(format, values);
    const auto read = [&, format = format, cell = cell](std::size_t first, std::size_t count) {
      Bytes codes(count * element_size(cell.to), 0xEE);
      std::vector<UncodedAnswer> uncoded;
      read_results(format, &elements[first * element_size(format)],
                   {.cell = cell, .output = codes.data(), .count = count, .uncoded = &uncoded});
      std::vector<std::optional<std::uint64_t>> results;
      for (const std::uint64_t code : to_codes(cell.to, codes)) results.emplace_back(code);
      for (const UncodedAnswer& answer : uncoded) results.at(answer.index).reset();
      return results;
    };
    const auto in_bulk = read(0, values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(in_bulk[i], read(i, 1)[0]) << describe(cell) << ' ' << hex_code(format, values[i]);
  }
}

TEST(Protocol, BadRepliesAreNamed) {
  const std::map<std::string, std::string> cases = {
      {sized("\211RE\2", "ab"), "answered short"},
      {sized("\211RE\2", "abcd") + "done\n", "printed 'done\\x0A'"},
      {sized("\211RE\32", ""), "unknown format 26"},
      {"\211RE\377\377\377\377\377", "limit"},
      {"\1\2", "starting 01 02"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse_reply(bad.first, {.count = 2}); },
                ThrowsMessage<TargetFailure>(HasSubstr(bad.second)));
  }
}

// The target replies while it reads, and the batch is far larger than both pipes.
TEST(Protocol, ALargeBatchDoesNotDeadlock) {
  const std::unique_ptr<Target> echo =
      open_process(R"(printf '\211CASTCHK\1\0\0\0\24\0\0\0\nu8 u8 rint off ieee'
                        dd bs=1 count=16 of=/dev/null 2>/dev/null
                        printf '\211RE\22\0\0\20\0'; cat)",
                   60);
  Bytes input(1 << 20);
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = i % 251;
  Bytes output(input.size());
  echo->convert({{Format::u8, Format::u8}, 0, input.data(), output.data(), input.size()});
  EXPECT_TRUE(output == input);
}

}  // namespace
}  // namespace castcheck::protocol
