/* A plug-in built with -fsanitize=fuzzer-no-link calls these. The sanitizers define them for real;
 * in the ordinary program they do nothing, so that the same library loads in every command. */
#include <stdint.h>

_Thread_local uintptr_t __sancov_lowest_stack;

void __sanitizer_cov_8bit_counters_init(void) {}
void __sanitizer_cov_pcs_init(void) {}
void __sanitizer_cov_trace_pc_indir(void) {}
void __sanitizer_cov_trace_switch(void) {}
void __sanitizer_cov_trace_cmp1(void) {}
void __sanitizer_cov_trace_cmp2(void) {}
void __sanitizer_cov_trace_cmp4(void) {}
void __sanitizer_cov_trace_cmp8(void) {}
void __sanitizer_cov_trace_const_cmp1(void) {}
void __sanitizer_cov_trace_const_cmp2(void) {}
void __sanitizer_cov_trace_const_cmp4(void) {}
void __sanitizer_cov_trace_const_cmp8(void) {}
