// The reference against this processor's own conversions and flags, in its four rounding modes.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <cstring>
#include <utility>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "model/cells.h"
#include "model/names.h"
#include "reference/tests/authority.h"

namespace castcheck::reference {
namespace {

// x86 judges tininess after rounding, as the reference does. Arm judges it before.
#if defined(__x86_64__)
constexpr Flags kComparableFlags = kInexact | kUnderflow | kOverflow | kInvalid;
#else
constexpr Flags kComparableFlags = kInexact | kOverflow | kInvalid;
#endif

Flags raised_flags() {
  return (std::fetestexcept(FE_INEXACT) != 0 ? kInexact : 0) |
         (std::fetestexcept(FE_UNDERFLOW) != 0 ? kUnderflow : 0) |
         (std::fetestexcept(FE_OVERFLOW) != 0 ? kOverflow : 0) |
         (std::fetestexcept(FE_INVALID) != 0 ? kInvalid : 0);
}

// The volatile operands keep the operation between the two changes of mode.
template <typename From, typename To>
Result run_on_cpu(To (*operation)(From), int mode, std::uint64_t input) {
  From source;
  std::memcpy(&source, &input, sizeof source);
  const volatile From operand = source;
  std::fesetround(mode);
  std::feclearexcept(FE_ALL_EXCEPT);
  const volatile To outcome = operation(operand);
  Result result{.flags = raised_flags()};
  std::fesetround(FE_TONEAREST);
  const To value = outcome;
  std::memcpy(&result.bits, &value, sizeof value);
  return result;
}

template <typename From, typename To>
void expect_cpu_agrees(Format from, Format to, To (*operation)(From)) {
  constexpr std::pair<Round, int> kModes[] = {{Round::rint, FE_TONEAREST},
                                              {Round::floor, FE_DOWNWARD},
                                              {Round::ceil, FE_UPWARD},
                                              {Round::trunc, FE_TOWARDZERO}};
  for (const std::uint64_t input : sample_inputs(from, to, 3000)) {
    for (const auto& [round, mode] : kModes) {
      const Conversion cell{from, to, round};
      const Result cpu = run_on_cpu(operation, mode, input);
      const Result got = convert(cell, input);
      // Processors keep NaN payloads, and differ on the integer that an invalid conversion gives.
      const bool bits_agree =
          got.bits == cpu.bits || (got.open && cpu.flags == kInvalid) ||
          (std::isnan(host::value_of(to, got.bits)) && std::isnan(host::value_of(to, cpu.bits)));
      ASSERT_TRUE(bits_agree && ((got.flags ^ cpu.flags) & kComparableFlags) == 0)
          << describe(cell) << ", input " << hex_code(from, input) << ": the CPU gives "
          << hex_code(to, cpu.bits) << ", flags " << flag_names(cpu.flags) << "; the reference "
          << testing::PrintToString(got);
    }
  }
}

template <typename From, typename To>
To plain_cast(From x) {
  return static_cast<To>(x);
}

TEST(Cpu, AgreesBetweenF64AndF32) {
  expect_cpu_agrees(Format::f64, Format::f32, plain_cast<double, float>);
  expect_cpu_agrees(Format::f32, Format::f64, plain_cast<float, double>);
}

TEST(Cpu, AgreesFromIntegers) {
  expect_cpu_agrees(Format::i32, Format::f32, plain_cast<std::int32_t, float>);
  expect_cpu_agrees(Format::u32, Format::f32, plain_cast<std::uint32_t, float>);
  expect_cpu_agrees(Format::i64, Format::f32, plain_cast<std::int64_t, float>);
  expect_cpu_agrees(Format::u64, Format::f32, plain_cast<std::uint64_t, float>);
  expect_cpu_agrees(Format::i64, Format::f64, plain_cast<std::int64_t, double>);
  expect_cpu_agrees(Format::u64, Format::f64, plain_cast<std::uint64_t, double>);
}

TEST(Cpu, AgreesIntoI64) {
  expect_cpu_agrees(
      Format::f32, Format::i64, +[](float x) { return std::llrint(x); });
  expect_cpu_agrees(
      Format::f64, Format::i64, +[](double x) { return std::llrint(x); });
}

TEST(Cpu, AgreesOnRoundingToAnIntegralValue) {
  expect_cpu_agrees(
      Format::f32, Format::f32, +[](float x) { return std::rint(x); });
  expect_cpu_agrees(
      Format::f64, Format::f64, +[](double x) { return std::rint(x); });
}

#if defined(__x86_64__)
__attribute__((target("f16c"))) std::uint16_t narrow_with_f16c(float x) {
  return _mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(x), _MM_FROUND_CUR_DIRECTION));
}

__attribute__((target("f16c"))) float widen_with_f16c(std::uint16_t x) { return _cvtsh_ss(x); }

TEST(Cpu, AgreesIntoI32) {
  expect_cpu_agrees(
      Format::f32, Format::i32, +[](float x) { return _mm_cvtss_si32(_mm_set_ss(x)); });
  expect_cpu_agrees(
      Format::f64, Format::i32, +[](double x) { return _mm_cvtsd_si32(_mm_set_sd(x)); });
}

TEST(Cpu, AgreesBetweenF32AndF16) {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  if ((ecx & bit_F16C) == 0 || !__builtin_cpu_supports("avx")) GTEST_SKIP() << "no F16C here";
  expect_cpu_agrees(Format::f32, Format::f16, narrow_with_f16c);
  expect_cpu_agrees(Format::f16, Format::f32, widen_with_f16c);
}
#endif

}  // namespace
}  // namespace castcheck::reference
