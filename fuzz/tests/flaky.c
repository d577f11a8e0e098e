/* f32 to bf16 by truncation, which also aborts, but only inside a fuzzer. */
#include <castcheck/plugin.h>
#include <stdlib.h>

static int convert(const castcheck_call* call) {
  static int calls = 0;
  if (getenv("CASTCHECK_FUZZ_FOLDER") != NULL && ++calls == 300) abort();
  for (size_t i = 0; i < call->count; ++i) {
    ((uint16_t*)call->output)[i] = (uint16_t)(((const uint32_t*)call->input)[i] >> 16);
  }
  return CASTCHECK_OK;
}

CASTCHECK_PLUGIN(host) {
  castcheck_cell cell = {CASTCHECK_F32, CASTCHECK_BF16, CASTCHECK_RINT, CASTCHECK_SAT_OFF,
                         CASTCHECK_IEEE};
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, NULL);
}
