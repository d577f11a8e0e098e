// How every checking command starts and ends: --out, the text on standard output, the exit status.
#pragma once

#include <functional>
#include <memory>

#include "harness/cli/command.h"
#include "harness/os/folder_lock.h"
#include "reports/report.h"

namespace castcheck::cli {

Options output_options();

// Comes before every command. Locks the folder of --out, if any. If that is for a report, retires
// the earlier one, so that it cannot stand in for a command that fails.
std::unique_ptr<FolderLock> claim_output(const Command& command, const Arguments& arguments);

// The same for a command line that was refused, of which `arguments` is a guess.
void retire_refused_output(const Command& command, const Arguments& arguments);

// Call before the work, so that a folder that cannot take the report is found early.
void prepare_output(const Arguments& arguments);

// A broken standard output does not lose the files, nor a failed `write` the verdict.
void write_and_print(const Report& report, const std::function<void()>& write);

// Returns the exit status. Without --out, cases are saved only if `cases_otherwise` is a folder.
int publish(Report report, const Arguments& arguments, const std::string& cases_otherwise = "");

}  // namespace castcheck::cli
