#pragma once

// libFuzzer clears and reads every array in this section around each execution.
#define CASTCHECK_EXTRA_COUNTERS __attribute__((used, section("__libfuzzer_extra_counters")))
