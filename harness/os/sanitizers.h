// Gives a library that was built with ASan or UBSan the runtime that it needs.
#pragma once

#include "harness/os/process.h"

namespace castcheck {

// Settings under which every report ends the process. The user's own are kept where they allow
// that. Unless the code is ours, it may leak, and be refused a huge allocation.
Environment sanitizer_settings(bool own_code);

// A runtime must be there from a program's start. So if the library or one that it links is
// sanitized, this starts the program again with it, and returns only in that second start.
// Throws if there is no runtime for it.
void restart_with_sanitizers_of(const std::string& library);

// Two runtimes cannot share a process. If this one has its own, the library will use that.
void share_sanitizers_with(const std::string& library);

}  // namespace castcheck
