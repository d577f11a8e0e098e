#include "impl/device/arithmetic.h"

#include "impl/device/ctrl.h"
#include "impl/device/integers.h"
#include "impl/device/refusal.h"
#include "impl/device/soft_float.h"

namespace castcheck::impl {
namespace {

// As an f64, for the kernels to round.
std::uint64_t unrounded_result(Operator op, Format format, std::uint64_t left,
                               std::uint64_t right) {
  const SoftFloat x = unpack_ieee(format, left);
  const SoftFloat y = unpack_ieee(format, right);
  return pack_f64(op == Operator::mul ? x * y : x + (op == Operator::sub ? -y : y));
}

std::uint64_t integer_result(Operator op, Format format, std::uint64_t left, std::uint64_t right,
                             bool clamps) {
  if (!clamps) {
    const std::uint64_t sum = op == Operator::sub ? left - right : left + right;
    return (op == Operator::mul ? left * right : sum) & code_mask(format);
  }
  const Int128 x = integer_value(format, left);
  const Int128 y = integer_value(format, right);
  if (op != Operator::mul) return clamped_code(format, op == Operator::sub ? x - y : x + y);
  // Only two large u64 have a product beyond Int128, and it is far out of range.
  if (std::min(x, y) >> 63 > 0) return code_mask(format);
  return clamped_code(format, x * y);
}

}  // namespace

Computed calculate(const Arithmetic& arithmetic, std::uint64_t ctrl, Product product,
                   InstructionSet set) {
  const auto& [op, format, left, right] = arithmetic;
  require_known("operator", op, Operator::mul);
  require_known(format);
  const bool floating = format == Format::f16 || format == Format::bf16 || format == Format::f32;
  if (!floating && !is_whole_byte_integer(format)) {
    refuse(op, " does not take ", format, "; it takes f16 bf16 f32 i8 u8 i16 u16 i32 u32 i64 u64");
  }
  if (left.size() != right.size()) {
    refuse(op, " needs operands of one length, not ", left.size(), " and ", right.size());
  }
  const bool saturates = arithmetic_saturates(ctrl, format, product);
  std::vector<std::uint64_t> codes(left.size());
  for (std::size_t i = 0; i < codes.size(); ++i) {
    codes[i] = floating ? unrounded_result(op, format, left[i], right[i])
                        : integer_result(op, format, left[i], right[i], saturates);
  }
  if (!floating) return {vector_of(format, std::move(codes))};
  // A saturating conversion treats infinity, NaN and the overflow flag just as arithmetic does.
  return convert_codes({Format::f64, format, Round::rint, saturates, Profile::ascend}, codes, set);
}

}  // namespace castcheck::impl
