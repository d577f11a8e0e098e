#include "harness/checks/proof/solver.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/checks/proof/miter.h"
#include "harness/os/clock.h"
#include "model/digest.h"
#include "model/text.h"

namespace castcheck {
namespace {

// Every register starts anywhere, so what holds for these cycles holds for any in a stream.
constexpr const char* kQuestionScript = R"(
read_rtlil {circuit}
read_verilog {miter}
hierarchy -check -top castcheck_miter
proc -noopt -norom
flatten
opt_clean
sat -seq {cycles} -set-at {cycles} found 1 {unknown} -max {most} -show x castcheck_miter
)";

// Only the solver's own words for it count as the end of the solutions.
std::vector<Codes> read_solutions(const std::string& log, std::size_t cycles, std::size_t most) {
  std::vector<Codes> solutions;
  bool has_ended = false;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    has_ended = has_ended || line == "SAT solving finished - no model found." ||
                line.starts_with("SAT solving finished - no more models found");
    // The cycle, the signal, and its value in decimal, hex and binary.
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() != 5 || words[1] != "\\x") continue;
    const auto input = whole_number<std::uint64_t>(words[4], 2);
    if (!input) continue;
    if (solutions.empty() || solutions.back().size() == cycles) solutions.emplace_back();
    solutions.back().push_back(*input);
  }
  const bool are_whole = solutions.empty() || solutions.back().size() == cycles;
  if (are_whole && (has_ended || solutions.size() >= most)) return solutions;
  throw Obstacle("the solver's output has no verdict");
}

}  // namespace

std::vector<Codes> Solver::solve(const Question& question, std::size_t most) {
  const std::size_t cycles = circuit_.design().wiring.latency + 1;
  // The workers of other cells share the folder.
  const std::string miter = fmt::format("miter-{:x}.v", digest(describe(cell_)));
  write_file(circuit_.folder() + '/' + miter,
             miter_modules(circuit_.design(), cell_, policy_, question));
  // Modelling x is slow, and once no answer has one, any value will do in its place.
  const std::string unknown =
      question.goal == Question::Goal::unknown
          ? fmt::format("-set-def-inputs -set-init-def -set-any-undef-at {} answer", cycles)
          : "";
  const Stopwatch watch;
  const std::string log = circuit_.run_yosys(
      fmt::format(fmt::runtime(kQuestionScript), fmt::arg("circuit", kCircuitFile),
                  fmt::arg("miter", miter), fmt::arg("cycles", cycles),
                  fmt::arg("unknown", unknown), fmt::arg("most", most)),
      circuit_.seconds_for_a_cell() - seconds_used_);
  seconds_used_ += watch.seconds();
  return read_solutions(log, cycles, most);
}

}  // namespace castcheck
