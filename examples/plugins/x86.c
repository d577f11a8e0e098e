/* This processor's conversion instructions, bits and flags, under x86 and each of its options. */
#include <castcheck/plugin.h>
#include <cpuid.h>
#include <immintrin.h>

enum { SSE2, SSE41, F16C, AVX512, AVX512_BF16 };

/* X(from, to, saturation, extension, assembly). The input is in both rax and xmm0, and the result
 * is left in rax. The rounding mode is that of MXCSR. */
#define INSTRUCTIONS(X)                                                 \
  X(F32, F64, OFF, SSE2, "cvtss2sd %%xmm0, %%xmm0" FROM_XMM)            \
  X(F64, F32, OFF, SSE2, "cvtsd2ss %%xmm0, %%xmm0" FROM_XMM)            \
  X(F32, I32, OFF, SSE2, "cvtss2si %%xmm0, %%eax")                      \
  X(F32, I64, OFF, SSE2, "cvtss2si %%xmm0, %%rax")                      \
  X(F64, I32, OFF, SSE2, "cvtsd2si %%xmm0, %%eax")                      \
  X(F64, I64, OFF, SSE2, "cvtsd2si %%xmm0, %%rax")                      \
  X(I32, F32, OFF, SSE2, "cvtsi2ss %%eax, %%xmm0" FROM_XMM)             \
  X(I64, F32, OFF, SSE2, "cvtsi2ss %%rax, %%xmm0" FROM_XMM)             \
  X(I32, F64, OFF, SSE2, "cvtsi2sd %%eax, %%xmm0" FROM_XMM)             \
  X(I64, F64, OFF, SSE2, "cvtsi2sd %%rax, %%xmm0" FROM_XMM)             \
  X(I32, I16, ON, SSE2, "packssdw %%xmm0, %%xmm0" FROM_XMM)             \
  X(I16, I8, ON, SSE2, "packsswb %%xmm0, %%xmm0" FROM_XMM)              \
  X(I16, U8, ON, SSE2, "packuswb %%xmm0, %%xmm0" FROM_XMM)              \
  X(I32, U16, ON, SSE41, "packusdw %%xmm0, %%xmm0" FROM_XMM)            \
  X(F32, F32, OFF, SSE41, "roundss $4, %%xmm0, %%xmm0" FROM_XMM)        \
  X(F64, F64, OFF, SSE41, "roundsd $4, %%xmm0, %%xmm0" FROM_XMM)        \
  X(F32, F16, OFF, F16C, "vcvtps2ph $4, %%xmm0, %%xmm0" FROM_XMM)       \
  X(F16, F32, OFF, F16C, "vcvtph2ps %%xmm0, %%xmm0" FROM_XMM)           \
  X(F32, U32, OFF, AVX512, "vcvtss2usi %%xmm0, %%eax")                  \
  X(F32, U64, OFF, AVX512, "vcvtss2usi %%xmm0, %%rax")                  \
  X(F64, U32, OFF, AVX512, "vcvtsd2usi %%xmm0, %%eax")                  \
  X(F64, U64, OFF, AVX512, "vcvtsd2usi %%xmm0, %%rax")                  \
  X(U32, F32, OFF, AVX512, "vcvtusi2ss %%eax, %%xmm0, %%xmm0" FROM_XMM) \
  X(U64, F32, OFF, AVX512, "vcvtusi2ss %%rax, %%xmm0, %%xmm0" FROM_XMM) \
  X(U32, F64, OFF, AVX512, "vcvtusi2sd %%eax, %%xmm0, %%xmm0" FROM_XMM) \
  X(U64, F64, OFF, AVX512, "vcvtusi2sd %%rax, %%xmm0, %%xmm0" FROM_XMM) \
  X(F32, BF16, OFF, AVX512_BF16, "vcvtneps2bf16 %%xmm0, %%xmm0" FROM_XMM)
#define FROM_XMM "; movq %%xmm0, %%rax"

typedef uint8_t I8, U8;
typedef uint16_t F16, BF16, I16, U16;
typedef uint32_t F32, I32, U32;
typedef uint64_t F64, I64, U64;

/* MXCSR for a call, with no flag set. The offer's context holds DAZ and FTZ. */
static unsigned control_word(const castcheck_call* call) {
  const int round = call->cell.round;
  return *(const unsigned*)call->context | _MM_MASK_MASK |
         (round == CASTCHECK_FLOOR   ? _MM_ROUND_DOWN
          : round == CASTCHECK_CEIL  ? _MM_ROUND_UP
          : round == CASTCHECK_TRUNC ? _MM_ROUND_TOWARD_ZERO
                                     : _MM_ROUND_NEAREST);
}

static uint8_t raised_flags(void) {
  unsigned mxcsr;
  __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
  return (mxcsr & _MM_EXCEPT_INEXACT ? CASTCHECK_INEXACT : 0) |
         (mxcsr & _MM_EXCEPT_UNDERFLOW ? CASTCHECK_UNDERFLOW : 0) |
         (mxcsr & _MM_EXCEPT_OVERFLOW ? CASTCHECK_OVERFLOW : 0) |
         (mxcsr & _MM_EXCEPT_INVALID ? CASTCHECK_INVALID : 0);
}

/* In assembly, because a compiler may move an intrinsic past the accesses to MXCSR. */
#define DEFINE(from, to, saturation, extension, assembly)                     \
  static int from##_to_##to(const castcheck_call* call) {                     \
    const unsigned mxcsr = control_word(call);                                \
    __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr));                            \
    for (size_t i = 0; i < call->count; ++i) {                                \
      uint64_t code = ((const from*)call->input)[i];                          \
      __asm__ volatile("movq %%rax, %%xmm0; " assembly : "+a"(code)::"xmm0"); \
      ((to*)call->output)[i] = (to)code;                                      \
    }                                                                         \
    if (call->accumulated_flags) *call->accumulated_flags = raised_flags();   \
    return CASTCHECK_OK;                                                      \
  }
INSTRUCTIONS(DEFINE)

static int has(int extension) {
  unsigned eax, ebx, ecx, edx;
  switch (extension) {
    case SSE41: return __builtin_cpu_supports("sse4.1");
    case F16C:
      return __builtin_cpu_supports("avx") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
             ecx & bit_F16C;
    case AVX512: return __builtin_cpu_supports("avx512f");
    case AVX512_BF16:
      return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bf16");
    default: return 1;
  }
}

static void offer(castcheck_host* host, castcheck_cell cell, castcheck_convert_fn convert) {
  enum { DAZ = 0x0040, FTZ = 0x8000 };
  /* What is offered under ieee can also be judged under any other platform's profile. */
  static struct {
    const char* name;
    unsigned mxcsr;
  } profiles[] = {
      {"ieee", 0}, {"x86", 0}, {"x86+daz", DAZ}, {"x86+ftz", FTZ}, {"x86+daz+ftz", DAZ | FTZ}};
  const int modes[] = {CASTCHECK_RINT, CASTCHECK_FLOOR, CASTCHECK_CEIL, CASTCHECK_TRUNC};
  /* These instructions ignore MXCSR: they have one mode, and set no flag where ieee has one. */
  const int ignores_mxcsr = cell.saturate || cell.to == CASTCHECK_BF16;
  for (int profile = ignores_mxcsr; profile < 5; ++profile) {
    cell.profile = host->profile_named(host, profiles[profile].name);
    for (int mode = 0; mode < (ignores_mxcsr ? 1 : 4); ++mode) {
      cell.round = modes[mode];
      host->offer_cell(host, cell, CASTCHECK_ACCUMULATED_FLAGS, convert, &profiles[profile].mxcsr);
    }
  }
}

#define OFFER(from, to, saturation, extension, assembly)                           \
  if (has(extension)) {                                                            \
    const castcheck_cell cell = {CASTCHECK_##from, CASTCHECK_##to, CASTCHECK_RINT, \
                                 CASTCHECK_SAT_##saturation};                      \
    offer(host, cell, from##_to_##to);                                             \
  }

CASTCHECK_PLUGIN(host) {
  host->set_name(host, "x86 instructions");
  INSTRUCTIONS(OFFER)
}
