// A fixture that runs each test on both device models.
#pragma once

#include <gmock/gmock.h>

#include "impl/device/device.h"
#include "model/device_names.h"
#include "model/paths.h"
#include "reference/device/device.h"

namespace castcheck::device_rules {

using enum Format;
using castcheck::Outcome;
using testing::HasSubstr;
using testing::Not;
using Codes = std::vector<std::uint64_t>;
using Mode = DeviceRound;
using Flag = SaturationFlag;

constexpr std::uint64_t kReset = 0x1000000000000008;
constexpr std::uint64_t kAll = ~std::uint64_t{0};
constexpr std::uint64_t kLeastI64 = std::uint64_t{1} << 63;
// As f32.
constexpr std::uint64_t kOne = 0x3F800000;
constexpr std::uint64_t k65536 = 0x47800000;
constexpr std::uint64_t kInfinity = 0x7F800000;
constexpr std::uint64_t kNan = 0x7FC00000;

constexpr DataType kComplex64{DataType::Kind::complex, f32};
constexpr DataType kComplex128{DataType::Kind::complex, f64};

// Zero but for the given elements.
inline Codes register_of(Format format, const std::map<std::size_t, std::uint64_t>& elements) {
  Codes codes(register_elements(format));
  for (const auto& [index, code] : elements) codes.at(index) = code;
  return codes;
}

inline Astype astype_of(Format from, Format to, std::uint64_t first = 0) {
  return {.from = from, .to = to, .source = register_of(from, {{0, first}})};
}

inline Vcast vcast_of(Format from, Format to, const Codes& codes) {
  return {.source = vector_of(from, codes), .to = to, .shape = {codes.size()}};
}

template <class Cast, class Field, class Value>
Cast with(Cast cast, Field Cast::*field, const Value& value) {
  cast.*field = value;
  return cast;
}

inline Tensor addr_of(std::uint64_t code) { return vector_of(f32, Codes(8, code)); }

class DeviceRules : public testing::TestWithParam<std::string> {
 protected:
  void restart(const DeviceSetup& setup = {}) {
    reference_ = reference::Device(setup);
    impl_ = impl::Device(setup);
  }

  Outcome execute(const Operation& operation, std::uint32_t core = 0) {
    const Step step{operation, core};
    return GetParam() == "reference" ? reference_.execute(step) : impl_.execute(step);
  }

  Codes run(const Operation& operation, std::uint32_t core = 0) {
    const Outcome outcome = execute(operation, core);
    EXPECT_EQ(outcome.refusal.value_or(""), "");
    return outcome.result.codes;
  }

  std::uint64_t first(const Operation& operation, std::uint32_t core = 0) {
    return run(operation, core).at(0);
  }

  std::uint64_t ctrl(std::uint32_t core = 0) { return first(GetCtrl{}, core); }
  bool status(std::uint32_t core = 0) { return first(PeekStatus{}, core); }
  void set_bit(int bit, bool value) { run(SetCtrl{bit, bit, value}); }

  bool refuses(const Operation& operation, std::uint32_t core = 0) {
    const auto before = std::pair(ctrl(), status());
    const Outcome outcome = execute(operation, core);
    if (!outcome.refusal) return false;
    EXPECT_NE(*outcome.refusal, "");
    EXPECT_EQ(std::pair(ctrl(), status()), before) << *outcome.refusal;
    return true;
  }

  std::uint64_t cast(Format from, Format to, std::uint64_t code,
                     std::optional<bool> saturate = {}) {
    return first(with(astype_of(from, to, code), &Astype::saturate, saturate));
  }

  std::uint64_t calculate(Operator op, Format format, std::uint64_t x, std::uint64_t y) {
    return first(Arithmetic{op, format, {x}, {y}});
  }

  bool overflows(Format from, std::uint64_t code, Format to) {
    return first(Overflows{{.format = from}, code, 0, {.format = to}});
  }

 private:
  reference::Device reference_;
  impl::Device impl_;
};

}  // namespace castcheck::device_rules
