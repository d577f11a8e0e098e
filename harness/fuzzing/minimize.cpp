// libFuzzer's -merge starts its helper through a shell with nothing quoted, and exits with 0
// whatever became of it. So we start that helper ourselves, and remove a file only on its word.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "harness/fuzzing/decode.h"
#include "harness/fuzzing/stage.h"
#include "harness/os/clock.h"
#include "harness/os/interrupt.h"
#include "harness/os/plain_path.h"
#include "harness/os/source.h"
#include "model/standard.h"
#include "model/text.h"

namespace castcheck {
namespace {

struct CorpusFile {
  std::filesystem::path path;
  std::string input;  // as much of it as a fuzzer takes
  bool redundant = false;
  bool fatal = false;
};

// The shortest first, since those are the ones to keep. Folders and links are not the fuzzers'.
std::vector<CorpusFile> read_corpus(const std::string& folder, std::size_t longest) {
  std::vector<CorpusFile> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_regular_file()) continue;
    std::string input(longest, '\0');
    input.resize(file_source(entry.path())->read(input.data(), longest));
    files.push_back({entry.path(), std::string(input.data(), input.size())});
  }
  std::sort(files.begin(), files.end(), [](const CorpusFile& a, const CorpusFile& b) {
    return a.input.size() != b.input.size() ? a.input.size() < b.input.size() : a.path < b.path;
  });
  return files;
}

// The features of each file that ran to its end, in order. The helper appends "STARTED", "FT" and
// "COV" lines for each, so a "COV" line shows that the features are whole.
std::vector<std::vector<std::uint64_t>> read_features(const std::string& control_file) {
  std::vector<std::vector<std::uint64_t>> finished;
  std::optional<std::vector<std::uint64_t>> features;
  std::ifstream lines(control_file);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string kind;
    std::size_t index = 0;
    if (!(words >> kind >> index) || index != finished.size()) continue;
    if (kind == "FT") {
      features.emplace();
      for (std::uint64_t feature = 0; words >> feature;) features->push_back(feature);
    } else if (kind == "COV" && features) {
      finished.push_back(*std::exchange(features, std::nullopt));
    }
  }
  return finished;
}

class CorpusJudge {
 public:
  explicit CorpusJudge(const FuzzStage& stage) : stage_(stage), scratch_(stage.scratch_folder()) {}

  // Marks the files. Throws unless each of them ran.
  std::vector<CorpusFile> judge(Suite suite) {
    std::vector<CorpusFile> files = read_corpus(stage_.corpus_folder(suite), longest_input(suite));
    for (std::size_t i = 0; i < files.size(); ++i) {
      std::ofstream copy(copy_of(i), std::ios::binary);
      if (!(copy << files[i].input).flush())
        throw std::runtime_error("cannot write to " + in_quotes(stage_.scratch_folder()));
    }
    std::set<std::uint64_t> covered;
    int failed_starts = 0;
    for (std::size_t next = 0; next < files.size();) {
      const FuzzerEnd end = run(suite, next, files.size());
      if (end.executions == 0) {
        failed_starts += end.failed_starts();
        if (failed_starts < kMostFailedStarts) continue;
        throw std::runtime_error(
            fmt::format("the {} fuzzer does not start: {}", name(suite), end.words));
      }
      failed_starts = 0;
      const auto finished = read_features(control_file());
      if (finished.size() > end.executions || finished.size() + 1 < end.executions ||
          next + end.executions > files.size()) {
        throw std::runtime_error(
            fmt::format("the {} fuzzer did not record its coverage: {}", name(suite), end.words));
      }
      for (const auto& features : finished) {
        const std::size_t before = covered.size();
        covered.insert(features.begin(), features.end());
        files[next++].redundant = covered.size() == before;
      }
      if (!finished.empty() && covered.empty())
        throw std::runtime_error(fmt::format("the {} fuzzer saw no coverage", name(suite)));
      if (finished.size() < end.executions) files[next++].fatal = true;
    }
    keep_findings(suite, files);
    return files;
  }

 private:
  std::string copy_of(std::size_t file) const {
    return fmt::format("{}/input-{}", scratch_.text(), file);
  }
  std::string control_file() const { return scratch_.text() + "/merge"; }

  // On these files, until one of them ends it.
  FuzzerEnd run(Suite suite, std::size_t first, std::size_t end) {
    std::string list = fmt::format("{}\n0\n", end - first);
    for (std::size_t i = first; i < end; ++i) list += copy_of(i) + '\n';
    write_file(control_file(), list);
    const auto helper = stage_.start(suite, started_++,
                                     {"-merge_inner=1", "-merge_control_file=" + control_file()});
    for (;; std::this_thread::sleep_for(kTick)) {
      const std::optional<FuzzerEnd> ended = helper->end();
      if (interrupt_.requested()) throw std::runtime_error("interrupted");
      if (ended) return *ended;
    }
  }

  // The code that judges a wrong answer is the same in every cell, so coverage would keep only one.
  void keep_findings(Suite suite, std::vector<CorpusFile>& files) const {
    std::set<std::string> found;
    for (const auto& file : std::filesystem::directory_iterator(stage_.cases_folder())) {
      if (file.path().extension() == kFoundInputExtension)
        found.insert(read_file(file.path(), kLongestFuzzInput));
    }
    for (CorpusFile& file : files) {
      if (found.erase(file.input) > 0) file.redundant = false;
      // It ran in another cell than its own, so nothing is known of it.
      const Bytes bytes(file.input.begin(), file.input.end());
      const FuzzedCells& cells = stage_.shared_cells().cells();
      if (suite == Suite::block ? names_another_cell(bytes, cells.blocks())
                                : names_another_cell(bytes, cells))
        file.redundant = false;
    }
  }

  const FuzzStage& stage_;
  PlainPath scratch_;  // the helper's list has a path on each line
  InterruptScope interrupt_;
  std::size_t started_ = 0;
};

std::map<Suite, std::vector<CorpusFile>> judge_corpora(const FuzzStage& stage) try {
  CorpusJudge judge(stage);
  std::map<Suite, std::vector<CorpusFile>> corpora;
  for (const Suite suite : stage.suites()) corpora[suite] = judge.judge(suite);
  return corpora;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(std::string("the corpus is as it was, since minimizing stopped: ") +
                           error.what());
}

}  // namespace

std::string minimize_corpus(const FuzzPlan& plan, const TargetSpec& target) {
  // Under a filter, the files of the other cells would seem to add nothing.
  FuzzPlan whole = plan;
  whole.cells = united(target.is_builtin() ? builtin_cells() : standard_cells(), plan.cells);
  whole.named_cells = CellFilter{};
  whole.blocks = {};
  const FuzzStage stage(whole, target);
  stage.board().minimizing = true;

  std::string text;
  for (const auto& [suite, files] : judge_corpora(stage)) {
    std::size_t kept = 0;
    std::size_t fatal = 0;
    for (const CorpusFile& file : files) {
      if (file.redundant) std::filesystem::remove(file.path);
      kept += file.redundant ? 0 : 1;
      fatal += file.fatal ? 1 : 0;
    }
    text += fmt::format("{}: {} kept of {}", stage.corpus_folder(suite), counted(kept, "file"),
                        files.size());
    if (fatal > 0) text += fmt::format(", with {} on which the target crashes or hangs", fatal);
    text += '\n';
  }
  return text;
}

}  // namespace castcheck
