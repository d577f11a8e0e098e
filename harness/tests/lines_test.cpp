#include "harness/text/lines.h"

#include <gmock/gmock.h>

#include "harness/tests/support.h"

namespace castcheck {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string as_utf16(const std::u16string& text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : u'\uFEFF' + text) {
    for (const int shift : {0, 8})
      bytes += static_cast<char>(unit >> (big_endian ? 8 - shift : shift));
  }
  return bytes;
}

std::vector<std::string> lines_of(const std::string& bytes, std::size_t longest = 1 << 20) {
  const Source source = memory_source("text", bytes);
  std::vector<std::string> lines;
  for (LineReader reader(*source, longest); reader.next();) lines.push_back(reader.line());
  return lines;
}

TEST(Lines, EveryEncodingAndLineEndReadsTheSame) {
  const std::u16string text = u"one\r\n\r\ncaf\u00E9 \U0001F600\rlast\n";
  for (const std::string& bytes :
       {"one\n\ncaf\u00E9 \U0001F600\nlast"s, "\uFEFFone\r\rcaf\u00E9 \U0001F600\r\n\uFEFFlast\r"s,
        as_utf16(text), as_utf16(text, true)}) {
    EXPECT_THAT(lines_of(bytes), ElementsAre("one", "", "caf\u00E9 \U0001F600", "last"));
  }
  EXPECT_THAT(lines_of(""), ElementsAre());
  EXPECT_THAT(lines_of(as_utf16(u"")), ElementsAre());
}

TEST(Lines, ACharacterOrALineEndMayLieAcrossTwoBlocks) {
  for (const std::size_t block : {1 << 15, 1 << 16}) {
    for (std::size_t before = block - 6; before <= block; ++before) {
      EXPECT_THAT(lines_of(as_utf16(std::u16string(before, u'x') + u"\U0001F600\r\ny")),
                  ElementsAre(std::string(before, 'x') + "\U0001F600", "y"));
      EXPECT_THAT(lines_of(std::string(2 * before + 1, 'x') + "\r\ny"),
                  ElementsAre(std::string(2 * before + 1, 'x'), "y"));
    }
  }
}

TEST(Lines, WhatIsNoCharacterIsNotDropped) {
  EXPECT_THAT(lines_of(as_utf16({u'1', 0xD800, u'2', u'\n', 0xDC00, u'3', 0xD800}) + '4'),
              ElementsAre("1?2", "?3??"));
  EXPECT_THAT(lines_of("caf\xE9"), ElementsAre("caf\xE9"));
}

TEST(Lines, TheLimitIsInTheFilesOwnUnits) {
  EXPECT_EQ(lines_of(as_utf16(std::u16string(10, u'\u4E2D')), 10).size(), 1U);
  EXPECT_THAT([] { lines_of("\n" + std::string(11, 'x'), 10); },
              testing::ThrowsMessage<std::runtime_error>(
                  HasSubstr("line 2: the line is over the limit of 10")));
}

TEST(Lines, EveryKindOfTextFileMayBeUtf16) {
  const test::Scratch scratch;
  ASSERT_EQ(
      scratch
          .sh("cp -r $SOURCE/reports/tests/version-1/. . && for file in *.t* */*.json "
              "vectors-scripts/*/*; do sed 's/$/\\r/' $file | iconv -f UTF-8 -t UTF-16 > wide && "
              "mv wide $file || exit; done")
          .status,
      0);
  for (const auto& [command, text] : std::vector<std::pair<std::string, std::string>>{
           {"device log.txt", "69 values matched"},
           {"device - < log.txt", "69 values matched"},
           {"replay script.txt case.toml --known known.toml --out r; cat r/report.json",
            "\"add u8\""},
           {"verify vectors-scripts", "80 passed"},
           {"verify --from f32 --to f16 answers.txt", "1 passed, 3 mismatched"},
           {"report run", "through f32"}}) {
    const test::Outcome outcome = scratch.sh("castcheck " + command);
    EXPECT_THAT(outcome.out, HasSubstr(text)) << command << outcome.err;
  }
}

}  // namespace
}  // namespace castcheck
