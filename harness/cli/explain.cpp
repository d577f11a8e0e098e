#include <fmt/format.h>

#include "harness/cli/options.h"
#include "harness/judge/judge.h"
#include "harness/text/values.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/device/device.h"
#include "reference/placement.h"

namespace castcheck::cli {
namespace {

void print_row(std::string_view label, std::string_view text) {
  if (!text.empty()) fmt::print("  {:<9} {}\n", label, text);
}

std::string code_and_value(Format format, std::uint64_t code) {
  return hex_code(format, code) + "   " + value_text(format, code);
}

std::string fit_text(const Conversion& cell, std::uint64_t code) {
  const Overflows query{
      .source = {.format = cell.from}, .real = code, .target = {.format = cell.to}};
  const bool overflows = reference::Device().execute({query}).result.codes.at(0) != 0;
  return fmt::format("{} {} by `overflows`, which does not round",
                     overflows ? "no: outside" : "yes: within", name(cell.to));
}

int explain(const Arguments& arguments) {
  const Conversion cell = read_cell(arguments);
  const std::string& text = arguments.text("VALUE");
  const ParsedValue input = parse_value(cell.from, text);
  const auto [result, rule] =
      reference::conclude(cell, reference::place(cell.from, cell.to, input.code));

  fmt::print("{}\n", describe(cell));
  if (arguments.has("--ctrl")) {
    const reference::Ctrl ctrl = read_ctrl(arguments);
    print_row("CTRL", hex_digits(word_of(ctrl), 16) + "   " + describe(ctrl));
    print_row("decided", read_saturation_choice(arguments).reason);
  }
  print_row(
      "input",
      code_and_value(cell.from, input.code) +
          (input.rounded ? fmt::format("   (the {} nearest to {})", name(cell.from), text) : ""));
  print_row("between", between_text(cell.from, cell.to, input.code));
  print_row("class", name(result.case_class));
  if (rounds_to_integral(cell.from, cell.to)) {
    print_row("note", "this format, converted to itself, rounds to an integral value");
  }
  print_row("rule", rule);
  print_row("result", code_and_value(cell.to, result.bits));
  print_row("flags", fmt::format("{:02X}   {}", result.flags, flag_names(result.flags)));
  print_row("fits", fit_text(cell, input.code));
  if (result.open) {
    print_row(
        "open",
        fmt::format("{} lets another implementation answer differently{}", name(cell.profile),
                    never_open_flags(cell, result.flags) != 0 ? ", if it raises invalid" : ""));
  }
  return 0;
}

}  // namespace

Command explain_command() {
  const Options own = {
      {"VALUE", "", "A decimal (1.5), a hex float (0x1.8p0), bits (0x3FC00000), inf or nan"}};
  return {"explain", "Show how one value converts, and why",
          "castcheck explain --from f32 --to e4m3fn 464", joined({cell_options(), own}), explain};
}

}  // namespace castcheck::cli
