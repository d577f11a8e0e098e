// What the fuzzers of one campaign need around them: a scratch folder, the board, command lines.
#pragma once

#include "harness/campaign/questions.h"
#include "harness/fuzzing/board.h"
#include "harness/fuzzing/campaign.h"
#include "harness/fuzzing/fuzzer_process.h"
#include "harness/os/file.h"

namespace castcheck {

class FuzzStage {
 public:
  // Throws if the target offers nothing of the plan, or a fuzzer is missing.
  FuzzStage(const FuzzPlan& plan, const TargetSpec& target);

  const TargetSpec& target() const { return target_; }
  const Survey& survey() const { return survey_; }
  const std::vector<Suite>& suites() const { return suites_; }
  Board& board() const { return *board_; }
  const CellBoard& shared_cells() const { return shared_cells_; }

  std::string corpus_folder(Suite suite) const;
  std::string scratch_folder() const;
  std::string cases_folder() const { return scratch_folder() + "/cases"; }

  // Each process needs its own `number`.
  // `arguments` follow the options that every run of the suite's fuzzer takes.
  std::unique_ptr<FuzzerProcess> start(Suite suite, std::size_t number,
                                       const std::vector<std::string>& arguments) const;

 private:
  const FuzzPlan& plan_;
  const TargetSpec& target_;
  Survey survey_;
  std::vector<Suite> suites_;
  TemporaryFolder folder_{"castcheck-fuzz"};
  std::shared_ptr<Board> board_;
  CellBoard shared_cells_;
};

// libFuzzer cuts a longer input short.
std::size_t longest_input(Suite suite);

std::uint64_t files_in(const std::string& folder);

}  // namespace castcheck
