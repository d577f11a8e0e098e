// Holds golden circuits to the reference: result, flags, openness and class, on every input of a
// source of up to 16 bits, and on the standard level's inputs of a wider one.
//
// usage: golden_check spread|all
#include <fmt/format.h>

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

// The circuits of one pair share an input. Each has its outputs in the ports outN and restN.
std::string bench_of(std::span<const Subject> subjects) {
  std::string modules;
  std::string ports = "input wire [63:0] in";
  std::string body;
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const Conversion& cell = subjects[i].cell;
    modules += golden_module(fmt::format("golden{}", i), cell, subjects[i].policy);
    ports += fmt::format(", output wire [{1}:0] out{0}, output wire [8:0] rest{0}", i,
                         info(cell.to).bits - 1);
    body += fmt::format(
        "golden{0} circuit{0}(in[{1}:0], out{0}, rest{0}[4:0], rest{0}[5], rest{0}[8:6]);\n", i,
        info(cell.from).bits - 1);
  }
  return fmt::format("{}module bench({});\n{}endmodule\n", modules, ports, body);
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

// Returns the number of answers. Throws at the first that differs.
std::uint64_t compare(const std::string& text, std::span<const Subject> subjects) {
  const Model model = build_model({text}, {"bench"});
  const Simulation simulation(model, false);
  const Pin in = simulation.pin(model.port("in"));
  std::uint64_t answers = 0;
  for (std::size_t first = 0, end = 0; first < subjects.size(); first = end) {
    const Conversion& pair = subjects[first].cell;
    std::vector<std::tuple<Pin, Pin, Expectation>> outputs;
    for (; end < subjects.size() && subjects[end].cell.from == pair.from &&
           subjects[end].cell.to == pair.to;
         ++end) {
      outputs.emplace_back(simulation.pin(model.port(fmt::format("out{}", end))),
                           simulation.pin(model.port(fmt::format("rest{}", end))),
                           expectation_under(subjects[end].policy, subjects[end].cell));
    }
    for (const std::uint64_t input :
         level_inputs(pair.from, pair.to, Level::standard, kDefaultSeed)) {
      in.set(input);
      simulation.evaluate();
      const reference::Placement placed = reference::place(pair.from, pair.to, input);
      for (std::size_t i = first; i < end; ++i, ++answers) {
        const auto& [out, rest, expectation] = outputs[i - first];
        const Conversion& cell = subjects[i].cell;
        const reference::Result right = expectation.result(cell, placed);
        const reference::Result got{out.get(), static_cast<Flags>(rest.get() & 31),
                                    static_cast<CaseClass>(rest.get() >> 6),
                                    (rest.get() & 32) != 0};
        if (got == right) continue;
        const auto shown = [&](const reference::Result& result) {
          return fmt::format("{} {} {}{}", hex_code(cell.to, result.bits), flag_names(result.flags),
                             name(result.case_class), result.open ? " open" : "");
        };
        throw std::runtime_error(fmt::format("{}: {} gives {}, not {}", describe(cell),
                                             hex_code(cell.from, input), shown(got), shown(right)));
      }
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
    return std::to_string(compare(bench % (all ? 16 : 2) == 0 ? as_yosys_reads(text) : text, own));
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
