// What a program inherits from its parent, and cannot rely on.
#pragma once

namespace castcheck {

// Call first. A closed standard stream becomes /dev/null, no signal stays blocked, children can be
// waited for, and a write to `stderr` can neither fail nor raise SIGPIPE.
void settle_inherited_state();

// For a worker: a plug-in may need the descriptor of `stderr`, which only the plain stream has.
void restore_plain_stderr();

}  // namespace castcheck
