#include "harness/targets/spec.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "harness/targets/builtin.h"
#include "harness/targets/plugin/plugin.h"
#include "harness/targets/process/process.h"
#include "harness/targets/verilog/verilog.h"
#include "model/digest.h"
#include "model/text.h"

namespace castcheck {
namespace {

using Kind = TargetSpec::Kind;

std::uint64_t digest_of_file(const std::string& path, std::uint64_t hash) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return hash;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    hash = digest({block.data(), static_cast<std::size_t>(file.gcount())}, hash);
  }
  return hash;
}

}  // namespace

std::unique_ptr<Target> open_target(const TargetSpec& spec) {
  if (spec.stand_in) return spec.stand_in();
  if (spec.kind == Kind::plugin) return open_plugin(spec.argument);
  if (spec.design) return open_verilog(spec.design);
  if (spec.in_caller) return open_in_caller(spec.timeout_seconds);
  if (spec.kind == Kind::process) return open_process(spec.argument, spec.timeout_seconds);
  return std::make_unique<BuiltinTarget>();
}

std::string command_line_flags(const TargetSpec& spec) {
  if (spec.is_builtin()) return "";
  if (spec.in_caller) return spec.argument;
  std::string flags = spec.design ? spec.argument
                                  : (spec.kind == Kind::plugin ? "--plugin " : "--exec ") +
                                        shell_quoted(spec.argument);
  if (spec.timeout_seconds == kDefaultTimeoutSeconds) return flags;
  return fmt::format("{} --timeout {}", flags, spec.timeout_seconds);
}

std::string content_digest(const TargetSpec& spec) {
  if (spec.is_builtin()) return "";
  if (spec.kind == Kind::plugin) return hex_digits(digest_of_file(spec.argument, 0), 16);
  if (spec.design) return hex_digits(design_digest(*spec.design), 16);
  // The command, and the files that its words name: the script, but not what that imports.
  std::uint64_t hash = digest(spec.argument);
  std::istringstream words(spec.in_caller ? "" : spec.argument);
  for (std::string word; words >> word;) {
    std::erase_if(word, [](char c) { return c == '\'' || c == '"'; });
    hash = digest_of_file(word, hash);
  }
  return hex_digits(hash, 16);
}

std::string spec_to_text(const TargetSpec& spec) {
  return fmt::format("{} {}\n{}", static_cast<int>(spec.kind), spec.timeout_seconds,
                     spec.design ? design_to_text(*spec.design) : spec.argument);
}

TargetSpec spec_from_text(const std::string& text) {
  TargetSpec spec{static_cast<Kind>(std::stoi(text)), text.substr(text.find('\n') + 1),
                  std::stod(text.substr(text.find(' ')))};
  if (spec.kind == Kind::verilog)
    spec.design = std::make_shared<Design>(design_from_text(std::exchange(spec.argument, "")));
  return spec;
}

}  // namespace castcheck
