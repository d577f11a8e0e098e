#include <fmt/format.h>

#include <filesystem>
#include <thread>

#include "harness/fuzzing/stage.h"
#include "harness/os/clock.h"
#include "harness/os/interrupt.h"
#include "model/text.h"

namespace castcheck {

std::string minimize_corpus(const FuzzPlan& plan, const TargetSpec& target) {
  namespace fs = std::filesystem;
  const FuzzStage stage(plan, target);
  const InterruptScope interrupt;
  std::string text;
  for (const Suite suite : stage.suites()) {
    const fs::path corpus = stage.corpus_folder(suite);
    const fs::path needed = corpus.string() + ".needed";
    fs::remove_all(needed);
    fs::create_directory(needed);
    const std::uint64_t before = files_in(corpus);
    const auto merge = stage.start(suite, 0, {"-merge=1", needed, corpus});
    while (!merge->exit() && !interrupt.requested()) std::this_thread::sleep_for(kTick);
    if (!merge->exit() || !merge->exit()->is_clean()) {
      fs::remove_all(needed);
      throw std::runtime_error("the corpus is as it was, since minimizing stopped: " +
                               (interrupt.requested() ? "interrupted" : merge->last_words()));
    }
    // The needed files are safely in place before any other goes. libFuzzer names each by its hash.
    for (const auto& file : fs::directory_iterator(needed)) {
      fs::copy_file(file, corpus / file.path().filename(), fs::copy_options::overwrite_existing);
    }
    for (const auto& file : fs::directory_iterator(corpus)) {
      if (!fs::exists(needed / file.path().filename())) fs::remove(file);
    }
    fs::remove_all(needed);
    text += fmt::format("{}: {} kept of {}\n", corpus.string(), counted(files_in(corpus), "file"),
                        before);
  }
  return text;
}

}  // namespace castcheck
