#include "harness/vectors/hex_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/vectors/rows.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

bool has_hex_prefix(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

std::optional<HexWord> hex_digits_in(std::string_view text, bool is_dump) {
  HexWord word;
  for (const char c : text) {
    if (c == '_' && is_dump && word.digits > 0) continue;
    const char lower = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (c >= '0' && c <= '9') {
      word.value = word.value << 4 | (c - '0');
    } else if (lower >= 'a' && lower <= 'f') {
      word.value = word.value << 4 | (lower - 'a' + 10);
    } else if (lower == 'x' || lower == 'z' || c == '?') {
      word.unknown = true;
    } else {
      return std::nullopt;
    }
    ++word.digits;
  }
  if (word.digits == 0 || word.digits > 16) return std::nullopt;
  if (word.unknown) word.value = 0;
  return word;
}

}  // namespace

std::size_t hex_width(Format format) { return (info(format).bits + 3) / 4; }

std::optional<HexWord> hex_word(std::string_view text, bool is_dump) {
  const bool prefixed = text.size() > 2 && has_hex_prefix(text);
  std::optional<HexWord> word = hex_digits_in(text.substr(prefixed ? 2 : 0), is_dump);
  if (word) word->prefixed = prefixed;
  return word;
}

bool may_be_code(const HexWord& word, Format format) {
  return (word.prefixed || word.digits >= hex_width(format)) &&
         word.digits <= 2 * element_size(format);
}

HexWord flags_word(std::string_view text, bool is_dump, bool may_be_cut) {
  const std::optional<HexWord> word = hex_word(text, is_dump);
  if (!word || word->value > kTestFloatFlags || word->digits > 2 ||
      (may_be_cut && (word->digits < 2 || text == "0x"))) {
    throw BadLine(fmt::format("the flags {} are not two hex digits, 00 to 1F", in_quotes(text)));
  }
  return *word;
}

std::uint64_t address_in(std::string_view text) {
  const std::optional<HexWord> word = hex_digits_in(text.substr(1), true);
  if (word && !word->unknown && word->value >> 63 == 0) return word->value;
  throw BadLine(in_quotes(text) + " is not an address in hex digits, such as @1F0");
}

CodeColumn::Style CodeColumn::style_of(std::string_view text) {
  if (!has_hex_prefix(text)) return bare;
  return text[1] == 'x' ? lower_prefix : upper_prefix;
}

bool CodeColumn::has_two_readings(std::string_view text, Format format) const {
  if (!has_hex_prefix(text)) return false;
  const std::size_t length = text.size() - std::count(text.begin(), text.end(), '_');
  return length <= 2 * element_size(format) &&
         (length >= hex_width(format) || syntax_ == Syntax::dump_words);
}

bool CodeColumn::needs_style_for(std::string_view text) const {
  return has_two_readings(text, format_) && seen_ == decltype(seen_){};
}

void CodeColumn::note_style(std::string_view text, Format format) {
  const Style style = style_of(text);
  if (!seen_[style] && !has_two_readings(text, format) && hex_word(text, is_dump())) {
    seen_[style] = true;
  }
}

bool CodeColumn::has_unknown_second_digit(std::string_view text) {
  const Style style = style_of(text);
  if (seen_ == decltype(seen_){} && (style == upper_prefix || is_dump() || !parse_hex(text))) {
    seen_[bare] = true;
  }
  if (seen_[bare] != seen_[style]) return seen_[bare];
  throw BadLine(fmt::format(
      "the {} {} may be a short code after 0x, or Verilog's with an unknown digit; write all of "
      "the column in one style, with {} digits",
      what_, in_quotes(text), hex_width(format_)));
}

HexWord CodeColumn::read(std::string_view text, bool may_be_cut) {
  const std::size_t width = hex_width(format_);
  std::optional<HexWord> word = hex_word(text, is_dump());
  if (word && has_two_readings(text, format_)) {
    if (has_unknown_second_digit(text)) {
      word = hex_digits_in(text, is_dump());
    } else if (!word->prefixed) {
      word.reset();
    }
  }
  // The fixed width is what tells a code from a decimal number, a cut line or another format.
  const bool may_be_short =
      word && (word->prefixed || syntax_ == Syntax::dump_words) && !may_be_cut;
  if (!word || word->digits > 2 * element_size(format_) ||
      (word->digits < width && !may_be_short)) {
    throw BadLine(fmt::format("the {} {} is not {} bits in {} hex digit{}, such as {}{}{}", what_,
                              in_quotes(text), name(format_), width, width == 1 ? "" : "s",
                              is_dump() ? "" : "0x", hex_code(format_, 1),
                              may_be_cut ? "; is the file cut?" : ""));
  }
  const std::optional<std::uint64_t> checked = checked_code(format_, word->value);
  if (!checked) throw BadLine(stray_bits_text(format_, word->value));
  word->value = *checked;
  note_style(text, format_);
  return *word;
}

BadLine unknown_input(std::string_view text) {
  return BadLine(fmt::format("the input {} has an unknown digit (x or z), so it is no input",
                             in_quotes(text)));
}

}  // namespace castcheck
