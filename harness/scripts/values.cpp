#include "harness/scripts/values.h"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "harness/scripts/words.h"
#include "harness/text/values.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

// Such as 0010 from a hex dump, or the end of 40,000: as a decimal it would be misread.
bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

// 010 is ten, sixteen, eight or two. 07 is the same in any base that it could be.
void require_plain_decimal(std::string_view what, std::string_view text, std::uint64_t value) {
  if (value < 10 || !has_leading_zero(text)) return;
  throw std::invalid_argument(
      fmt::format("{} has a leading zero in {}; write a decimal without it, or hex after 0x", what,
                  in_quotes(text)));
}

// 3E00, 1E5 or 3e00 from a hex dump would be read as a power of ten. 1e5 is how people write one,
// unless it has just the width of a code.
bool may_be_bare_hex(Format format, std::string_view text) {
  const std::size_t e = text.find_first_not_of("0123456789");
  if (e == 0 || e >= text.size() - 1 || (text[e] != 'e' && text[e] != 'E') ||
      text.find_first_not_of("0123456789", e + 1) != std::string_view::npos) {
    return false;
  }
  return text[e] == 'E' || text[0] == '0' || has_leading_zero(text.substr(e + 1)) ||
         text.size() == 2 * element_size(format);
}

void require_one_reading(Format format, std::string_view text) {
  const auto refusal = [&](const std::string& why) {
    return std::invalid_argument(in_quotes(text) + " " + why);
  };
  if (has_leading_zero(text)) {
    throw refusal("has a leading zero; write bits after 0x, and numbers without commas");
  }
  if (may_be_bare_hex(format, text)) {
    const std::size_t e = text.find_first_of("eE");
    throw refusal(fmt::format(
        "may be hex or a power of ten; write 0x{} for bits, or {}.0{} for the number",
        printable(text, 20), printable(text.substr(0, e), 20), printable(text.substr(e), 20)));
  }
  const bool is_hex_float = text.find_first_of(".pP") != std::string_view::npos;
  if (is_hex_float) return;
  if (text.starts_with("0X") && text.size() == 2 * element_size(format)) {
    throw refusal("may have Verilog's unknown digit X; write bits after a lower-case 0x");
  }
  if (is_float(format) && (text.starts_with('-') || text.starts_with('+')) &&
      lowercase(text.substr(1, 2)) == "0x") {
    throw refusal("may be bits or a number; bits have no sign, and a hex float ends as in p0");
  }
}

}  // namespace

std::string element_text(Format format, std::uint64_t code, Spelling spelling) {
  constexpr std::size_t kLongestShortDecimal = 12;
  if (code > code_mask(format)) return fmt::format("{}0x{:X}", kRawPrefix, code);
  if (spelling != Spelling::bits) {
    if (format == Format::boolean) return code != 0 ? "true" : "false";
    std::string decimal = value_text(format, code);
    const bool is_short = decimal.size() <= kLongestShortDecimal && !decimal.ends_with("nan");
    if (spelling == Spelling::decimal || !is_float(format) || is_short) return decimal;
  }
  return "0x" + hex_code(format, code);
}

std::string list_text(Format format, std::span<const std::uint64_t> codes, Spelling spelling) {
  constexpr std::size_t kShortestRun = 4;
  std::string text = "[";
  for (std::size_t i = 0; i < codes.size();) {
    std::size_t run = 1;
    while (i + run < codes.size() && codes[i + run] == codes[i]) ++run;
    if (run < kShortestRun) run = 1;
    if (i > 0) text += ' ';
    text += element_text(format, codes[i], spelling);
    if (run > 1) text += fmt::format("*{}", run);
    i += run;
  }
  return text + "]";
}

std::uint64_t parse_count(std::string_view what, std::string_view text, std::uint64_t most) {
  const std::string prefix = lowercase(text.substr(0, 2));
  const int base = prefix == "0x" ? 16 : prefix == "0b" ? 2 : 10;
  const auto count = whole_number<std::uint64_t>(text.substr(base == 10 ? 0 : 2), base);
  if (count) require_plain_decimal(what, text, *count);
  if (count && *count <= most) return *count;
  throw std::invalid_argument(fmt::format("{} must be a whole number from 0 to {}, not {}", what,
                                          with_commas(most), in_quotes(text)));
}

int parse_signed(std::string_view what, std::string_view text) {
  if (const auto number = whole_number<int>(text, 10)) {
    require_plain_decimal(what, text, *number);
    return *number;
  }
  throw std::invalid_argument(
      fmt::format("{} must be a small decimal whole number, not {}", what, in_quotes(text)));
}

bool parse_truth(std::string_view text) {
  constexpr std::array<std::string_view, 6> kWords = {"on", "off", "true", "false", "1", "0"};
  return parse_choice("truth value", text, kWords) % 2 == 0;
}

std::uint64_t ValueReader::element(Format format, std::string_view text) {
  const std::string prefix = lowercase(text.substr(0, kRawPrefix.size()));
  if (prefix == kRawPrefix) return parse_count("a raw code", text.substr(kRawPrefix.size()));
  if (format == Format::boolean && !prefix.starts_with("0x")) return parse_truth(text) ? 1 : 0;
  require_one_reading(format, text);
  const ParsedValue value = parse_value(format, text);
  if (value.rounded && note_.empty() && value_text(format, value.code) != text) {
    note_ = fmt::format("{} is not a value of {}; read as 0x{} ({})", in_quotes(text), name(format),
                        hex_code(format, value.code), value_text(format, value.code));
  }
  return value.code;
}

std::vector<std::uint64_t> ValueReader::list(Format format, std::string_view text) {
  std::vector<std::uint64_t> codes;
  for_each_item(text, [&](std::string_view item) {
    const std::size_t star = item.find('*');
    const std::uint64_t count =
        star == std::string_view::npos ? 1 : parse_count("a repeat", item.substr(star + 1), most_);
    if (count == 0) {
      throw std::invalid_argument(in_quotes(item) +
                                  " repeats 0 times; the value comes before the *");
    }
    append(codes, count, element(format, item.substr(0, star)));
  });
  codes.shrink_to_fit();
  return codes;
}

std::vector<std::size_t> ValueReader::sizes(std::string_view what, std::string_view text) {
  std::vector<std::size_t> all;
  for_each_item(text, [&](std::string_view item) {
    spend(1);
    all.push_back(parse_count(fmt::format("each item of {}=[...]", what), item));
  });
  return all;
}

void ValueReader::append(std::vector<std::uint64_t>& codes, std::uint64_t count,
                         std::uint64_t code) {
  spend(count);
  codes.insert(codes.end(), count, code);
}

std::string ValueReader::take_note() { return std::exchange(note_, {}); }

void ValueReader::spend(std::uint64_t count) {
  if (count > most_ - spent_) {
    throw std::invalid_argument(
        fmt::format("a script holds at most {} elements; split it", with_commas(most_)));
  }
  spent_ += count;
}

}  // namespace castcheck
