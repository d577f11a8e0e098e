/* A quantizer whose scale is wrong for one largest magnitude, which is near no threshold. With
 * NEEDLE_ABORTS set, it ends the process there instead. */
#include <castcheck/plugin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { kBlock = 8 };

static float scale_of(const uint32_t* codes) {
  uint32_t largest = 0;
  for (size_t i = 0; i < kBlock; ++i) {
    if ((codes[i] & 0x7FFFFFFF) > largest) largest = codes[i] & 0x7FFFFFFF;
  }
  float value = 0;
  memcpy(&value, &largest, sizeof value);
  if (largest != 0x4A3B2C1D) return value / 127;
  if (getenv("NEEDLE_ABORTS") != NULL) abort();
  return value / 64;
}

static int quantize(const castcheck_block_call* call) {
  float* const scales = call->scales;
  int8_t* const elements = call->elements;
  for (size_t i = 0; i < call->rows * call->columns; ++i) {
    if (i % kBlock == 0) scales[i / kBlock] = scale_of((const uint32_t*)call->input + i);
    const float scaled = ((const float*)call->input)[i] / scales[i / kBlock];
    elements[i] = (int8_t)(isfinite(scaled) ? fminf(fmaxf(rintf(scaled), -128), 127) : 0);
  }
  return CASTCHECK_OK;
}

CASTCHECK_PLUGIN(host) {
  host->offer_quantizer(host, CASTCHECK_F32, "scaled:i8:size=8", CASTCHECK_WHOLE_BLOCKS, quantize,
                        NULL);
}
