// Tells one unexplained bug of a device or a scalar helper from another.
#include <bit>
#include <sstream>

#include "harness/judge/causes/check_diagnosis.h"
#include "harness/judge/causes/evidence.h"
#include "model/digest.h"
#include "reference/decode.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

std::uint64_t value_hash(Format format, std::uint64_t code) {
  return mix(std::bit_cast<std::uint64_t>(approximate_value(format, code)));
}

// Of a scalar helper, whatever their type.
std::optional<std::uint64_t> operands_hash(const Operation& operation) {
  if (const auto* op = std::get_if<Overflows>(&operation))
    return value_hash(op->source.format, op->real);
  if (const auto* op = std::get_if<Tiling>(&operation))
    return mix(value_hash(op->format, op->x)) + value_hash(op->format, op->y);
  if (const auto* op = std::get_if<IsFloatEqual>(&operation))
    return mix(value_hash(op->format, op->a)) + value_hash(op->format, op->b);
  return std::nullopt;
}

}  // namespace

OperandKind operand_kind(const Overflows& op) {
  const reference::Value value = reference::decode(op.source.format, op.real);
  if (!value.is_finite()) return value.is_nan() ? OperandKind::nan : OperandKind::infinity;
  if (value.is_zero()) return OperandKind::zero;
  const Format to = op.target.format;
  const reference::Exact limit =
      reference::decode(to, reference::largest_code(to, value.negative)).magnitude;
  if (limit < value.magnitude) return value.negative ? OperandKind::too_low : OperandKind::too_high;
  return value.magnitude < limit ? OperandKind::within : OperandKind::limit;
}

Cause unknown_check_cause(const CheckKey& check, std::span<const SampledScenario* const> failing,
                          double share) {
  constexpr double kWidespread = 0.05;
  std::istringstream name(check.name);
  std::string operation;
  std::string source;
  std::string arrow;
  std::string target;
  name >> operation >> source >> arrow >> target;

  const SampledScenario& first = *failing.front();
  const Operation& last = first.scenario.steps.back().operation;
  std::uint64_t trait = 0;  // that two findings must have in common, whatever else they share
  if (is_one_of<Overflows>(last)) {
    for (const SampledScenario* one : failing)
      trait |= 1U << static_cast<int>(
                   operand_kind(std::get<Overflows>(one->scenario.steps.back().operation)));
    trait = digest(first.difference, trait);
  }
  Cause cause{.story = "unknown:" + operation + kToldApartByMarks};
  const auto add_mark = [&](std::string_view kind, std::uint64_t hash) {
    cause.marks.push_back(static_cast<std::uint32_t>(digest(kind, hash + trait)));
  };
  const std::optional<std::uint64_t> operands = operands_hash(last);
  if (operands) add_mark("operands", *operands);
  const bool is_isolated = operands && share < kWidespread;
  if (arrow != "->") {
    if (!is_isolated) add_mark("operation", 0);
    return cause;
  }
  // Without the number of the element.
  if (!operands)
    add_mark("results", digest(first.difference.substr(first.difference.find(':') + 1)));
  if (is_isolated) return cause;
  add_mark("source", digest(source));
  add_mark("target", digest(target));
  return cause;
}

}  // namespace castcheck
