#include "harness/checks/files/verify.h"

#include <fmt/format.h>

#include <filesystem>

#include "harness/cases/inputs.h"
#include "harness/checks/files/input_digests.h"
#include "harness/checks/files/logs.h"
#include "harness/judge/causes/kept_answers.h"
#include "harness/judge/check_tally.h"
#include "harness/judge/tally.h"
#include "harness/os/clock.h"
#include "model/text.h"
#include "reports/groups.h"

namespace castcheck {
namespace {

// The set, with paths from here, if its results exist.
std::optional<FileSet> answered_files(const std::string& folder, const FileSet& listed) {
  namespace fs = std::filesystem;
  const FileSet files{fs::path(folder) / listed.inputs, fs::path(folder) / listed.expected,
                      fs::path(folder) / listed.results};
  if (!fs::exists(files.results)) return std::nullopt;
  std::error_code missing;
  if (fs::equivalent(files.results, files.expected, missing)) {
    throw file_error(files.results, "", "this is gen's own expected file, not a target's answer");
  }
  return files;
}

// Where any answer is allowed, so is one that has no code.
void judge_uncoded(const FileAnswer& answer, const reference::Result& expected,
                   const Conversion& cell, const Policy& policy, Tally& tally,
                   const Answers& answers) {
  const UncodedAnswer& value = *answer.unknown.value;
  tally.note_input(answer.input);
  Sample uncoded = answer;
  uncoded.got = value.code;
  const bool open = is_open(policy, expected);
  if (open && !judge(policy, cell, expected, uncoded))
    return tally.open_uncoded(expected.case_class, uncoded);
  tally.wrong(Fault::bad_reply, expected, {answer.input}, [&](Witness& witness) {
    witness.detail = fmt::format("{}{}, at {}", open ? "no invalid flag with " : "",
                                 uncoded_text(value, cell.to), answers.place());
  });
}

}  // namespace

std::uint64_t judge_answers(Answers& answers, const Conversion& cell, const Policy& policy,
                            Results& results, SearchBudget& budget) {
  constexpr std::size_t kMostPlaces = 1 << 16;
  const Stopwatch watch;
  Tally tally(cell, policy);
  KeptAnswers kept(cell, policy, KeptAnswers::Order::of_one_call);
  BiasMeter meter(cell, policy);
  std::map<Sample, std::string> places;  // of wrong answers, any of which may become a witness
  const Tally::Circumstances where = [&](Witness& witness) { witness.detail = answers.place(); };
  std::uint64_t count = 0;
  for (; const std::optional<FileAnswer> answer = answers.next(); ++count) {
    const reference::Result expected = expected_result(policy, cell, *answer);
    const UnknownWords& unknown = answer->unknown;
    if (unknown.value) {
      judge_uncoded(*answer, expected, cell, policy, tally, answers);
      continue;
    }
    if (unknown.result.empty() && (unknown.flags.empty() || policy.ignore_flags)) {
      tally.add(expected, *answer, where);
      kept.add(expected, *answer);
      if (cell.round == Round::stochastic) meter.add_answer(*answer);
      if (places.size() < kMostPlaces && judge(policy, cell, expected, *answer) &&
          !places.contains(*answer))
        places[*answer] = answers.place();
      continue;
    }
    // An open case may give any code, but x is none.
    tally.note_input(answer->input);
    tally.wrong(Fault::bad_reply, expected, {answer->input}, [&](Witness& witness) {
      witness.detail = fmt::format(
          "an unknown digit (x or z) in the {} {}, {}", unknown.result.empty() ? "flags" : "result",
          in_quotes(unknown.result.empty() ? unknown.flags : unknown.result), answers.place());
    });
  }
  tally.judge_bias(meter.verdict());
  tally.finish(results);
  for (const auto& entry : kept.diagnose(results, budget)) {
    for (Finding& part : entry.second->parts) {
      if (part.witness.detail.empty()) part.witness.detail = places[part.witness.answer];
    }
  }
  results.seconds[pair_of(cell)] += watch.seconds();
  return count;
}

void note_unreached_classes(const Conversion& cell, CellResult& result) {
  std::set<CaseClass> unreached;
  for (const std::uint64_t input : probe_inputs(cell.from, cell.to)) {
    const CaseClass case_class = expected_result({}, cell, input).case_class;
    if (result.of(case_class).counts.total() == 0) unreached.insert(case_class);
  }
  result.unreached.assign(unreached.begin(), unreached.end());
}

std::vector<std::string> judge_folder(const std::string& folder, const Manifest& manifest,
                                      DumpLayout dump, bool padded, Report& report) {
  require_unchanged_inputs(folder, manifest);
  std::vector<std::string> unanswered;
  SearchBudget budget;
  dump.packed = manifest.packed;
  report.level = manifest.level + (manifest.most ? fmt::format(" (--max {})", *manifest.most) : "");
  report.seed = manifest.seed;
  for (const CellFiles& entry : manifest.cells) {
    const std::optional<FileSet> files = answered_files(folder, entry.files);
    if (!files) {
      report.results.cells[entry.cell] = {};
      unanswered.push_back(entry.files.results + " is missing");
      continue;
    }
    if (padded) dump.count = entry.count;
    Answers answers(entry.cell.from, entry.cell.to, file_source(files->inputs),
                    file_source(files->results), dump);
    if (entry.random)
      answers.take_randoms(std::filesystem::path(folder) / entry.random->path, entry.cell.round);
    const std::uint64_t count =
        judge_answers(answers, entry.cell, report.policy, report.results, budget);
    // A whole level has every class.
    if (manifest.most) note_unreached_classes(entry.cell, report.results.cells[entry.cell]);
    const bool with_filler = manifest.packed && entry.count % 2 == 1 && count == entry.count + 1;
    if (count != entry.count && !with_filler) {
      throw file_error(files->results, "",
                       fmt::format("{} answers, but the manifest lists {}", count, entry.count));
    }
  }
  for (const ScriptFiles& entry : manifest.scripts) {
    const std::optional<FileSet> files = answered_files(folder, entry.files);
    if (!files) {
      CheckTally(entry.check, report.policy, nullptr, report.results).unanswered();
      unanswered.push_back(entry.files.results + " is missing");
    } else if (const auto line = judge_answered_script(files->inputs, files->results, entry.check,
                                                       report.policy, report.results)) {
      unanswered.push_back(
          fmt::format("line {} of {} lacks a whole result", *line, entry.files.results));
    }
  }
  report.complete = unanswered.empty();
  return unanswered;
}

}  // namespace castcheck
