#include "harness/targets/verilog/model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "harness/os/file.h"
#include "harness/os/machine.h"
#include "harness/os/tool.h"
#include "model/digest.h"
#include "model/text.h"

namespace castcheck {
namespace {

constexpr std::size_t kLargestBuildFile = std::size_t{1} << 30;

// What simulation.cpp calls. It knows no port's role, so one build serves any wiring.
constexpr const char* kModelGlue = R"(
#define EXPORTED extern "C" __attribute__((visibility("default")))
EXPORTED void* castcheck_open_model(int unknowns_are_ones, void** ports) {{
  auto* const context = new VerilatedContext;
  context->threads(1);
  context->randReset(unknowns_are_ones);
  Verilated::threadContextp(context);
  auto* const model = new Vmodel(context);
{}  return model;
}}
EXPORTED void castcheck_evaluate(void* model) {{
  Verilated::threadContextp(static_cast<Vmodel*>(model)->contextp());
  static_cast<Vmodel*>(model)->eval();
}}
EXPORTED void castcheck_close_model(void* model) {{
  VerilatedContext* const context = static_cast<Vmodel*>(model)->contextp();
  Verilated::threadContextp(context);
  delete static_cast<Vmodel*>(model);
  delete context;
}}
)";

constexpr const char* kVerilatorRuntime =
    "#include \"verilated.cpp\"\n#include \"verilated_threads.cpp\"\n";

std::string first_line_of(const std::string& package, const std::vector<std::string>& command) {
  const ToolRun run = run_tool(package, command);
  if (!run.succeeded())
    throw std::runtime_error(fmt::format("`{}` failed: {}", fmt::join(command, " "), run.output));
  return run.output.substr(0, run.output.find('\n'));
}

// Verilator writes a character that C++ does not allow as __0 and its hex code.
std::string verilog_name(std::string member) {
  if (member.starts_with("__SYM__")) member.erase(0, std::string_view("__SYM__").size());
  for (auto at = member.find("__0"); at != std::string::npos; at = member.find("__0", at + 1)) {
    if (const auto code = parse_hex(member.substr(at + 3, 2)))
      member.replace(at, 5, 1, static_cast<char>(*code));
  }
  return member;
}

// Reads lines like VL_IN8(&name,7,0), and returns the glue that tells where each port lies.
std::string read_ports(const std::string& header, std::vector<Port>& ports) {
  std::string glue;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (!line.starts_with("VL_IN") && !line.starts_with("VL_OUT")) continue;
    const bool is_array = line.find('[') != std::string::npos;
    std::replace_if(
        line.begin(), line.end(), [](char c) { return std::strchr("(&,);", c) != nullptr; }, ' ');
    std::istringstream words(line);
    std::string kind;
    std::string member;
    int high = 0;
    int low = 0;
    words >> kind >> member >> high >> low;
    if (is_array || kind.starts_with("VL_INOUT")) {
      throw std::runtime_error(fmt::format("port {} is {}; wrap the module in one with plain ports",
                                           verilog_name(member), is_array ? "an array" : "inout"));
    }
    glue += fmt::format("  ports[{}] = &model->{};\n", ports.size(), member);
    ports.push_back({verilog_name(member), high - low + 1, kind.starts_with("VL_IN")});
  }
  return glue;
}

// Each is the last name in such a warning's quotes.
std::set<std::string> unordered_variables(const std::string& warnings) {
  std::set<std::string> variables;
  std::istringstream lines(warnings);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("%Warning-UNOPTFLAT") || !line.ends_with('\'')) continue;
    line.pop_back();
    const std::string name = line.substr(line.find_last_of(".'") + 1);
    variables.insert(name.substr(0, name.find_first_of("[\"\\")));
  }
  return variables;
}

class ModelBuilder {
 public:
  ModelBuilder(const FlatSource& source, std::string runtime)
      : source_(source), runtime_(std::move(runtime)) {}

  // Returns the library's bytes.
  std::string build(const std::vector<std::string>& options, Model& model) {
    write_file(path(kFlatFile), source_.text);
    std::string folder = "whole";
    std::string warnings = verilate(options, {}, folder);
    // Verilator 5.006 can leave an output stale where one part of a variable feeds another.
    if (const std::set<std::string> unordered = unordered_variables(warnings); !unordered.empty()) {
      folder = "split";
      warnings = verilate(options, unordered, folder);
    }
    model.has_feedback = !unordered_variables(warnings).empty();
    const std::string pointers = read_ports(read(folder + "/Vmodel.h"), model.ports);
    model.has_unknowns = warnings.find("%Warning-UNDRIVEN") != std::string::npos;

    std::string unit;
    for (const auto& entry : std::filesystem::directory_iterator(path(folder))) {
      const std::string file = folder / entry.path().filename();
      if (!file.ends_with(".cpp")) continue;
      unit += fmt::format("#include \"{}\"\n", file);
      model.has_unknowns = model.has_unknowns || read(file).find("__Vxrand") != std::string::npos;
    }
    write_file(path("unit.cc"), unit + fmt::format(fmt::runtime(kModelGlue), pointers));
    std::filesystem::create_directory_symlink(
        first_line_of("verilator", {"verilator", "--getenv", "VERILATOR_ROOT"}) + "/include",
        path("include"));
    fetch_runtime();
    compile({"-O1", "-shared", "-Wl,--no-undefined", "unit.cc", "runtime.o", "-o", "model.so"});
    return read("model.so");
  }

 private:
  std::string path(const std::string& file) const { return work_.path + '/' + file; }
  std::string read(const std::string& file) const {
    return read_file(path(file), kLargestBuildFile);
  }

  // Returns the warnings.
  std::string verilate(const std::vector<std::string>& options,
                       const std::set<std::string>& to_split, const std::string& folder) const {
    std::string settings = "`verilator_config\n";
    for (const std::string& variable : to_split)
      settings += fmt::format("split_var -module \"*\" -var \"{}\"\n", variable);
    write_file(path("settings.vlt"), settings);
    std::vector<std::string> command = {"verilator", "settings.vlt", kFlatFile, "--Mdir", folder};
    command.insert(command.end(), options.begin(), options.end());
    const ToolRun run = run_tool("verilator", command, work_.path);
    if (run.succeeded()) return run.output;
    throw std::runtime_error("Verilator cannot build the module: " + source_.errors_in(run.output));
  }

  void compile(std::initializer_list<std::string> arguments) const {
    std::vector<std::string> command = {"c++",       "-std=c++17",      "-w",
                                        "-fPIC",     "-pthread",        "-fvisibility=hidden",
                                        "-Iinclude", "-Iinclude/vltstd"};
    command.insert(command.end(), arguments);
    const ToolRun run = run_tool("g++", command, work_.path);
    if (!run.succeeded())
      throw std::runtime_error("Verilator's C++ does not compile: " +
                               source_.errors_in(run.output));
  }

  // It takes longer than most modules, and is the same for all.
  void fetch_runtime() const {
    if (std::filesystem::exists(runtime_))
      return write_file(path("runtime.o"), read_file(runtime_, kLargestBuildFile));
    write_file(path("runtime.cc"), kVerilatorRuntime);
    compile({"-c", "runtime.cc"});
    write_file(runtime_, read("runtime.o"));
  }

  const FlatSource& source_;
  std::string runtime_;
  TemporaryFolder work_{"castcheck-verilog"};
};

std::vector<std::string> verilator_options(const Elaboration& elaboration) {
  std::vector<std::string> options = {
      "--cc",      "--prefix",        "Vmodel",       "--no-timing", "-Wno-fatal",
      "-Wno-lint", "-Wwarn-UNDRIVEN", "--x-assign",   "unique",      "--x-initial",
      "unique",    "--top-module",    elaboration.top};
  for (const auto& [name, value] : elaboration.parameters)
    options.push_back("-G" + name + '=' + value);
  return options;
}

}  // namespace

std::size_t Model::port(const std::string& name) const {
  std::vector<std::string_view> names;
  for (const Port& each : ports) {
    if (each.name == name) return names.size();
    names.emplace_back(each.name);
  }
  throw unknown_choice("port", name, names);
}

Model build_model(const FlatSource& source, const Elaboration& elaboration) {
  const std::vector<std::string> options = verilator_options(elaboration);
  const std::uint64_t content =
      digest(source.text, digest(nlohmann::json{elaboration.top, elaboration.parameters}.dump()));
  // Machines may share a home folder.
  const std::uint64_t tools = digest(fmt::format(
      "{}\n{}\n{}", first_line_of("verilator", {"verilator", "--version"}),
      first_line_of("g++", {"c++", "--version"}), first_line_of("g++", {"c++", "-dumpmachine"})));
  const std::uint64_t recipe =
      digest(fmt::format("{}{}", kModelGlue, fmt::join(options, " ")), tools);
  const std::string folder = cache_folder() + "/verilog-1";
  const std::string stem = folder + '/' + hex_digits(mix(content ^ recipe), 16);
  Model model{.library = stem + ".so", .digest = hex_digits(content, 16)};

  if (std::filesystem::exists(model.library) && std::filesystem::exists(stem + ".ports")) {
    std::istringstream words(read_file(stem + ".ports", kLargestBuildFile));
    words >> model.has_unknowns >> model.has_feedback;
    for (Port port; words >> port.name >> port.bits >> port.is_input;) model.ports.push_back(port);
    return model;
  }
  prepare_folder(folder, 0);
  ModelBuilder builder(source, fmt::format("{}/runtime-{}.o", folder, hex_digits(tools, 16)));
  write_file(model.library, builder.build(options, model));
  std::string ports = fmt::format("{:d} {:d}\n", model.has_unknowns, model.has_feedback);
  for (const Port& port : model.ports)
    ports += fmt::format("{} {} {:d}\n", port.name, port.bits, port.is_input);
  write_file(stem + ".ports", ports);
  return model;
}

}  // namespace castcheck
