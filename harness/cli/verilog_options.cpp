#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/cli/options.h"
#include "harness/targets/verilog/design.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

using Assignments = std::map<std::string, std::string>;

bool has_only(std::string_view text, std::string_view beside_letters_and_digits) {
  return std::all_of(text.begin(), text.end(), [&](unsigned char c) {
    return std::isalnum(c) != 0 ||
           beside_letters_and_digits.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

const std::string& identifier(const std::string& option, const std::string& text) {
  if (!text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 && text[0] != '$' &&
      has_only(text, "_$")) {
    return text;
  }
  throw std::invalid_argument(option + " needs a Verilog name, not " + in_quotes(text));
}

std::vector<std::string> all_given(const Arguments& arguments, const std::string& option) {
  return arguments.has(option) ? arguments.given.at(option) : std::vector<std::string>();
}

// Of NAME=VALUE. `otherwise` is the value of a bare name, if there may be one.
Assignments read_assignments(const std::string& option, const std::vector<std::string>& items,
                             const char* otherwise = nullptr) {
  Assignments assignments;
  for (const std::string& item : items) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos && otherwise == nullptr)
      throw std::invalid_argument(option + " takes NAME=VALUE, not " + in_quotes(item));
    const std::string name = item.substr(0, equals);
    if (!assignments
             .emplace(name, equals == std::string::npos ? otherwise : item.substr(equals + 1))
             .second)
      throw std::invalid_argument(option + " names " + in_quotes(name) + " twice");
  }
  return assignments;
}

// 5, 0x5, 0b101, 'h5 or 3'b101.
std::optional<std::uint64_t> verilog_number(std::string text) {
  std::erase(text, '_');
  text = lowercase(text);
  if (text.starts_with("0x")) text.replace(0, 2, "'h");
  if (text.starts_with("0b")) text.replace(0, 2, "'b");
  const std::size_t tick = text.find('\'');
  if (tick == std::string::npos) return whole_number<std::uint64_t>(text);
  const std::size_t radix = std::string_view("bodh").find(text[tick + 1]);
  const auto bits = tick == 0 ? 64 : whole_number<unsigned>(text.substr(0, tick)).value_or(0);
  if (radix == std::string::npos || bits == 0) return std::nullopt;
  const auto value =
      whole_number<std::uint64_t>(text.substr(tick + 2), std::array{2, 8, 10, 16}[radix]);
  return value && (bits >= 64 || *value >> bits == 0) ? value : std::nullopt;
}

std::uint64_t required_number(const std::string& option, const std::string& text) {
  if (const auto number = verilog_number(text)) return *number;
  throw std::invalid_argument(option +
                              " takes a number of up to 64 bits, such as 5, 0x5 or 3'b101, not " +
                              in_quotes(text));
}

// Verilator and Yosys read these alike, and none can be more than a value.
std::string parameter_literal(const std::string& text) {
  if (const auto integer = whole_number<std::int32_t>(text)) return std::to_string(*integer);
  if (const auto number = verilog_number(text)) {
    const auto bits = whole_number<unsigned>(text.substr(0, text.find('\'')));
    return fmt::format("{}'h{:X}",
                       bits && text.find('\'') != std::string::npos ? *bits
                       : *number >> 32 == 0                         ? 32
                                                                    : 64,
                       *number);
  }
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"' &&
      has_only(text.substr(1, text.size() - 2), "_-+./: ")) {
    return text;
  }
  throw std::invalid_argument(
      "--parameter takes a whole number, or plain words in double quotes, not " + in_quotes(text));
}

std::map<Round, std::uint64_t> read_round_codes(const Arguments& arguments) {
  if (!arguments.has("--round-codes")) {
    return {{Round::rint, 0},
            {Round::trunc, 1},
            {Round::floor, 2},
            {Round::ceil, 3},
            {Round::round, 4}};
  }
  std::map<Round, std::uint64_t> codes;
  std::set<std::uint64_t> taken;
  for (const auto& [mode, text] :
       read_assignments("--round-codes", arguments.list("--round-codes"))) {
    const std::uint64_t code = required_number("--round-codes", text);
    if (!codes.emplace(parse_round(mode), code).second || !taken.insert(code).second)
      throw std::invalid_argument("--round-codes takes each mode and each code once");
  }
  return codes;
}

Wiring read_wiring(const Arguments& arguments) {
  constexpr std::uint64_t kLongestLatency = 1000;
  Wiring wiring;
  for (const auto& [role, port] : read_assignments("--port", arguments.list("--port")))
    wiring.ports[parse_port_role(role)] = port;
  const auto has = [&](PortRole role) { return wiring.ports.contains(role); };
  if (!has(PortRole::in) || !has(PortRole::out))
    throw std::invalid_argument("--verilog needs --port in=NAME and --port out=NAME");
  for (const auto& [port, value] : read_assignments("--tie", arguments.list("--tie")))
    wiring.ties[port] = required_number("--tie", value);
  if (has(PortRole::round)) {
    wiring.round_codes = read_round_codes(arguments);
  } else {
    refuse_options(arguments, {"--round-codes"}, "needs --port round=NAME");
  }
  wiring.latency = arguments.number("--latency", 0, kLongestLatency).value_or(0);
  if (has(PortRole::clock) && !arguments.has("--latency"))
    throw std::invalid_argument("--port clock needs --latency N");
  if (!has(PortRole::clock) &&
      (wiring.latency > 0 || has(PortRole::reset) || has(PortRole::reset_n)))
    throw std::invalid_argument("a latency or a reset needs --port clock=NAME");
  return wiring;
}

std::string flags_of_module(const Arguments& arguments) {
  std::string flags;
  for (const Option& option : verilog_options()) {
    for (const std::string& value : all_given(arguments, option.name))
      flags.append(flags.empty() ? "" : " ").append(option.name + ' ' + shell_quoted(value));
  }
  return flags;
}

}  // namespace

Options verilog_options() {
  return {
      {"--verilog", "FILE...", "Check a Verilog or SystemVerilog module: see docs/verilog.md"},
      {"--top", "MODULE", "The module's name"},
      {"--port", "ROLE=NAME",
       "Its ports: in and out, and perhaps flags, round, random, clock, and reset or reset_n"},
      {"--latency", "N", "Rising edges of the clock from an input to its answer"},
      {"--round-codes", "MODE=CODE", "Of the round port, separated by commas; RISC-V's by default"},
      {"--tie", "NAME=VALUE", "Hold any other input at this value"},
      {"--parameter", "NAME=VALUE", "Set a parameter of the module"},
      {"--define", "NAME[=VALUE]", "Define a macro"},
      {"--include", "DIR", "Look here for included files"},
  };
}

std::optional<TargetSpec> read_verilog_target(const Arguments& arguments) {
  if (!arguments.has("--verilog")) {
    for (const Option& option : verilog_options())
      refuse_options(arguments, {option.name.c_str()}, "goes with --verilog");
    return std::nullopt;
  }
  refuse_options(arguments, {"--plugin", "--exec"}, "cannot go with --verilog");
  const VerilogFiles files{arguments.given.at("--verilog"), all_given(arguments, "--include"),
                           read_assignments("--define", all_given(arguments, "--define"), "1")};
  for (const auto& define : files.defines) identifier("--define", define.first);
  Elaboration elaboration{identifier("--top", arguments.text("--top"))};
  for (const auto& [name, value] :
       read_assignments("--parameter", all_given(arguments, "--parameter")))
    elaboration.parameters[identifier("--parameter", name)] = parameter_literal(value);
  const auto design =
      std::make_shared<Design>(build_design(files, std::move(elaboration), read_wiring(arguments)));
  if (design->model.has_feedback) {
    fmt::print(stderr,
               "castcheck: warning: a variable feeds itself (Verilator's UNOPTFLAT), which "
               "Verilator 5.006 may simulate wrongly\n");
  }
  return TargetSpec{
      .kind = TargetSpec::Kind::verilog, .argument = flags_of_module(arguments), .design = design};
}

CellFilter filter_for_module(const Design& design, CellFilter filter) {
  if (filter.from.size() != 1 || filter.to.size() != 1)
    throw std::invalid_argument("--verilog needs --from and --to, with one format each");
  if (filter.round.size() > 1 && !design.has(PortRole::round))
    throw std::invalid_argument("a module serves one mode, unless it has --port round=NAME");
  if (filter.round.empty()) {
    for (const auto& code : design.wiring.round_codes) filter.round.push_back(code.first);
  }
  if (filter.round.empty()) filter.round = {Round::rint};
  if (filter.saturate.empty()) filter.saturate = {false};
  if (filter.profile.empty()) filter.profile = {Profile::ieee};
  for (const Conversion& cell : select_cells(filter)) design.require_fit(cell);
  return filter;
}

}  // namespace castcheck::cli
