#include "model/device_names.h"
#include "model/format.h"
#include "reference/decode.h"
#include "reference/device/operations.h"
#include "reference/signed.h"

namespace castcheck::reference {
namespace {

bool has_arithmetic(Format format) {
  return format == Format::f16 || format == Format::bf16 || format == Format::f32 ||
         (is_integer(format) && info(format).bits >= 8);
}

bool arithmetic_saturates(const Ctrl& ctrl, Product product, Format format) {
  if (is_integer(format)) return ctrl.saturates(SaturationFlag::integer);
  const bool a2_or_a3 = product == Product::atlas_a2 || product == Product::atlas_a3;
  const bool governed = format == Format::f16 || (format == Format::bf16 && a2_or_a3);
  return governed && ctrl.saturates(SaturationFlag::floating) && ctrl.global_mode;
}

Value apply(Operator op, const Value& a, const Value& b) {
  if (op == Operator::mul) return product(a, b);
  return sum(a, op == Operator::sub ? negated(b) : b);
}

}  // namespace

Outcome arithmetic(Core& core, Product product, const Arithmetic& op) {
  const std::string instruction(name(op.op));
  if (!has_arithmetic(op.format)) {
    return refused(instruction + " does not take " + std::string(name(op.format)) +
                   "; it takes f16 bf16 f32 i8 u8 i16 u16 i32 u32 i64 u64");
  }
  if (op.left.size() != op.right.size()) {
    return refused(instruction + " needs operands of one length, not " +
                   std::to_string(op.left.size()) + " and " + std::to_string(op.right.size()));
  }
  const bool saturate = arithmetic_saturates(core.ctrl, product, op.format);
  std::vector<std::uint64_t> codes;
  for (std::size_t i = 0; i < op.left.size(); ++i) {
    const Value exact = apply(op.op, decode(op.format, op.left[i]), decode(op.format, op.right[i]));
    const Result result = round_to(op.format, exact, saturate);
    if ((result.flags & kOverflow) != 0) core.status = Status::set;
    codes.push_back(result.bits);
  }
  return {.result = vector_of(op.format, std::move(codes))};
}

}  // namespace castcheck::reference
