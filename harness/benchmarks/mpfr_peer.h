// The baseline of the sweeps, for the benchmarks in C++ and in Python.
#pragma once

#include <cstdint>

// Rounds inputs from all over f32 to the precision and range of f16, and returns their number.
extern "C" std::uint32_t round_by_mpfr();
