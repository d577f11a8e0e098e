#include "harness/checks/device/ir_review.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/text/values.h"
#include "model/device_names.h"
#include "model/names.h"
#include "reference/device/operations.h"
#include "reference/device/vcast_rules.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

std::string shaped_type_text(Format format, const std::vector<std::size_t>& shape) {
  std::string text;
  for (const std::size_t size : shape)
    text += (size == kUnknownSize ? "?" : std::to_string(size)) + 'x';
  return printable(text, 200).append(name(format));
}

// A size that is not known yet agrees with any other.
Vcast with_agreeing_sizes(Vcast cast) {
  std::vector<std::size_t>& source = cast.source.shape;
  for (std::size_t i = 0; i < std::min(cast.shape.size(), kHighestRank); ++i) {
    const std::size_t from = i < cast.transpose.size() ? cast.transpose[i] : i;
    if (from >= source.size()) continue;
    const bool is_broadcast = std::count(cast.broadcast.begin(), cast.broadcast.end(), i) > 0;
    if (source[from] == kUnknownSize) source[from] = is_broadcast ? 1 : cast.shape[i];
    if (cast.shape[i] == kUnknownSize) cast.shape[i] = source[from];
  }
  return cast;
}

class IrReviewer {
 public:
  IrReviewer(const IrCast& found, Product product)
      : found_(found),
        product_(product),
        ruling_(reference::rule_on(with_agreeing_sizes(found.cast), product)),
        ctrl_(reference::ctrl_at(Start::compiled, product)) {}

  IrReview review(const std::vector<std::string>& inputs) {
    const Vcast& cast = found_.cast;
    review_.text =
        fmt::format("{} -> {}  {}{}\n", shaped_type_text(cast.source.format, cast.source.shape),
                    shaped_type_text(cast.to, cast.shape), name(ruling_.round),
                    cast.cast == CastKind::cast_signed ? "" : fmt::format("  {}", name(cast.cast)));
    add_verdict();
    if (ruling_.refusal) return review_;
    if (ruling_.from != cast.source.format || ruling_.to != cast.to)
      add_row("read as", fmt::format("{} -> {}", name(ruling_.from), name(ruling_.to)));
    if (cast.cast == CastKind::bitcast) {
      add_row("saturation", "none: the bits are copied, whatever they hold");
    } else {
      add_special_cases();
    }
    for (const std::string& input : inputs) add_row("input", result_text(input));
    return review_;
  }

 private:
  void add_row(std::string_view label, std::string_view text) {
    review_.text += fmt::format("  {:<12}{}\n", label, text);
  }

  void warn(std::string_view text) {
    ++review_.warnings;
    add_row("warning", text);
  }

  void refuse(std::string_view cause) {
    review_.refused = true;
    add_row("verifier", fmt::format("REFUSES: {}", cause));
  }

  void add_verdict() {
    const Vcast& cast = found_.cast;
    if (ruling_.refusal) return refuse(*ruling_.refusal);
    if (const auto& result = found_.result_type;
        result && (result->format != cast.to || result->shape != cast.shape)) {
      refuse("the result's type, " + shaped_type_text(result->format, result->shape) +
             ", is not that of outs");
    }
    for (const Dispute& dispute : ruling_.disputes) {
      if (dispute.by_verifier) refuse(dispute.text);
    }
    if (!review_.refused) {
      add_row("verifier", ruling_.verified->in_software
                              ? "accepts; the compiler builds it from several instructions"
                              : "accepts; it is one instruction");
    }
    if (!review_.refused && !is_documented_vcast(cast.source.format, cast.to, ruling_.round))
      add_row("note", "disputed: the vendor's documents lack this path");
  }

  Outcome outcome_for(std::uint64_t code) const {
    Vcast one = found_.cast;
    one.source = vector_of(one.source.format, {code});
    one.shape = {1};
    one.broadcast = one.transpose = {};
    reference::Core core{ctrl_};
    return reference::vcast(core, product_, one);
  }

  std::string value_for(std::uint64_t code) const {
    const Outcome outcome = outcome_for(code);
    return value_text(ruling_.to, outcome.result.codes[0]) + (outcome.open[0] ? " (open)" : "");
  }

  void add_special_cases() {
    const Format from = ruling_.from;
    const reference::SaturationChoice choice =
        choose_saturation(ctrl_, from, ruling_.to, ruling_.round, found_.cast.saturate);
    const Conversion& cell = choice.conversion;
    add_row("saturation",
            fmt::format("{}: {}{}", on_off(cell.saturate), choice.reason,
                        choice.argument_ignored ? "; enable_saturate is ignored" : ""));
    const bool wraps = is_integer(cell.to) && !cell.saturate;
    std::string overflow;
    for (const bool negative : {false, true}) {
      const std::uint64_t extreme = reference::largest_code(from, negative);
      if (reference::convert(cell, extreme).case_class != CaseClass::overflow) continue;
      overflow += fmt::format("{}{} the range gives {}", overflow.empty() ? "" : "; ",
                              negative ? "below" : "above", value_for(extreme));
    }
    const std::string low_bits = fmt::format("keeps its low {} bits", info(cell.to).bits);
    add_row("overflow", overflow.empty() ? "cannot happen" : wraps ? "wraps" : overflow);
    add_row("infinity", !has_infinity(from)
                            ? fmt::format("{} has none", name(from))
                            : fmt::format("inf gives {}; -inf gives {}",
                                          value_for(reference::infinity_code(from, false)),
                                          value_for(reference::infinity_code(from, true))));
    add_row("NaN", has_nan(from) ? "gives " + value_for(reference::nan_code(from, false))
                                 : fmt::format("{} has none", name(from)));
    if (wraps && !overflow.empty())
      warn(fmt::format("wraps: a value outside {} {}", name(cell.to), low_bits));
    if (ruling_.may_round_twice) warn("may round twice, so an inexact result is open");
  }

  std::string result_text(const std::string& input) const try {
    const ParsedValue value = parse_value(ruling_.from, input);
    const Outcome outcome = outcome_for(value.code);
    const std::uint64_t result = outcome.result.codes[0];
    return fmt::format(
        "{}{} gives {} (0x{}){}", input,
        value.rounded ? fmt::format(", as {},", value_text(ruling_.from, value.code)) : "",
        value_text(ruling_.to, result), hex_code(ruling_.to, result),
        !outcome.open[0]         ? ""
        : outcome.only_sign_open ? "; its sign is open"
                                 : "; open");
  } catch (const std::invalid_argument& error) {
    return error.what();
  }

  const IrCast& found_;
  Product product_;
  reference::VcastRuling ruling_;
  reference::Ctrl ctrl_;
  IrReview review_;
};

}  // namespace

IrReview review_ir_cast(const IrCast& found, Product product,
                        const std::vector<std::string>& inputs) {
  return IrReviewer(found, product).review(inputs);
}

}  // namespace castcheck
