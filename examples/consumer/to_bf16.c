/* A converter of this project's, as a plug-in. It flushes subnormals, which known.toml records. */
#include <castcheck/plugin.h>

static uint16_t to_bf16(uint32_t bits) {
  const uint32_t size = bits & 0x7FFFFFFF;
  if (size > 0x7F800000) return (bits >> 16) | 0x40;
  if (size < 0x00800000) return (bits >> 16) & 0x8000;
  const uint32_t odd = (bits >> 16) & 1;
  return (bits + 0x7FFF + odd) >> 16;
}

CASTCHECK_ELEMENTWISE(convert, uint32_t, uint16_t, to_bf16)

CASTCHECK_PLUGIN(host) {
  castcheck_cell cell = {CASTCHECK_F32, CASTCHECK_BF16, CASTCHECK_RINT, CASTCHECK_SAT_OFF,
                         CASTCHECK_IEEE};
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, NULL);
}
