/* A plug-in as it was written for version 1: a cell with both kinds of flags, a cell that rounds
 * twice, part of a device, and a scalar helper. */
#include <string.h>

#include "castcheck/plugin.h"

static uint16_t to_bf16(uint32_t x) {
  if ((x & 0x7FFFFFFF) > 0x7F800000) return (uint16_t)(x >> 16 | 0x40);
  return (uint16_t)((x + 0x7FFF + (x >> 16 & 1)) >> 16);
}

static uint16_t through_float(double x) {
  const float narrow = (float)x;
  uint32_t bits;
  memcpy(&bits, &narrow, sizeof bits);
  return to_bf16(bits);
}
CASTCHECK_ELEMENTWISE(f64_to_bf16, double, uint16_t, through_float)

static int bf16_to_f32(const castcheck_call* call) {
  if (strcmp(call->context, "context") != 0 || call->cell.to != CASTCHECK_F32) {
    return CASTCHECK_ERROR;
  }
  for (size_t i = 0; i < call->count; ++i) {
    const uint16_t x = ((const uint16_t*)call->input)[i];
    const int signals = (x & 0x7FC0) == 0x7F80 && (x & 0x3F) != 0;
    const uint8_t flags = signals ? CASTCHECK_INVALID : 0;
    ((uint32_t*)call->output)[i] = (uint32_t)x << 16;
    if (call->element_flags != NULL) call->element_flags[i] = flags;
    if (call->accumulated_flags != NULL) *call->accumulated_flags |= flags;
  }
  return CASTCHECK_OK;
}

static int operate(const castcheck_step* step, castcheck_reply* reply) {
  switch (step->operation) {
    case CASTCHECK_RESET:
      return step->product == CASTCHECK_ATLAS_A2 ? CASTCHECK_OK : CASTCHECK_UNSUPPORTED;
    case CASTCHECK_ADD:
      if (step->source.format != CASTCHECK_U8) return CASTCHECK_UNSUPPORTED;
      if (step->source.count != step->right.count) return CASTCHECK_REFUSED;
      for (; reply->count < step->source.count; ++reply->count) {
        const size_t i = reply->count;
        reply->codes[i] = (step->source.codes[i] + step->right.codes[i]) & 0xFF;
      }
      return CASTCHECK_OK;
    default:
      if (step->type != CASTCHECK_U32 || step->y == 0) return CASTCHECK_UNSUPPORTED;
      reply->codes[reply->count++] = step->x / step->y;
      return CASTCHECK_OK;
  }
}

CASTCHECK_PLUGIN(host) {
  static char context[] = "context";
  const castcheck_cell narrowing = {CASTCHECK_F64, CASTCHECK_BF16};
  const castcheck_cell widening = {CASTCHECK_BF16, CASTCHECK_F32};
  host->set_name(host, "version 1");
  host->offer_cell(host, narrowing, CASTCHECK_NO_FLAGS, f64_to_bf16, NULL);
  host->offer_cell(host, widening, CASTCHECK_ELEMENT_FLAGS | CASTCHECK_ACCUMULATED_FLAGS,
                   bf16_to_f32, context);
  host->offer_operation(host, CASTCHECK_RESET, operate, NULL);
  host->offer_operation(host, CASTCHECK_ADD, operate, NULL);
  host->offer_operation(host, CASTCHECK_FLOOR_DIV, operate, NULL);
}
