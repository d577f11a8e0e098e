// Vector files on the command line.
#pragma once

#include "harness/cli/command.h"
#include "harness/vectors/answers.h"

namespace castcheck::cli {

// Throws "NAME reason" for the first of these that is given.
void refuse_options(const Arguments& arguments, std::initializer_list<const char*> names,
                    const std::string& reason);

Option packed_option();
// Refuses a --packed that applies to neither format.
bool read_packed(const Arguments& arguments, Format from, Format to);

// --packed, --offset, --count and --layout.
Options dump_options();
DumpLayout read_dump_layout(const Arguments& arguments);

// `paths` is INPUTS and RESULTS, or one file of vectors.
Answers read_answers(const Arguments& arguments, Format from, Format to,
                     const std::vector<std::string>& paths);

}  // namespace castcheck::cli
