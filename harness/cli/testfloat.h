// Rewrites TestFloat's words into our own options, so that no command needs to know them.
// See docs/testfloat.md.
#pragma once

#include "harness/cli/command.h"

namespace castcheck::cli {

// A hidden option: --notexact, where only the default of a function's name asks for it.
inline constexpr const char* kNotexactByName = "--notexact-by-name";

// `words` start with the command's name. Throws for what has no equivalent, and for a conflict.
std::vector<std::string> without_testfloat_words(const Command& command,
                                                 const std::vector<std::string>& words);

// Lines for the end of the command's help, if it takes a function's name.
std::string testfloat_help(const Command& command);

}  // namespace castcheck::cli
