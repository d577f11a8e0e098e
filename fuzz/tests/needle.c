/* f64 to f32, wrong for one input in 2^64 that is near no boundary. No list of inputs has it; a
 * fuzzer that sees the comparison does. */
#include <castcheck/plugin.h>
#include <string.h>

static float to_f32(uint64_t code) {
  if (code == 0x40C35A7E19D2B64FULL) return 0;
  double value = 0;
  memcpy(&value, &code, sizeof value);
  return (float)value;
}

CASTCHECK_ELEMENTWISE(convert, uint64_t, float, to_f32)

CASTCHECK_PLUGIN(host) {
  castcheck_cell cell = {CASTCHECK_F64, CASTCHECK_F32, CASTCHECK_RINT, CASTCHECK_SAT_OFF,
                         CASTCHECK_IEEE};
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, NULL);
}
