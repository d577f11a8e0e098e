/* Offers of block formats, good and bad. CASTCHECK_OFFER chooses among them. */
#include <castcheck/plugin.h>
#include <stdlib.h>
#include <string.h>

static int is(const char* name) {
  const char* const chosen = getenv("CASTCHECK_OFFER");
  return chosen != NULL && strcmp(chosen, name) == 0;
}

static int fails(const castcheck_block_call* call) {
  /* Not the first call, which may take long. */
  static int calls = 0;
  for (volatile int spins = is("hang") && ++calls > 1; spins;) {
  }
  if (is("overrun")) ((uint8_t*)call->elements)[call->rows * call->columns / 2] = 0;
  return is("overrun") ? CASTCHECK_OK : 7;
}

/* Only its word on the tensor scale is of interest. */
static int says_a_tensor_scale(const castcheck_block_call* call) {
  if (*(const float*)call->input != 0) *call->tensor_scale = 3;
  return CASTCHECK_OK;
}

/* For scaled:u8:scale=1, from f32 to f32. */
static int fake_quantize(const castcheck_block_call* call) {
  if (call->scales != NULL || call->elements != NULL) return CASTCHECK_ERROR;
  for (size_t i = 0; i < call->rows * call->columns; ++i) {
    const float x = ((const float*)call->input)[i];
    const float clamped = x > 255 ? 255 : x > 0 ? x : 0;
    ((float*)call->values)[i] = clamped + 0x1p23F - 0x1p23F;
  }
  return CASTCHECK_OK;
}

CASTCHECK_PLUGIN(host) {
  const int f32 = CASTCHECK_F32;
  const int whole = CASTCHECK_WHOLE_BLOCKS;
  if (is("fake")) {
    host->offer_fake_quantizer(host, f32, "scaled:u8:scale=1", f32, 0, fake_quantize, NULL);
  } else if (getenv("CASTCHECK_OFFER") == NULL) {
    host->offer_quantizer(host, f32, "nvfp4:t=amax", 0, says_a_tensor_scale, NULL);
  } else {
    host->offer_quantizer(host, f32, "mxfp4", whole | CASTCHECK_PACKED, fails, NULL);
  }
  if (is("twice")) host->offer_quantizer(host, f32, "mx:e2m1", 0, fails, NULL);
  if (is("no-name")) host->offer_quantizer(host, f32, NULL, 0, fails, NULL);
  if (is("no-function")) host->offer_dequantizer(host, "nvfp4", f32, 0, NULL, NULL);
  if (is("options")) host->offer_dequantizer(host, "nvfp4", f32, 4, fails, NULL);
  if (is("wide")) host->offer_dequantizer(host, "nvfp4", CASTCHECK_F64, 0, fails, NULL);
  if (is("packing")) host->offer_quantizer(host, f32, "mxfp8", CASTCHECK_PACKED, fails, NULL);
}
