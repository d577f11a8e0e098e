#include "harness/fuzzing/replay.h"

#include "harness/campaign/questions.h"
#include "harness/findings/case_file.h"
#include "harness/fuzzing/decode.h"
#include "harness/fuzzing/parsers.h"
#include "harness/judge/check_tally.h"
#include "harness/os/file.h"
#include "harness/targets/guard.h"
#include "harness/vectors/script_file.h"

namespace castcheck {
namespace {

// A clean error is as good as a result. No deviation excuses one of our own parsers.
Results run_parser_case(const ParserCase& saved) {
  Comparison comparison{{.passed = 1}};
  try {
    const CallGuard guard;
    parse_fuzz_bytes(saved.bytes);
  } catch (const TargetFailure& failure) {
    comparison = {{.mismatched = 1}, failure.fault, failure.what()};
  }
  Results results;
  CheckTally({Suite::parser, check_of(saved)}, {}, nullptr, results).add(comparison, {}, [&] {
    return Witness{.detail = comparison.difference, .script = parser_case_text(saved)};
  });
  return results;
}

}  // namespace

std::vector<Case> read_cases(const std::vector<std::string>& paths, std::optional<Suite> fuzzer,
                             const TargetSpec& target) {
  constexpr std::size_t kLargestArtifact = 1 << 20;
  // A fuzzer's bytes choose among the cells that its target offers.
  Survey offered;
  if (fuzzer) {
    offered = survey_target(target, target.is_builtin() ? builtin_cells() : standard_cells(),
                            Probing::suites, CellFilter{});
  }
  FuzzedBlockCells blocks;
  if (fuzzer == Suite::block) {
    blocks =
        target.is_builtin() ? fuzzed_builtin_blocks() : fuzzed_declared_blocks(offered.block_cells);
    if (blocks.empty())
      throw std::invalid_argument(
          "the target offers no block format; see `castcheck list targets`");
  }
  const FuzzedCells cells(offered.cells.empty() ? standard_cells() : offered.cells,
                          std::move(blocks));
  std::vector<Case> cases;
  for (const std::string& path : paths) {
    for (const std::string& file : case_files(path, fuzzer.has_value())) {
      const std::string raw = fuzzer ? read_file(file, kLargestArtifact) : "";
      cases.push_back(fuzzer ? decode_case(*fuzzer, Bytes(raw.begin(), raw.end()), cells)
                             : read_case(file, lists_beside(file)));
    }
  }
  return cases;
}

Plan replay_plan(std::vector<Case> cases, Policy policy) {
  Plan plan = plan_of_cases(std::move(cases), std::move(policy));
  plan.replay_parser = run_parser_case;
  return plan;
}

std::string check_of(const ParserCase& saved) {
  return "parser of " + std::string(fuzzed_parser_name(saved.bytes));
}

}  // namespace castcheck
