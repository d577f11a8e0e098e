#include "harness/judge/judge.h"

#include "model/format.h"
#include "reference/encode.h"

namespace castcheck {

reference::Result under_policy(const Policy& policy, const Conversion& cell,
                               reference::Result exact) {
  // The class `tiny` is tininess before rounding.
  if (policy.tininess == Tininess::before && exact.case_class == CaseClass::tiny &&
      (exact.flags & kInexact) != 0 && !rounds_to_integral(cell.from, cell.to)) {
    exact.flags |= kUnderflow;
  }
  return exact;
}

bool same_result(const Policy& policy, Format format, std::uint64_t expected, std::uint64_t got) {
  if (got == expected) return true;
  return !policy.strict && got <= code_mask(format) && reference::is_nan_code(format, expected) &&
         reference::is_nan_code(format, got);
}

std::optional<CodeRange> same_results(const Policy& policy, Format format, std::uint64_t expected) {
  if (policy.strict || !reference::is_nan_code(format, expected)) return std::nullopt;
  const std::uint64_t sign = (code_mask(format) >> 1) + 1;
  const std::uint64_t nan = reference::nan_code(format, false);
  if (info(format).specials == Specials::ieee)
    return CodeRange{~sign, reference::infinity_code(format, false) + 1, sign - 1};
  return CodeRange{nan == reference::nan_code(format, true) ? ~std::uint64_t{0} : ~sign, nan, nan};
}

std::optional<Fault> judge(const Policy& policy, const Conversion& cell,
                           const reference::Result& expected, const Sample& answer) {
  const bool open = is_open(policy, expected);
  if (!open && !same_result(policy, cell.to, expected.bits, answer.got)) return Fault::value;
  if (policy.ignore_flags || !answer.flags) return std::nullopt;
  const Flags bound = open ? never_open_flags(cell, expected.flags) : 0xFF;
  return ((*answer.flags ^ expected.flags) & bound) != 0 ? std::optional(Fault::flags)
                                                         : std::nullopt;
}

}  // namespace castcheck
