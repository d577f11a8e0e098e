// What the names of TestFloat's functions and rounding modes mean.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck::cli {

struct TestFloatFunction {
  std::string name;
  Format from = Format::f32;
  Format to = Format::f32;
  std::optional<Round> round;  // of a name such as f32_to_i32_r_minMag
  bool exact = false;          // of a name with _rx_ or _x
};

// Whether it is one of TestFloat's types, an underscore and a name, as all of its functions are.
bool looks_like_testfloat_function(std::string_view word);

// Throws for a function that is no conversion, or whose format castcheck lacks.
TestFloatFunction parse_testfloat_function(const std::string& word);

// "minMag" and the like, in any letter case.
std::optional<Round> testfloat_round(std::string_view mode);

}  // namespace castcheck::cli
