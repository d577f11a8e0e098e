// The one description of a target, and the one place where it is opened.
#pragma once

#include <functional>

#include "harness/targets/target.h"

namespace castcheck {

struct Design;

inline constexpr double kDefaultTimeoutSeconds = 10;

struct TargetSpec {
  enum class Kind : std::uint8_t { builtin, plugin, process, verilog };

  Kind kind = Kind::builtin;
  std::string argument;  // the library's path, the command, or a module's flags
  double timeout_seconds = kDefaultTimeoutSeconds;  // for one call
  // If given, it stands in for the target. Tests and benchmarks use it.
  std::function<std::unique_ptr<Target>()> stand_in;
  std::optional<double> call_budget;  // for a stand-in: in elements, in place of its level's
  // A process that is the interpreter which started this program. `argument` is then Python text:
  // a call of castcheck.check, with a line break where the formats go, and no closing bracket.
  bool in_caller = false;
  std::shared_ptr<const Design> design;  // of a Verilog module, which is built already

  bool is_builtin() const { return kind == Kind::builtin; }
  bool shares_our_memory() const { return kind <= Kind::plugin; }

  // How long whoever watches its worker must allow a call; 0 if the target times itself.
  double watched_seconds() const { return kind == Kind::process ? 0 : timeout_seconds; }
};

// Runs the target's code, so it is for workers and fuzzers only.
std::unique_ptr<Target> open_target(const TargetSpec& spec);

// What selects it on a command line; nothing for the built-in.
std::string command_line_flags(const TargetSpec& spec);

// Changes when its code does, as far as can be told.
std::string content_digest(const TargetSpec& spec);

// For another program of this build.
std::string spec_to_text(const TargetSpec& spec);
TargetSpec spec_from_text(const std::string& text);

}  // namespace castcheck
