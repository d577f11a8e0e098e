#include "harness/fuzzing/stage.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "harness/judge/known_file.h"
#include "harness/os/machine.h"

namespace castcheck {
namespace {

constexpr std::array<int, kSuiteCount> kLongestFuzzInput = {512, 1024, 64, 4096};

}  // namespace

FuzzStage::FuzzStage(const FuzzPlan& plan, const TargetSpec& target)
    : plan_(plan), target_(target), survey_(survey_target(target, plan.cells)) {
  for (const Suite suite : plan.suites) {
    if (suite == Suite::parser ? !target.is_builtin() : !survey_.has(suite)) continue;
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
  for (const Conversion& cell : survey_.cells) {
    board_->cells[slot_of(cell)].selected = true;
    board_->cells[slot_of(cell)].cell = cell;
  }
}

std::string FuzzStage::corpus_folder(Suite suite) const {
  return std::filesystem::absolute(plan_.corpus) / name(suite);
}

std::string FuzzStage::artifact(std::size_t number) const {
  return fmt::format("{}/artifact-{}", folder_.path, number);
}

std::unique_ptr<FuzzerProcess> FuzzStage::start(Suite suite, std::size_t number,
                                                const std::vector<std::string>& arguments) const {
  // libFuzzer times a whole execution, which is several calls.
  const double watched = target_.watched_seconds();
  const auto timeout = static_cast<int>(watched > 0 ? std::ceil(watched) + 1 : 0);
  std::vector<std::string> command = {
      find_fuzzer(suite),
      fmt::format("-max_len={}", kLongestFuzzInput[static_cast<std::size_t>(suite)]),
      fmt::format("-timeout={}", timeout),
      "-exact_artifact_path=" + artifact(number),
      "-entropic=0",  // its bookkeeping grows with the features, and took half of the time
      "-report_slow_units=1000000",
      "-print_funcs=0"};
  if (suite == Suite::parser) {
    command.emplace_back("-malloc_limit_mb=512");
    if (const auto words = find_shipped("corpus/seeds/parsers.dict"))
      command.push_back("-dict=" + *words);
  } else {
    command.emplace_back("-len_control=0");
  }
  // A user's library may keep what it likes.
  if (!target_.is_builtin()) command.emplace_back("-detect_leaks=0");
  command.insert(command.end(), arguments.begin(), arguments.end());

  Environment environment;
  environment[kFuzzFolderVariable] = folder_.path;
  const char* const own_options = std::getenv("ASAN_OPTIONS");
  environment["ASAN_OPTIONS"] =
      fmt::format("quarantine_size_mb=16:malloc_context_size=4:detect_leaks={}:{}",
                  target_.is_builtin() ? 1 : 0, own_options != nullptr ? own_options : "");
  const std::string log = fmt::format("{}/log-{}", folder_.path, number);
  std::filesystem::remove(log);
  return std::make_unique<FuzzerProcess>(command, environment, LogFile(log));
}

std::uint64_t files_in(const std::string& folder) {
  using Files = std::filesystem::directory_iterator;
  return std::distance(Files(folder), Files());
}

}  // namespace castcheck
