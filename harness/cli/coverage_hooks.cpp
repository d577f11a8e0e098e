// A plug-in built with -fsanitize=fuzzer-no-link calls these. The fuzzers define them for real;
// here they do nothing, so that the same library loads in every other command too.
#include <cstdint>

#ifndef CASTCHECK_SANITIZE  // the sanitizers bring their own
extern "C" {
thread_local std::uintptr_t __sancov_lowest_stack;
void __sanitizer_cov_8bit_counters_init() {}
void __sanitizer_cov_pcs_init() {}
void __sanitizer_cov_trace_pc_indir() {}
void __sanitizer_cov_trace_switch() {}
void __sanitizer_cov_trace_cmp1() {}
void __sanitizer_cov_trace_cmp2() {}
void __sanitizer_cov_trace_cmp4() {}
void __sanitizer_cov_trace_cmp8() {}
void __sanitizer_cov_trace_const_cmp1() {}
void __sanitizer_cov_trace_const_cmp2() {}
void __sanitizer_cov_trace_const_cmp4() {}
void __sanitizer_cov_trace_const_cmp8() {}
}
#endif
