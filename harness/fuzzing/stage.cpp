#include "harness/fuzzing/stage.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "harness/judge/known_file.h"
#include "harness/os/file.h"
#include "harness/os/installed.h"

namespace castcheck {
namespace {

constexpr std::array<int, kSuiteCount> kLongestFuzzInput = {512, 1024, 64, 4096};

bool offers(const Survey& survey, Suite suite, bool builtin) {
  switch (suite) {
    case Suite::conversion: return !survey.supported.empty();
    case Suite::device: return survey.has_device;
    case Suite::scalar: return survey.has_scalar_helpers;
    case Suite::parser: break;
  }
  return builtin;
}

}  // namespace

FuzzStage::FuzzStage(const FuzzPlan& plan, const TargetSource& source, double timeout_seconds)
    : plan_(plan),
      survey_(survey_target(source, plan.cells, timeout_seconds)),
      builtin_(source.flags.empty()),
      times_itself_(source.times_itself) {
  for (const Suite suite : plan.suites) {
    if (!offers(survey_, suite, builtin_)) continue;
    find_fuzzer(suite);
    prepare_folder(corpus_folder(suite), 0);
    suites_.push_back(suite);
  }
  if (suites_.empty())
    throw std::invalid_argument(
        "the target offers nothing of what was selected; see `castcheck list targets`");

  folder_ = std::filesystem::temp_directory_path() / "castcheck-fuzz-XXXXXX";
  if (::mkdtemp(folder_.data()) == nullptr) throw os_error("cannot create " + folder_);
  prepare_folder(cases_folder(), 0);
  write_file(folder_ + "/known.toml", deviations_to_toml(plan.policy.known));
  board_ = map_board(folder_, true);
  board_->strict = plan.policy.strict;
  board_->ignore_flags = plan.policy.ignore_flags;
  board_->tininess = plan.policy.tininess;
  board_->timeout_seconds = timeout_seconds;
  for (const Conversion& cell : survey_.supported) board_->cells[slot_of(cell)].selected = true;
}

FuzzStage::~FuzzStage() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string FuzzStage::corpus_folder(Suite suite) const {
  return std::filesystem::absolute(plan_.corpus) / name(suite);
}

std::string FuzzStage::artifact(std::size_t number) const {
  return fmt::format("{}/artifact-{}", folder_, number);
}

std::unique_ptr<FuzzerProcess> FuzzStage::start(Suite suite, std::size_t number,
                                                const std::vector<std::string>& arguments) const {
  // libFuzzer times a whole execution, which is several calls.
  const auto timeout = static_cast<int>(times_itself_ ? 0 : std::ceil(board_->timeout_seconds) + 1);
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
  if (!builtin_) command.emplace_back("-detect_leaks=0");
  command.insert(command.end(), arguments.begin(), arguments.end());

  auto environment = plan_.target_environment;
  environment[kFuzzFolderVariable] = folder_;
  const char* const own_options = std::getenv("ASAN_OPTIONS");
  environment["ASAN_OPTIONS"] =
      fmt::format("quarantine_size_mb=16:malloc_context_size=4:detect_leaks={}:{}",
                  builtin_ ? 1 : 0, own_options != nullptr ? own_options : "");
  return std::make_unique<FuzzerProcess>(command, environment,
                                         fmt::format("{}/log-{}", folder_, number));
}

std::uint64_t files_in(const std::string& folder) {
  using Files = std::filesystem::directory_iterator;
  return std::distance(Files(folder), Files());
}

}  // namespace castcheck
