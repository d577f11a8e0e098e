/* The FP16 library. Its `alt` functions are for Arm's alternative format, which is not f16. */
#include <castcheck/plugin.h>
#include <fp16.h>

CASTCHECK_ELEMENTWISE(narrow, float, uint16_t, fp16_ieee_from_fp32_value)
CASTCHECK_ELEMENTWISE(widen, uint16_t, float, fp16_ieee_to_fp32_value)
CASTCHECK_ELEMENTWISE(widen_bits, uint16_t, uint32_t, fp16_ieee_to_fp32_bits)

CASTCHECK_PLUGIN(host) {
  const castcheck_cell narrowing = {CASTCHECK_F32, CASTCHECK_F16};
  castcheck_cell widening = {CASTCHECK_F16, CASTCHECK_F32};
  host->set_name(host, "FP16");
  host->offer_cell(host, narrowing, CASTCHECK_NO_FLAGS, narrow, NULL);
  host->offer_cell(host, widening, CASTCHECK_NO_FLAGS, widen, NULL);
  /* Widening is exact in every mode, so the second function can have a cell of its own. */
  widening.round = CASTCHECK_TRUNC;
  host->offer_cell(host, widening, CASTCHECK_NO_FLAGS, widen_bits, NULL);
}
