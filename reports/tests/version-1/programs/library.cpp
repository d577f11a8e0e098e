// A program as it was written for version 1's libraries. It names all that their headers declare.
#include <cstdio>

#include "castcheck/convert.h"
#include "castcheck/reference.h"

using namespace castcheck;

template <auto... kValues>
constexpr bool count_from_zero() {
  int next = 0;
  return ((static_cast<int>(kValues) == next++) && ...);
}

constexpr bool formats_keep_their_numbers() {
  using enum Format;
  return count_from_zero<f64, f32, f16, bf16, e5m2, e4m3fn, e5m2fnuz, e4m3fnuz, e3m2, e2m3, e2m1,
                         e1m2, hif4, e8m0, hif8, i4, u4, i8, u8, i16, u16, i32, u32, i64, u64,
                         boolean>();
}
static_assert(formats_keep_their_numbers());
static_assert(count_from_zero<Round::rint, Round::round, Round::floor, Round::ceil, Round::trunc,
                              Round::odd, Round::hybrid>());
static_assert(count_from_zero<Profile::ieee, Profile::ascend>());
static_assert(
    count_from_zero<CaseClass::nan, CaseClass::infinity, CaseClass::zero, CaseClass::overflow,
                    CaseClass::tiny, CaseClass::tie, CaseClass::rounded, CaseClass::exact>());
static_assert(count_from_zero<InstructionSet::portable, InstructionSet::sse4, InstructionSet::avx2,
                              InstructionSet::avx512>());
static_assert(kInexact == 1 && kUnderflow == 2 && kOverflow == 4 && kInvalid == 16);

int main() {
  const Conversion cell{parse_format("float"), parse_format("half"), parse_round("rne"), false,
                        parse_profile("ieee")};
  const float input = 65520;
  std::uint16_t outputs[3] = {};
  Flags flags = 0;
  convert(cell, &input, &outputs[0], 1);
  convert_with_flags(cell, &input, &outputs[1], &flags, 1, supported_instruction_sets().back());
  const Flags all =
      convert_accumulating_flags(cell, &input, &outputs[2], 1, best_instruction_set());
  const reference::Result exact = reference::convert(cell, 0x477FF000);

  const bool converts = outputs[0] == 0x7C00 && outputs[1] == 0x7C00 && outputs[2] == 0x7C00 &&
                        flags == 5 && all == 5 &&
                        exact == reference::Result{0x7C00, 5, CaseClass::overflow, false};
  const bool names = name(cell.to) == "f16" && name(cell.round) == "rint" &&
                     name(cell.profile) == "ieee" && name(exact.case_class) == "overflow" &&
                     name(InstructionSet::portable) == "portable";
  const bool works = converts && names && exists(cell) && element_size(cell.to) == 2;
  std::puts(works ? "works" : "broken");
  return works ? 0 : 1;
}
