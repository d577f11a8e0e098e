#include "harness/fuzzing/stage.h"

#include <fmt/format.h>

#include <filesystem>

#include "harness/checks/device/board.h"
#include "harness/judge/known_file.h"
#include "harness/os/machine.h"
#include "harness/os/sanitizers.h"

namespace castcheck {
namespace {

FuzzedCells cells_to_fuzz(const FuzzPlan& plan, const TargetSpec& target, const Survey& survey) {
  if (!plan.suites.contains(Suite::block)) return FuzzedCells(survey.cells);
  return FuzzedCells(survey.cells, target.is_builtin()
                                       ? fuzzed_builtin_blocks(plan.blocks)
                                       : fuzzed_declared_blocks(survey.block_cells, plan.blocks));
}

}  // namespace

FuzzStage::FuzzStage(const FuzzPlan& plan, const TargetSpec& target)
    : plan_(plan),
      target_(target),
      survey_(survey_target(target, plan.cells, Probing::suites, plan.named_cells)),
      shared_cells_(cells_to_fuzz(plan, target, survey_), folder_.path, true) {
  require_reference_agrees_with_board();
  for (const Suite suite : plan.suites) {
    if (suite == Suite::parser ? !target.is_builtin() : !survey_.has(suite)) continue;
    if (suite == Suite::block && shared_cells_.cells().blocks().empty()) continue;
    find_fuzzer(suite);
    prepare_folder(corpus_folder(suite), 0);
    suites_.push_back(suite);
  }
  if (suites_.empty())
    throw std::invalid_argument(
        "the target offers nothing of what was selected; see `castcheck list targets`");

  prepare_folder(cases_folder(), 0);
  write_file(folder_.path + "/known.toml", deviations_to_toml(plan.policy.known));
  write_file(folder_.path + "/target", spec_to_text(target));
  board_ = map_board(folder_.path, true);
  board_->strict = plan.policy.strict;
  board_->ignore_flags = plan.policy.ignore_flags;
  board_->tininess = plan.policy.tininess;
  board_->bias_bits = plan.policy.bias_bits;
  board_->notexact = plan.policy.notexact;
  write_fuzzed_cells(folder_.path, shared_cells_.cells());
}

std::string FuzzStage::corpus_folder(Suite suite) const {
  return std::filesystem::absolute(plan_.corpus) / name(suite);
}

// A target may change its working folder.
std::string FuzzStage::scratch_folder() const { return std::filesystem::absolute(folder_.path); }

std::unique_ptr<FuzzerProcess> FuzzStage::start(Suite suite, std::size_t number,
                                                const std::vector<std::string>& arguments) const {
  const std::string stem = fmt::format("{}/fuzzer-{}", scratch_folder(), number);
  std::vector<std::string> command = {
      find_fuzzer(suite),
      fmt::format("-max_len={}", longest_input(suite)),
      fmt::format("-rss_limit_mb={}", plan_.memory_limit_mb),
      "-timeout=0",  // we time each call, and its alarm would interrupt the target's waits
      "-exact_artifact_path=" + stem + ".artifact",  // or it would land in the user's folder
      "-entropic=0",  // its bookkeeping grows with the features, and took half of the time
      "-report_slow_units=1000000",
      "-print_funcs=0"};
  // It would take these for a request to stop, and hide which signal it was, and when.
  for (const char* signal : {"int", "term", "usr1", "usr2", "xfsz"})
    command.push_back(fmt::format("-handle_{}=0", signal));
  command.emplace_back(suite == Suite::parser ? "-malloc_limit_mb=512" : "-len_control=0");
  if (const auto words = find_shipped(fmt::format("corpus/seeds/{}s.dict", name(suite))))
    command.push_back("-dict=" + *words);
  // A user's library may keep what it likes.
  if (!target_.is_builtin()) command.emplace_back("-detect_leaks=0");
  command.insert(command.end(), arguments.begin(), arguments.end());

  Environment environment = sanitizer_settings(target_.is_builtin());
  environment[kFuzzFolderVariable] = scratch_folder();
  // Nobody reads those stacks, and naming their functions takes most of a restart.
  if (board_->minimizing) environment["ASAN_OPTIONS"] += ":symbolize=0";
  return std::make_unique<FuzzerProcess>(command, environment, stem, target_);
}

std::size_t longest_input(Suite suite) {
  constexpr std::array<std::size_t, kSuiteCount> kLongest = {512, 1024, 64, kLongestFuzzInput, 512};
  return kLongest[static_cast<std::size_t>(suite)];
}

std::uint64_t files_in(const std::string& folder) {
  using Files = std::filesystem::directory_iterator;
  return std::distance(Files(folder), Files());
}

}  // namespace castcheck
