// The Python interpreter that started this program, if one did. The package's _program.py is the
// other end. Both are always of one build, so nothing here is public.
//
// For each purpose, the program hands the caller a new pair of pipes over a socket.
#pragma once

#include "harness/os/source.h"

namespace castcheck {

void connect_caller(int socket);
bool has_caller();

// The caller gets copies of these ends. Throws if it has gone.
void hand_to_caller(std::string_view purpose, int its_input, int its_output);

// Tells it that a call has been given up, so that it can leave the function.
void nudge_caller();

// "<inputs>" and the like, where there is a caller.
bool names_callers_array(const std::string& path);
// It reads as a .npy file.
Source callers_array(const std::string& name);

// What the command found.
void tell_caller(std::string_view json);

std::runtime_error caller_has_gone();

}  // namespace castcheck
