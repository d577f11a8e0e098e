// Reads what follows an operation's name on a script's line.
#pragma once

#include "harness/scripts/operands.h"
#include "harness/scripts/words.h"

namespace castcheck {

// `notes` receives what the reader of the results should be told about the line.
Operation read_operation(std::string_view word, ScriptWords& words, Operands& operands,
                         std::vector<std::string>& notes);

}  // namespace castcheck
