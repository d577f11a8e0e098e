#include "harness/device/script_values.h"

#include <fmt/core.h>

#include "harness/values/text.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {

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

}  // namespace castcheck
