// Runs another program to its end, such as a compiler or a solver.
#pragma once

#include <limits>

#include "harness/os/process.h"

namespace castcheck {

struct ToolRun {
  std::optional<Exit> exit;  // nothing if its time ran out
  std::string output;        // with its errors

  bool succeeded() const { return exit && exit->is_clean(); }
};

// The program is looked up on PATH, and no shell reads its arguments. If there is none, the error
// names the Debian `package` that has it.
ToolRun run_tool(const std::string& package, const std::vector<std::string>& command,
                 const std::string& folder = ".",
                 double seconds = std::numeric_limits<double>::infinity());

}  // namespace castcheck
