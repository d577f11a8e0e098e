/* AArch64's conversion instructions, bits and flags, under arm and each set of its options. It
 * needs the FP16 and BF16 extensions: build it with -march=armv8.2-a+fp16+bf16. */
#include "serve.h"

/* X(from, to, mode, saturation, assembly). The input is in both x0 and v0, and the result is left
 * in x0. The mode `fpcr` stands for the four that FPCR can hold. */
#define FROM_V0 "; fmov x0, d0"
#define TO_INTEGER(X, from, to, sign, operands)  \
  X(from, to, rint, off, "fcvtn" sign operands)  \
  X(from, to, round, off, "fcvta" sign operands) \
  X(from, to, floor, off, "fcvtm" sign operands) \
  X(from, to, ceil, off, "fcvtp" sign operands)  \
  X(from, to, trunc, off, "fcvtz" sign operands)
#define WITH_INTEGERS(X, format, v0)                    \
  TO_INTEGER(X, format, i32, "s", " w0, " v0)           \
  TO_INTEGER(X, format, u32, "u", " w0, " v0)           \
  TO_INTEGER(X, format, i64, "s", " x0, " v0)           \
  TO_INTEGER(X, format, u64, "u", " x0, " v0)           \
  X(i32, format, fpcr, off, "scvtf " v0 ", w0" FROM_V0) \
  X(u32, format, fpcr, off, "ucvtf " v0 ", w0" FROM_V0) \
  X(i64, format, fpcr, off, "scvtf " v0 ", x0" FROM_V0) \
  X(u64, format, fpcr, off, "ucvtf " v0 ", x0" FROM_V0) \
  X(format, format, fpcr, off, "frintx " v0 ", " v0 FROM_V0)
#define INSTRUCTIONS(X)                              \
  WITH_INTEGERS(X, f16, "h0")                        \
  WITH_INTEGERS(X, f32, "s0")                        \
  WITH_INTEGERS(X, f64, "d0")                        \
  TO_INTEGER(X, f16, i16, "s", " h0, h0" FROM_V0)    \
  TO_INTEGER(X, f16, u16, "u", " h0, h0" FROM_V0)    \
  X(i16, f16, fpcr, off, "scvtf h0, h0" FROM_V0)     \
  X(u16, f16, fpcr, off, "ucvtf h0, h0" FROM_V0)     \
  X(f16, f32, fpcr, off, "fcvt s0, h0" FROM_V0)      \
  X(f16, f64, fpcr, off, "fcvt d0, h0" FROM_V0)      \
  X(f32, f16, fpcr, off, "fcvt h0, s0" FROM_V0)      \
  X(f32, f64, fpcr, off, "fcvt d0, s0" FROM_V0)      \
  X(f64, f16, fpcr, off, "fcvt h0, d0" FROM_V0)      \
  X(f64, f32, fpcr, off, "fcvt s0, d0" FROM_V0)      \
  X(f64, f32, odd, off, "fcvtxn s0, d0" FROM_V0)     \
  X(f32, bf16, fpcr, off, "bfcvt h0, s0" FROM_V0)    \
  X(i32, i16, rint, off, "xtn v0.4h, v0.4s" FROM_V0) \
  X(i32, i16, rint, on, "sqxtn h0, s0" FROM_V0)      \
  X(u32, u16, rint, on, "uqxtn h0, s0" FROM_V0)      \
  X(i32, u16, rint, on, "sqxtun h0, s0" FROM_V0)

static uint8_t flags_in(uint64_t fpsr) {
  return (fpsr & 0x01 ? INVALID : 0) | (fpsr & 0x04 ? OVERFLOW : 0) |
         (fpsr & 0x08 ? UNDERFLOW : 0) | (fpsr & 0x10 ? INEXACT : 0);
}

#define DEFINE(from, to, mode, sat, assembly)                                                  \
  static uint64_t from##_##to##_##mode##_##sat(uint64_t code, uint64_t fpcr, uint8_t* flags) { \
    uint64_t fpsr;                                                                             \
    __asm__("msr fpcr, %2; msr fpsr, xzr; mov x0, %0; fmov d0, x0; " assembly                  \
            "; mov %0, x0; mrs %1, fpsr"                                                       \
            : "+r"(code), "=r"(fpsr)                                                           \
            : "r"(fpcr)                                                                        \
            : "x0", "v0");                                                                     \
    *flags = flags_in(fpsr);                                                                   \
    return code;                                                                               \
  }
INSTRUCTIONS(DEFINE)

static void declare_all(const char* from, const char* to, const char* mode, const char* sat,
                        Instruction instruction) {
  enum { FZ16 = 1 << 19, MODE_SHIFT = 22, FZ = 1 << 24, DN = 1 << 25 };
  const char* const modes[] = {"rint", "ceil", "floor", "trunc"};
  for (int options = 0; options < 8; ++options) {
    const uint64_t fpcr =
        (options & 1 ? DN : 0) | (options & 2 ? FZ : 0) | (options & 4 ? FZ16 : 0);
    char rest[32];
    snprintf(rest, sizeof rest, "%s arm%s%s%s flags", sat, fpcr & DN ? "+dn" : "",
             fpcr & FZ ? "+fz" : "", fpcr & FZ16 ? "+fz16" : "");
    if (strcmp(mode, "fpcr") != 0) {
      declare(from, to, mode, rest, instruction, fpcr);
      continue;
    }
    for (uint64_t i = 0; i < 4; ++i)
      declare(from, to, modes[i], rest, instruction, fpcr | i << MODE_SHIFT);
  }
}

#define DECLARE(from, to, mode, sat, assembly) \
  declare_all(#from, #to, #mode, #sat, from##_##to##_##mode##_##sat);

int main(void) {
  INSTRUCTIONS(DECLARE)
  return serve("AArch64 instructions");
}
