// Limits Highway to the targets that InstructionSet names. Include it before any Highway header.
#pragma once

// SVE is left out, since its vectors cannot be members of a struct.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

// Without this, a flag such as -mavx2 would drop the lesser targets.
#define HWY_COMPILE_ALL_ATTAINABLE

#include <hwy/base.h>

// With a check around every access, kernels that are inlined whole take minutes to compile.
#if HWY_IS_ASAN
#undef HWY_FLATTEN
#define HWY_FLATTEN
#undef HWY_INLINE
#define HWY_INLINE inline
#endif
