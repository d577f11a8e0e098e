/* The x86 instructions VCVTPS2PH and VCVTPH2PS, in all four modes, with flags from MXCSR. */
#include <castcheck/plugin.h>
#include <cpuid.h>
#include <immintrin.h>
#include <string.h>

/* MXCSR with every exception masked and no flag set. */
static unsigned control_word(int round) {
  return _MM_MASK_MASK | (round == CASTCHECK_FLOOR   ? _MM_ROUND_DOWN
                          : round == CASTCHECK_CEIL  ? _MM_ROUND_UP
                          : round == CASTCHECK_TRUNC ? _MM_ROUND_TOWARD_ZERO
                                                     : _MM_ROUND_NEAREST);
}

static uint8_t flags_in(unsigned mxcsr) {
  return (mxcsr & _MM_EXCEPT_INEXACT ? CASTCHECK_INEXACT : 0) |
         (mxcsr & _MM_EXCEPT_UNDERFLOW ? CASTCHECK_UNDERFLOW : 0) |
         (mxcsr & _MM_EXCEPT_OVERFLOW ? CASTCHECK_OVERFLOW : 0) |
         (mxcsr & _MM_EXCEPT_INVALID ? CASTCHECK_INVALID : 0);
}

/* In assembly, because a compiler may move an intrinsic past the accesses to MXCSR. */
static __m128i convert_lanes(int narrowing, __m128i lanes, unsigned* mxcsr) {
  if (narrowing) {
    __asm__("ldmxcsr %1; vcvtps2ph $4, %0, %0; stmxcsr %1" : "+x"(lanes), "+m"(*mxcsr));
  } else {
    __asm__("ldmxcsr %1; vcvtph2ps %0, %0; stmxcsr %1" : "+x"(lanes), "+m"(*mxcsr));
  }
  return lanes;
}

static int convert(const castcheck_call* call) {
  const int narrowing = call->cell.from == CASTCHECK_F32;
  const size_t input_size = narrowing ? 4 : 2, output_size = narrowing ? 2 : 4;
  const size_t step = call->element_flags ? 1 : 4; /* the lanes share one MXCSR */
  for (size_t i = 0; i < call->count; i += step) {
    const size_t count = call->count - i < step ? call->count - i : step;
    unsigned mxcsr = control_word(call->cell.round);
    __m128i lanes = _mm_setzero_si128();
    memcpy(&lanes, (const char*)call->input + i * input_size, count * input_size);
    lanes = convert_lanes(narrowing, lanes, &mxcsr);
    memcpy((char*)call->output + i * output_size, &lanes, count * output_size);
    if (call->element_flags) call->element_flags[i] = flags_in(mxcsr);
    if (call->accumulated_flags) *call->accumulated_flags |= flags_in(mxcsr);
  }
  return CASTCHECK_OK;
}

static int has_f16c(void) {
  unsigned eax, ebx, ecx, edx;
  return __builtin_cpu_supports("avx") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_F16C;
}

CASTCHECK_PLUGIN(host) {
  const int modes[] = {CASTCHECK_RINT, CASTCHECK_FLOOR, CASTCHECK_CEIL, CASTCHECK_TRUNC};
  const int flags = CASTCHECK_ELEMENT_FLAGS | CASTCHECK_ACCUMULATED_FLAGS;
  if (!has_f16c()) {
    host->fail(host, "this processor lacks F16C");
    return;
  }
  host->set_name(host, "F16C");
  for (int i = 0; i < 4; ++i) {
    const castcheck_cell narrowing = {CASTCHECK_F32, CASTCHECK_F16, modes[i]};
    const castcheck_cell widening = {CASTCHECK_F16, CASTCHECK_F32, modes[i]};
    host->offer_cell(host, narrowing, flags, convert, NULL);
    host->offer_cell(host, widening, flags, convert, NULL);
  }
}
