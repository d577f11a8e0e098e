/* RISC-V's conversion instructions, bits and flags, under riscv. It needs the Zfh and V extensions:
 * build it with -march=rv64gcv_zfh. */
#include "serve.h"

/* X(from, to, mode, assembly). The input is in a0, and so is the result. The mode `frm` stands for
 * the five that the register of that name can hold. */
#define READ(size) "fmv." size ".x ft0, a0; "
#define WRITE(size) "; fmv.x." size " a0, ft0"
#define WITH_INTEGER(X, format, letter, size, integer, word)             \
  X(format, integer, frm, READ(size) "fcvt." word "." letter " a0, ft0") \
  X(integer, format, frm, "fcvt." letter "." word " ft0, a0" WRITE(size))
#define WITH_INTEGERS(X, format, letter, size)     \
  WITH_INTEGER(X, format, letter, size, i32, "w")  \
  WITH_INTEGER(X, format, letter, size, u32, "wu") \
  WITH_INTEGER(X, format, letter, size, i64, "l")  \
  WITH_INTEGER(X, format, letter, size, u64, "lu")
/* One element of `wide` bits becomes one of `narrow` bits. */
#define NARROWING(name, wide, narrow)                                                   \
  "vsetivli zero, 1, e" wide ", m1, ta, ma; vmv.s.x v2, a0; vsetivli zero, 1, e" narrow \
  ", m1, ta, ma; " name " v1, v2; vmv.x.s a0, v1"
#define INSTRUCTIONS(X)                                       \
  WITH_INTEGERS(X, f16, "h", "h")                             \
  WITH_INTEGERS(X, f32, "s", "w")                             \
  WITH_INTEGERS(X, f64, "d", "d")                             \
  X(f16, f32, frm, READ("h") "fcvt.s.h ft0, ft0" WRITE("w"))  \
  X(f16, f64, frm, READ("h") "fcvt.d.h ft0, ft0" WRITE("d"))  \
  X(f32, f16, frm, READ("w") "fcvt.h.s ft0, ft0" WRITE("h"))  \
  X(f32, f64, frm, READ("w") "fcvt.d.s ft0, ft0" WRITE("d"))  \
  X(f64, f16, frm, READ("d") "fcvt.h.d ft0, ft0" WRITE("h"))  \
  X(f64, f32, frm, READ("d") "fcvt.s.d ft0, ft0" WRITE("w"))  \
  X(f16, i8, frm, NARROWING("vfncvt.x.f.w", "16", "8"))       \
  X(f16, u8, frm, NARROWING("vfncvt.xu.f.w", "16", "8"))      \
  X(f32, i16, frm, NARROWING("vfncvt.x.f.w", "32", "16"))     \
  X(f32, u16, frm, NARROWING("vfncvt.xu.f.w", "32", "16"))    \
  X(f32, f16, odd, NARROWING("vfncvt.rod.f.f.w", "32", "16")) \
  X(f64, f32, odd, NARROWING("vfncvt.rod.f.f.w", "64", "32"))

/* fflags has the protocol's bits. */
#define DEFINE(from, to, mode, assembly)                                              \
  static uint64_t from##_##to##_##mode(uint64_t code, uint64_t frm, uint8_t* flags) { \
    uint64_t fflags;                                                                  \
    __asm__("fsrm %2; fsflags zero; mv a0, %0; " assembly "; mv %0, a0; frflags %1"   \
            : "+r"(code), "=r"(fflags)                                                \
            : "r"(frm)                                                                \
            : "a0", "ft0");                                                           \
    *flags = fflags;                                                                  \
    return code;                                                                      \
  }
INSTRUCTIONS(DEFINE)

static void declare_all(const char* from, const char* to, const char* mode,
                        Instruction instruction) {
  const char* const modes[] = {"rne", "rtz", "rdn", "rup", "rmm"};
  if (strcmp(mode, "frm") != 0) {
    declare(from, to, mode, "off riscv flags", instruction, 0);
    return;
  }
  for (uint64_t frm = 0; frm < 5; ++frm)
    declare(from, to, modes[frm], "off riscv flags", instruction, frm);
}

#define DECLARE(from, to, mode, assembly) declare_all(#from, #to, #mode, from##_##to##_##mode);

int main(void) {
  INSTRUCTIONS(DECLARE)
  return serve("RISC-V instructions");
}
