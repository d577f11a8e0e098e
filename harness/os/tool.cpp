#include "harness/os/tool.h"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/os/clock.h"

namespace castcheck {

ToolRun run_tool(const std::string& package, const std::vector<std::string>& command,
                 const std::string& folder, double seconds) {
  constexpr int kNotFound = 127;
  std::vector<std::string> in_folder = {"/usr/bin/env", "-C", folder, "--"};
  in_folder.insert(in_folder.end(), command.begin(), command.end());
  Pipe output;
  Process process(in_folder, {}, {.output = output.writer.get(), .errors = output.writer.get()});
  output.writer = Descriptor();

  ToolRun run;
  const Stopwatch watch;
  std::array<char, 65536> block{};
  for (bool is_open = true; is_open || !process.exit();) {
    if (watch.seconds() > seconds) return run;
    if (!wait_for_input({output.reader.get()}, kTick.count()).front()) continue;
    const std::ptrdiff_t size = ::read(output.reader.get(), block.data(), block.size());
    if (size > 0) run.output.append(block.data(), size);
    is_open = size != 0;
  }
  run.exit = process.stop();
  if (run.exit->status == kNotFound) {
    throw std::runtime_error(fmt::format("{} is not on PATH; on Debian, the package {} has it",
                                         command.front(), package));
  }
  return run;
}

}  // namespace castcheck
