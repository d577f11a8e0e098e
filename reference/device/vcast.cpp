#include "reference/decode.h"
#include "reference/device/operations.h"
#include "reference/device/vcast_rules.h"

namespace castcheck::reference {
namespace {

std::optional<std::string> refuse_elements(const Vcast& op) {
  const std::optional<std::size_t> count = element_count(op.source.shape);
  if (!count || !element_count(op.shape)) {
    return "the model holds tensors of up to " + std::to_string(kLargestTensor) + " elements";
  }
  if (count == op.source.codes.size()) return std::nullopt;
  return "the source's shape needs " + std::to_string(*count) + " elements, not " +
         std::to_string(op.source.codes.size());
}

// Of the source element behind element `at` of the result.
std::size_t source_index(const Vcast& op, std::size_t at) {
  std::array<std::size_t, kHighestRank> index{};
  for (std::size_t i = op.shape.size(); i-- > 0; at /= op.shape[i]) {
    index[op.transpose.empty() ? i : op.transpose[i]] = at % op.shape[i];
  }
  for (const std::size_t dimension : op.broadcast) index[dimension] = 0;
  std::size_t flat = 0;
  for (std::size_t i = 0; i < op.shape.size(); ++i) flat = flat * op.source.shape[i] + index[i];
  return flat;
}

}  // namespace

Outcome vcast(Core& core, Product product, const Vcast& op) {
  const VcastRuling ruling = rule_on(op, product);
  if (ruling.refusal) return refused(*ruling.refusal);
  if (const auto refusal = refuse_elements(op)) return refused(*refusal);
  const Conversion cell =
      choose_saturation(core.ctrl, ruling.from, ruling.to, ruling.round, op.saturate).conversion;
  const bool copies = op.cast == CastKind::bitcast;

  Outcome outcome = zeros(ruling.to, op.shape, *element_count(op.shape));
  outcome.disputes = ruling.disputes;
  outcome.only_sign_open = !copies && cell.from == Format::f32 && cell.to == Format::f32 &&
                           (product == Product::atlas_a2 || product == Product::atlas_a3);
  if (outcome.only_sign_open) outcome.why_open = "the vendor's table gives +0 for -0";
  if (ruling.may_round_twice) outcome.why_open = "the compiler's sequence may round twice";
  for (std::size_t at = 0; at < outcome.result.codes.size(); ++at) {
    const std::uint64_t input = op.source.codes[source_index(op, at)] & code_mask(cell.from);
    Result result = copies ? Result{input} : convert(cell, input);
    if (ruling.may_round_twice && (result.flags & kInexact) != 0) result.open = true;
    if (outcome.only_sign_open && decode(cell.to, result.bits).is_zero()) result.open = true;
    store_result(core, result, outcome, at);
  }
  return outcome;
}

}  // namespace castcheck::reference
