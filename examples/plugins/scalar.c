/* A scalar function as a plug-in. Only the last lines are castcheck's. */
#include <castcheck/plugin.h>
#include <math.h>

/* f32 to e2m1, to nearest even. */
static uint8_t to_e2m1(float x) {
  const float size = fabsf(x);
  const int code = (size > 0.25F) + (size >= 0.75F) + (size > 1.25F) + (size >= 1.75F) +
                   (size > 2.5F) + (size >= 3.5F) + (size > 5.0F);
  return signbit(x) ? code | 8 : code;
}

CASTCHECK_ELEMENTWISE(convert, float, uint8_t, to_e2m1)

CASTCHECK_PLUGIN(host) {
  castcheck_cell cell = {CASTCHECK_F32, CASTCHECK_E2M1, CASTCHECK_RINT, CASTCHECK_SAT_OFF,
                         CASTCHECK_IEEE};
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, NULL);
}
