#include "harness/checks/proof/circuit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "harness/os/tool.h"

namespace castcheck {
namespace {

// Nothing may take an x for a convenient value, so these scripts have next to no optimization.
// Gates have no === to tell an x by.
constexpr const char* kElaborationScript = R"(
read_verilog -sv -defer -noblackbox design.sv
read_verilog dut.v
hierarchy -check -top castcheck_dut
proc -noopt -norom
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
delete t:$assert t:$assume t:$cover t:$live t:$fair t:$check t:$print
chtype -map $eqx $eq
chtype -map $nex $ne
write_rtlil elaborated.il
)";

// Two drivers or a loop could leave some inputs with no solution at all, which reads as a proof.
// The buffers keep two drivers apart, and single gates let a vector depend on its own lower bits.
constexpr const char* kWiringScript = R"(
read_rtlil elaborated.il
insbuf
flatten
hierarchy -top castcheck_dut
simplemap t:$and t:$or t:$xor t:$xnor t:$not t:$mux t:$pos
setundef -undriven -undef
check
)";

// What nothing drives becomes x, and so does z. Without initial values, a register starts anywhere.
// A loop through a memory shows only here.
constexpr const char* kCircuitScript = R"(
read_rtlil elaborated.il
flatten
hierarchy -top castcheck_dut
delete t:$scopeinfo
opt_expr -keepdc -undriven
opt_clean
memory_collect
memory_map
simplemap t:$and t:$or t:$xor t:$xnor t:$not t:$mux t:$pos
setattr -unset init
setundef -undriven -undef
opt_expr -keepdc
opt_clean -purge
check
write_json circuit.json
async2sync
)";

void require_passed_check(const std::string& log, const FlatSource& source) {
  if (log.find("\nFound and reported 0 problems.") != std::string::npos) return;
  constexpr std::string_view kMark = "Warning: ";
  const std::size_t mark = log.find(kMark, log.find("Executing CHECK"));
  const std::size_t at = mark == std::string::npos ? log.size() : mark + kMark.size();
  throw Obstacle(fmt::format("the module has a loop, or a wire with two drivers ({})",
                             source.with_origins(log.substr(at, log.find(":\n", at) - at))));
}

// Yosys refuses an always_comb with a temporary that one branch leaves unset. A real latch stays
// one.
std::string without_always_comb(std::string text) {
  constexpr std::string_view kWord = "always_comb";
  const auto is_in_a_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$';
  };
  for (auto at = text.find(kWord); at != std::string::npos; at = text.find(kWord, at + 1)) {
    if ((at == 0 || !is_in_a_name(text[at - 1])) && !is_in_a_name(text[at + kWord.size()]))
      text.replace(at, kWord.size(), "always @* ");
  }
  return text;
}

// With each of these warnings, Yosys is known to build another circuit than the code describes.
bool tells_of_misreading(const std::string& warning) {
  if (warning.find("Warning: Resizing cell port") != std::string::npos) {
    // "... from 32 bits to 33 bits." It evaluates the expression at the narrower width.
    const std::vector<std::string_view> words = words_of(warning);
    return whole_number<int>(words[words.size() - 5]) < whole_number<int>(words[words.size() - 2]);
  }
  return warning.find("is implicitly declared") != std::string::npos ||
         warning.find(" out of bounds on signal") != std::string::npos;
}

std::string dut_wrapper(const Design& design) {
  std::vector<std::string> parameters;
  for (const auto& [name, value] : design.elaboration.parameters)
    parameters.push_back(fmt::format(".\\{} ({})", name, value));
  std::vector<std::string> connections;
  for (const auto& [port, value] : design.wiring.ties) {
    const int bits = design.model.ports[design.model.port(port)].bits;
    connections.push_back(fmt::format(".\\{} ({}'d{})", port, bits, value));
  }
  for (const auto& [role, port] : design.wiring.ports) {
    const std::string signal = role == PortRole::reset     ? "1'b0"
                               : role == PortRole::reset_n ? "1'b1"
                               : role == PortRole::clock
                                   ? "clock"
                                   : fmt::format("{}[{}:0]", name(role), design.bits(role) - 1);
    connections.push_back(fmt::format(".\\{} ({})", port, signal));
  }
  const int flag_bits = design.bits(PortRole::flags);
  return fmt::format(
      "module castcheck_dut(input wire clock, input wire [{}:0] in, input wire [31:0] round,\n"
      "    input wire [31:0] random, output wire [{}:0] out, output wire [7:0] flags);\n"
      "  \\{} {} converter ({});\n  {}\nendmodule\n",
      design.bits(PortRole::in) - 1, design.bits(PortRole::out) - 1, design.elaboration.top,
      parameters.empty() ? "" : fmt::format("#({})", fmt::join(parameters, ", ")),
      fmt::join(connections, ", "),
      flag_bits < 8 ? fmt::format("assign flags[7:{}] = 0;", flag_bits) : "");
}

// " at file:line", by the last place in the user's text that the cell came from.
std::string place_of_cell(const nlohmann::json& cell, const FlatSource& source) {
  const std::string places = cell.at("attributes").value("src", "");
  const std::size_t at = places.rfind(kFlatFile);
  if (at == std::string::npos) return "";
  const std::size_t end = places.find('.', at + std::string_view(kFlatFile).size());
  return " at " + source.with_origins(places.substr(at, end - at));
}

}  // namespace

Circuit::Circuit(std::shared_ptr<const Design> design, double seconds_for_a_cell)
    : design_(std::move(design)), seconds_(seconds_for_a_cell) {
  const std::string version = run_tool("yosys", {"yosys", "-V"}).output;
  solver_ = version.substr(0, version.find_first_of("(\n") - 1) + ", with its MiniSat";
  try {
    elaborate();
    require_sound_model();
  } catch (const Obstacle& obstacle) {
    obstacle_ = obstacle.what();
  }
}

std::string Circuit::run_yosys(const std::string& commands, double seconds) const {
  const ToolRun run = run_tool("yosys", {"yosys", "-Q", "-T", "-p", commands}, folder(), seconds);
  if (!run.exit)
    throw Obstacle(fmt::format("the solver did not finish in {:g} s; raise --timeout", seconds_));
  if (run.succeeded()) return run.output;
  throw Obstacle(
      fmt::format("Yosys {}: {}", run.exit->text(), design_->source.errors_in(run.output)));
}

void Circuit::elaborate() const {
  // Yosys looks for a table of $readmemh beside the source, and Verilator in the current folder.
  std::filesystem::create_directory_symlink(std::filesystem::current_path(), folder() + "/current");
  write_file(folder() + "/design.sv", fmt::format("`file_push \"current/{}\"\n{}", kFlatFile,
                                                  without_always_comb(design_->source.text)));
  write_file(folder() + "/dut.v", dut_wrapper(*design_));
  write_file(folder() + "/elaborate.ys", kElaborationScript);
  const ToolRun run = run_tool("yosys", {"yosys", "-q", "elaborate.ys"}, folder());
  if (!run.succeeded()) {
    throw std::runtime_error(
        fmt::format("Yosys cannot read the module: {}. Verilator can, so `castcheck run` checks "
                    "it; docs/proofs.md lists what Yosys lacks",
                    design_->source.errors_in(run.output)));
  }
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);) {
    if (tells_of_misreading(line))
      throw Obstacle("Yosys may misread the code, as it says (" +
                     design_->source.with_origins(line) + ')');
  }
}

void Circuit::require_sound_model() const {
  constexpr double kNoLimit = std::numeric_limits<double>::infinity();
  for (const std::string& script :
       {std::string(kWiringScript), fmt::format("{}write_rtlil {}", kCircuitScript, kCircuitFile)})
    require_passed_check(run_yosys(script, kNoLimit), design_->source);

  // The solver steps every register in every cycle, whatever its clock.
  constexpr std::size_t kLargestCircuit = std::size_t{1} << 31;
  const nlohmann::json netlist =
      nlohmann::json::parse(read_file(folder() + "/circuit.json", kLargestCircuit));
  const nlohmann::json& dut = netlist.at("modules").at("castcheck_dut");
  for (const nlohmann::json& cell : dut.at("cells")) {
    const std::string type = cell.at("type");
    const std::string place = place_of_cell(cell, design_->source);
    const nlohmann::json& connections = cell.at("connections");
    if (!type.starts_with('$')) throw Obstacle("the module has a black box" + place);
    if (!connections.contains("Q")) continue;
    if (!connections.contains("CLK")) throw Obstacle("the module has a latch" + place);
    if (connections.at("CLK") != dut.at("ports").at("clock").at("bits") ||
        !cell.at("parameters").at("CLK_POLARITY").get<std::string>().ends_with('1')) {
      throw Obstacle("the register" + place + " does not take the rising edge of --port clock");
    }
  }
}

}  // namespace castcheck
