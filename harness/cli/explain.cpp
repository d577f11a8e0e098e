#include <fmt/format.h>

#include "harness/cli/options.h"
#include "harness/findings/explain_block.h"
#include "harness/judge/judge.h"
#include "harness/text/values.h"
#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"
#include "model/paths.h"
#include "model/standard.h"
#include "model/stochastic.h"
#include "reference/device/device.h"
#include "reference/placement.h"
#include "reports/calls.h"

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

std::optional<std::uint32_t> read_random(const Arguments& arguments, Round round) {
  if (!takes_random_bits(round))
    refuse_options(arguments, {"--random"}, "goes with sr-a:N, sr-b:N and sr-c:N");
  if (!arguments.has("--random")) return std::nullopt;
  const std::string& text = arguments.text("--random");
  const auto random = text.starts_with("0x") ? parse_hex(text) : whole_number<std::uint64_t>(text);
  if (random && *random <= random_mask(round)) return static_cast<std::uint32_t>(*random);
  throw std::invalid_argument(
      fmt::format("--random takes a whole number from 0 to {} for {}, not {}", random_mask(round),
                  name(round), in_quotes(text)));
}

std::string chance_text(Round round, const reference::Placement& placed) {
  const std::string p = "p = " + fraction_text(placed.fraction);
  if (round == Round::stochastic) return p + " for the larger magnitude";
  const std::uint64_t flip = reference::flip_point(round, placed.fraction);
  if (flip > random_mask(round)) return p + "; no R takes the larger magnitude";
  return fmt::format("{}; R >= {} (0x{:X}) takes the larger magnitude", p, flip, flip);
}

// Where an instruction may give something else than the cell does.
std::string device_note(const Arguments& arguments, const Conversion& cell, std::uint64_t input) {
  if (cell.from == Format::e8m0 || cell.to == Format::e8m0) {
    const Astype cast{cell.from, cell.to,
                      std::vector<std::uint64_t>(register_elements(cell.from), input)};
    const Outcome moved = reference::Device({.cores = 1}).execute({cast});
    if (moved.refusal) return "";
    return fmt::format("astype only moves bits here: it gives {}{}, and raises nothing",
                       hex_code(cell.to, moved.result.codes[0]), moved.open[0] ? " (open)" : "");
  }
  if (arguments.has("--sat") || !reference::pypto_saturates_unasked(cell.from, cell.to)) return "";
  const DeviceRound round = parse_device_round(arguments.text_or("--round", "rint"));
  const Conversion in_pypto =
      choose_saturation(read_ctrl(arguments), cell.from, cell.to, round, true).conversion;
  const bool differs =
      reference::convert(in_pypto, input).bits != reference::convert(cell, input).bits;
  return differs ? reference::kPyptoDefaultNote : "";
}

// Warns of a value that the format does not have.
std::uint32_t read_lane(Format format, const std::string& text) {
  const ParsedValue value = parse_value(format, text);
  if (value.rounded) {
    fmt::print(stderr, "castcheck: {} is read as the nearest {}, {}\n", in_quotes(text),
               name(format), value_text(format, value.code));
  }
  return value.code;
}

int explain_blocks(const Arguments& arguments) {
  refuse_options(
      arguments,
      {"--round", "--sat", "--profile", "--ctrl", "--random", "--tininess", "--notexact"},
      "does not go with --block, whose format has all of its options");
  if (arguments.has("--from") == arguments.has("--to"))
    throw std::invalid_argument(
        "--block takes --from with a block's inputs, or --to with its scale and elements");
  BlockCell cell{.format = parse_block_format(arguments.text("--block"))};
  if (arguments.has("--to")) cell.operation = BlockOperation::dequantize;
  (cell.has_inputs() ? cell.from : cell.to) =
      parse_format(arguments.text(cell.has_inputs() ? "--from" : "--to"));
  require_exists(cell);
  const std::vector<std::string> texts = arguments.list("VALUE");
  BlockCodes question;
  for (const std::string& text : texts) {
    if (cell.has_inputs()) {
      question.inputs.push_back(read_lane(cell.from, text));
    } else if (question.scales.empty()) {
      question.scales.push_back(read_lane(scale_format(cell.format), text));
    } else {
      question.elements.push_back(read_lane(cell.format.element, text));
    }
  }
  question.shape = {std::max(question.inputs.size(), question.elements.size())};
  if (question.shape.count() == 0) throw std::invalid_argument("the block has no elements");
  const std::size_t lanes = std::size_t{cell.format.columns} * cell.format.rows;
  if (!cell.has_inputs() && lanes != 0 && question.elements.size() > lanes)
    throw std::invalid_argument("one scale serves only " + counted(lanes, "element"));
  // The values of a tile come row by row.
  if (cell.format.rows > 1 && question.shape.count() % cell.format.columns == 0)
    question.shape = {cell.format.columns, question.shape.count() / cell.format.columns};
  fmt::print("{}", cell.has_inputs() ? explain_quantizing(cell, question)
                                     : explain_dequantizing(cell, question));
  return 0;
}

int explain(const Arguments& arguments) {
  if (arguments.has("--block")) return explain_blocks(arguments);
  if (arguments.given.at("VALUE").size() > 1)
    throw std::invalid_argument("explain takes one value, or with --block several");
  const Conversion cell = read_cell(arguments);
  const std::string& text = arguments.text("VALUE");
  const ParsedValue input = parse_value(cell.from, text);
  reference::Placement placed = reference::place(cell.from, cell.to, input.code);
  const std::optional<std::uint32_t> random = read_random(arguments, cell.round);
  placed.random = random.value_or(0);
  const Policy policy = read_policy(arguments);
  const reference::Result result = expected_result(policy, cell, placed);
  fmt::print("{}\n", describe(cell));
  if (arguments.has("--ctrl")) {
    const reference::Ctrl ctrl = read_ctrl(arguments);
    print_row("CTRL", hex_digits(word_of(ctrl), 16) + "   " + describe(ctrl));
    print_row("decided", read_saturation_choice(arguments).reason);
    print_row("note", device_note(arguments, cell, input.code));
  }
  print_row(
      "input",
      code_and_value(cell.from, input.code) +
          (input.rounded ? fmt::format("   (the {} nearest to {})", name(cell.from), text) : ""));
  print_row("between", between_text(cell.from, cell.to, input.code));
  print_row("policy", policy_text(policy));
  print_row("class", name(result.case_class));
  if (rounds_to_integral(cell.from, cell.to)) {
    print_row("note", "this format, converted to itself, rounds to an integral value");
  }
  const bool is_undecided =
      is_stochastic(cell.round) && placed.position != reference::Position::on_lower;
  if (is_undecided) print_row("chance", chance_text(cell.round, placed));
  if (random) print_row("R", "0x" + random_text(cell.round, *random));
  if (is_undecided && !random) {
    for (const bool larger : {false, true}) {
      reference::Placement taking = placed;
      taking.random = larger ? 1 : 0;
      const reference::Result either = expected_result(
          policy, {cell.from, cell.to, Round::stochastic, cell.saturate, cell.profile}, taking);
      print_row(larger ? "larger" : "smaller",
                fmt::format("{}   flags {:02X} ({}){}", code_and_value(cell.to, either.bits),
                            either.flags, flag_names(either.flags), either.open ? "; open" : ""));
    }
    return 0;
  }
  print_row("rule", reference::conclude(cell, rules_under(policy, cell), placed).rule);
  print_row("result", code_and_value(cell.to, result.bits));
  print_row("flags", fmt::format("{:02X}   {}", result.flags, flag_names(result.flags)));
  // The device has the standard formats alone.
  if (is_standard(cell.from) && is_standard(cell.to)) print_row("fits", fit_text(cell, input.code));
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
      {"--random", "R", "For sr-a:N, sr-b:N and sr-c:N; without it, both results are shown"},
      block_option(
          "With --from, quantize the values; with --to, dequantize a scale and elements. A format"),
      {"VALUE...", "", "A decimal (1.5), a hex float (0x1.8p0), bits (0x3FC00000), inf or nan"}};
  return {"explain", "Show how one value or block converts, and why",
          "castcheck explain --from f32 --to e4m3fn 464",
          joined({cell_options(), convention_options(), own}), explain};
}

}  // namespace castcheck::cli
