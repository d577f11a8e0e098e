/* An MXFP4 quantizer and its dequantizer as a plug-in. Both take whole blocks of 32, packed. */
#include <castcheck/plugin.h>
#include <math.h>

enum { kBlock = 32, kBias = 127, kNan = 0xFF };

/* To nearest even, with saturation. */
static int to_e2m1(float x) {
  const float size = fabsf(x);
  const int code = (size > 0.25F) + (size >= 0.75F) + (size > 1.25F) + (size >= 1.75F) +
                   (size > 2.5F) + (size >= 3.5F) + (size > 5.0F);
  return signbit(x) ? code | 8 : code;
}

/* Returns the scale's code. */
static uint8_t quantize_block(const float* x, uint8_t* packed) {
  float largest = 0;
  for (size_t i = 0; i < kBlock; ++i) largest = fmaxf(largest, fabsf(x[i]));
  /* The largest e2m1 is 1.5 * 2^2. */
  const int exponent = largest < 0x1p-125F ? -kBias : ilogbf(largest) - 2;
  for (size_t i = 0; i < kBlock; i += 2)
    packed[i / 2] = to_e2m1(ldexpf(x[i], -exponent)) | to_e2m1(ldexpf(x[i + 1], -exponent)) << 4;
  return isinf(largest) ? kNan : exponent + kBias;
}

static int quantize(const castcheck_block_call* call) {
  const float* const input = call->input;
  uint8_t* const scales = call->scales;
  uint8_t* const elements = call->elements;
  for (size_t block = 0; block < call->rows * call->columns / kBlock; ++block)
    scales[block] = quantize_block(input + block * kBlock, elements + block * kBlock / 2);
  return CASTCHECK_OK;
}

static int dequantize(const castcheck_block_call* call) {
  static const float kSizes[] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};
  const uint8_t* const scales = call->scales;
  const uint8_t* const elements = call->elements;
  float* const values = call->values;
  for (size_t i = 0; i < call->rows * call->columns; ++i) {
    const int scale = scales[i / kBlock];
    const int code = elements[i / 2] >> (i % 2 * 4) & 0xF;
    const float size = scale == kNan ? NAN : ldexpf(kSizes[code & 7], scale - kBias);
    values[i] = code & 8 ? -size : size;
  }
  return CASTCHECK_OK;
}

CASTCHECK_PLUGIN(host) {
  const int options = CASTCHECK_PACKED | CASTCHECK_WHOLE_BLOCKS;
  host->offer_quantizer(host, CASTCHECK_F32, "mx:e2m1", options, quantize, NULL);
  host->offer_dequantizer(host, "mx:e2m1", CASTCHECK_F32, options, dequantize, NULL);
}
