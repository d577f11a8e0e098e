// Holds golden circuits to the reference: result, flags, openness and class, on every input of a
// source of up to 16 bits, and on the boundary inputs of a wider one.
//
// usage: golden_check spread|all
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <numeric>

#include "harness/campaign/pool.h"
#include "harness/cases/inputs.h"
#include "harness/checks/proof/golden/golden.h"
#include "harness/judge/judge.h"
#include "harness/os/file.h"
#include "harness/os/machine.h"
#include "harness/os/tool.h"
#include "harness/targets/verilog/simulation.h"
#include "harness/tests/golden/subjects.h"
#include "model/names.h"

namespace castcheck::test {
namespace {

// Circuit N has the ports inN, outN and restN.
std::string bench_of(std::span<const Subject> subjects) {
  std::string modules;
  std::vector<std::string> ports;
  std::string body;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const Conversion& cell = subjects[i].cell;
    modules += golden_module(fmt::format("golden{}", i), cell, subjects[i].policy);
    ports.push_back(fmt::format("input [{1}:0] in{0}, output [{2}:0] out{0}, output [8:0] rest{0}",
                                i, info(cell.from).bits - 1, info(cell.to).bits - 1));
    body += fmt::format(
        "golden{0} circuit{0}(in{0}, out{0}, rest{0}[4:0], rest{0}[5], rest{0}[8:6]);\n", i);
  }
  return fmt::format("{}module bench({});\n{}endmodule\n", modules, fmt::join(ports, ", "), body);
}

// Users' tools must take it with no warning of a width, and Yosys must synthesize it.
// The text that comes back is the circuit as the solver sees it.
std::string as_yosys_reads(const std::string& text) {
  const TemporaryFolder folder("castcheck-golden");
  write_file(folder.path + "/in.v", text);
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"verilator", "--lint-only", "-Wno-UNSIGNED", "-Wno-CMPCONST", "in.v"},
           {"yosys", "-q", "-p",
            "read_verilog in.v; hierarchy -top bench; proc -noopt -norom; opt_clean; check "
            "-assert; write_verilog "
            "-noattr out.v"}}) {
    const ToolRun run = run_tool(command[0], command, folder.path);
    if (!run.succeeded()) throw std::runtime_error(run.output);
  }
  return read_file(folder.path + "/out.v", 1 << 28);
}

struct WiredCircuit {
  Conversion cell;
  Expectation expectation;
  Pin in;
  Pin out;
  Pin rest;

  void require_right(std::uint64_t input, const reference::Placement& placed) const {
    const reference::Result right = expectation.result(cell, placed);
    const reference::Result got{out.get(), static_cast<Flags>(rest.get() & 31),
                                static_cast<CaseClass>(rest.get() >> 6), (rest.get() & 32) != 0};
    if (got == right) return;
    throw std::runtime_error(fmt::format("{}: {} gives {}, not {}", describe(cell),
                                         hex_code(cell.from, input), shown(got), shown(right)));
  }

  std::string shown(const reference::Result& result) const {
    return fmt::format("{} {} {}{}", hex_code(cell.to, result.bits), flag_names(result.flags),
                       name(result.case_class), result.open ? " open" : "");
  }
};

struct WiredPair {
  Codes inputs;
  std::vector<WiredCircuit> circuits;
};

// Returns the number of answers. Throws at the first that differs.
std::uint64_t compare(const std::string& text, std::span<const Subject> subjects,
                      Level of_wide_sources) {
  const Model model = build_model({text}, {"bench"});
  const Simulation simulation(model, false);
  std::map<std::pair<Format, Format>, WiredPair> pairs;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const auto& [cell, policy] = subjects[i];
    const auto pin = [&](const char* port) {
      return simulation.pin(model.port(port + std::to_string(i)));
    };
    WiredPair& pair = pairs[{cell.from, cell.to}];
    if (pair.inputs.empty())
      pair.inputs = level_inputs(cell.from, cell.to,
                                 info(cell.from).bits <= 16 ? Level::standard : of_wide_sources,
                                 kDefaultSeed);
    pair.circuits.push_back(
        {cell, expectation_under(policy, cell), pin("in"), pin("out"), pin("rest")});
    longest = std::max(longest, pair.inputs.size());
  }
  std::uint64_t answers = 0;
  for (std::size_t i = 0; i < longest; ++i) {
    std::erase_if(pairs, [&](const auto& entry) { return entry.second.inputs.size() == i; });
    for (const auto& [formats, pair] : pairs) {
      for (const WiredCircuit& circuit : pair.circuits) circuit.in.set(pair.inputs[i]);
    }
    simulation.evaluate();
    for (const auto& [formats, pair] : pairs) {
      const reference::Placement placed =
          reference::place(formats.first, formats.second, pair.inputs[i]);
      for (const WiredCircuit& circuit : pair.circuits)
        circuit.require_right(pair.inputs[i], placed);
      answers += pair.circuits.size();
    }
  }
  return answers;
}

int check_goldens(bool all) {
  const std::vector<Subject> subjects = all ? every_subject() : spread_of_subjects();
  // Thousands of builds must not stay in the user's cache.
  const TemporaryFolder cache("castcheck-golden-cache");
  ::setenv("XDG_CACHE_HOME", cache.path.c_str(), 1);
  constexpr std::size_t kInABench = 48;
  std::vector<std::size_t> benches((subjects.size() + kInABench - 1) / kInABench);
  std::iota(benches.begin(), benches.end(), 0);
  const auto check = [&](std::size_t bench) {
    const auto rest = std::span(subjects).subspan(bench * kInABench);
    const auto own = rest.first(std::min(kInABench, rest.size()));
    const std::string text = bench_of(own);
    return std::to_string(compare(bench % (all ? 16 : 2) == 0 ? as_yosys_reads(text) : text, own,
                                  all ? Level::standard : Level::quick));
  };
  std::uint64_t answers = 0;
  const auto count = [&](std::size_t /*bench*/, const std::string& text) {
    answers += std::stoull(text);
  };
  if (!run_in_workers(benches, {available_cores()}, check, count)) return 2;
  fmt::print("{} equal the reference, in {}\n", counted(subjects.size(), "golden circuit"),
             counted(answers, "answer"));
  return answers > 0 ? 0 : 1;
}

}  // namespace
}  // namespace castcheck::test

int main(int argc, char** argv) try {
  return castcheck::test::check_goldens(argc > 1 && std::string_view(argv[1]) == "all");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
