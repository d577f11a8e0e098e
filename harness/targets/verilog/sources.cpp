#include "harness/targets/verilog/sources.h"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>

#include "harness/os/file.h"
#include "harness/os/tool.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::size_t kLargestVerilog = std::size_t{1} << 28;

// Links with plain names, which stand for the user's files and folders. Verilator would expand a $
// in a path, and take a .c for C.
class Aliases {
 public:
  const std::string& folder() const { return folder_.path; }

  std::string add(const std::string& path, const std::string& suffix) {
    std::string alias = fmt::format("castcheck-{}-{}", paths_.size(), suffix);
    std::filesystem::create_symlink(std::filesystem::absolute(path), folder() + '/' + alias);
    paths_[alias] = path;
    return alias;
  }

  std::string with_paths(std::string text) const {
    for (const auto& [alias, path] : paths_) {
      for (auto at = text.find(alias); at != std::string::npos;
           at = text.find(alias, at + path.size()))
        text.replace(at, alias.size(), path);
    }
    return text;
  }

 private:
  TemporaryFolder folder_{"castcheck-verilog"};
  std::map<std::string, std::string> paths_;
};

std::vector<std::string> preprocessor_command(const VerilogFiles& files, Aliases& aliases) {
  std::vector<std::string> command = {"verilator",    "-E",           "--pp-comments",
                                      "-Wno-fatal",   "-UVERILATOR",  "-Uverilator",
                                      "-Uverilator3", "-DSYNTHESIS=1"};
  for (const auto& [name, value] : files.defines) command.push_back("-D" + name + '=' + value);
  std::vector<std::string> folders = files.include_folders;
  for (const std::string& folder : folders) {
    if (!std::filesystem::is_directory(folder))
      throw std::runtime_error(in_quotes(folder) + " is no folder to include from");
  }
  for (const std::string& path : files.paths) {
    read_file(path, kLargestVerilog);  // for our own words on a file that cannot be read
    command.push_back(aliases.add(path, "file.sv"));
    folders.push_back(std::filesystem::path(path).parent_path());
  }
  folders.emplace_back();
  for (const std::string& folder : folders)
    command.push_back("-I" + aliases.add(folder.empty() ? "." : folder, "folder"));
  return command;
}

}  // namespace

std::string FlatSource::with_origins(const std::string& message) const {
  const std::string file = std::string(kFlatFile) + ':';
  std::string mapped = message;
  for (auto at = mapped.find(file); at != std::string::npos; at = mapped.find(file, at + 1)) {
    const std::size_t digits = at + file.size();
    const std::size_t end = mapped.find_first_not_of("0123456789", digits);
    const std::size_t line =
        whole_number<std::size_t>(mapped.substr(digits, end - digits)).value_or(0);
    const std::size_t start = mapped.find_last_of(" $(|", at) + 1;
    mapped.replace(start, end - start,
                   line >= 1 && line <= origins.size() ? origins[line - 1] : "the sources");
  }
  return mapped;
}

std::string FlatSource::errors_in(const std::string& output) const {
  constexpr int kShown = 3;
  constexpr std::size_t kLongest = 600;
  std::string errors;
  std::istringstream lines(output);
  int count = 0;
  for (std::string line; count < kShown && std::getline(lines, line);) {
    const bool is_error = line.starts_with("%Error") || line.find("ERROR: ") != std::string::npos ||
                          line.find("error: ") != std::string::npos;
    if (!is_error || line.find("Exiting due to") != std::string::npos) continue;
    if (line.starts_with('%')) line.erase(0, line.find(' ') + 1);
    errors += (count++ == 0 ? "" : "; ") + with_origins(line);
  }
  return count > 0 ? errors : output.substr(output.size() - std::min(output.size(), kLongest));
}

FlatSource flatten(const VerilogFiles& files) {
  Aliases aliases;
  std::vector<std::string> command = preprocessor_command(files, aliases);
  const ToolRun run = run_tool("verilator", command, aliases.folder());
  FlatSource flat;
  if (!run.succeeded()) {
    throw std::runtime_error("Verilator cannot read the sources: " +
                             aliases.with_paths(flat.errors_in(run.output)));
  }
  std::istringstream lines(run.output);
  std::string file;
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line);) {
    // `line NUMBER "FILE" LEVEL
    if (line.starts_with("`line ")) {
      number = whole_number<std::size_t>(words_of(line).at(1)).value_or(1);
      const std::size_t quote = line.find('"');
      file = aliases.with_paths(line.substr(quote + 1, line.rfind('"') - quote - 1));
      continue;
    }
    flat.text.append(line).push_back('\n');
    flat.origins.push_back(fmt::format("{}:{}", file, number++));
  }
  return flat;
}

}  // namespace castcheck
