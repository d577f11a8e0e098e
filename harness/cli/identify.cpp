#include "harness/findings/identify.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/campaign/plan.h"
#include "harness/campaign/pool.h"
#include "harness/campaign/survey.h"
#include "harness/cli/cell_options.h"
#include "harness/cli/file_options.h"
#include "harness/cli/target_options.h"
#include "harness/judge/judge.h"
#include "harness/targets/buffers.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

constexpr std::size_t kAnswersPerClass = 4000;
constexpr std::size_t kInputsPerCall = 4096;

// A file may be huge, and its few NaNs must not be crowded out.
std::vector<Sample> sample_of_files(Answers files, const Conversion& cell) {
  std::map<CaseClass, std::vector<Sample>> by_class;
  while (const std::optional<Sample> answer = files.next()) {
    std::vector<Sample>& kept = by_class[reference::convert(cell, answer->input).case_class];
    kept.push_back(*answer);
    if (kept.size() == 4 * kAnswersPerClass) keep_sample(kept, kAnswersPerClass);
  }
  std::vector<Sample> answers;
  for (auto& [case_class, kept] : by_class) {
    keep_sample(kept, kAnswersPerClass);
    answers.insert(answers.end(), kept.begin(), kept.end());
  }
  return answers;
}

// Runs in a worker. Returns the input and the value of each uncoded answer, then after a NUL all
// the answers as a cell's samples.
std::string ask(Target& target, const Conversion& cell) {
  const Codes inputs = level_inputs(cell.from, cell.to, Level::quick, kDefaultSeed);
  const bool with_flags = target.support(cell).element_flags;
  Results results;
  std::string uncoded;
  CallBuffers buffers;
  for (std::size_t first = 0; first < inputs.size(); first += kInputsPerCall) {
    const auto batch =
        std::span(inputs).subspan(first, std::min(kInputsPerCall, inputs.size() - first));
    buffers.call(target, cell, {0, with_flags ? FlagsMode::per_element : FlagsMode::none},
                 to_bytes(cell.from, batch), Bytes(batch.size() * element_size(cell.to)));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      results.cells[cell].matches.push_back(
          {batch[i], load_element(buffers.output(), element_size(cell.to), i),
           with_flags ? std::optional(buffers.flags()[i]) : std::nullopt});
    }
    for (const UncodedAnswer& answer : buffers.uncoded()) {
      uncoded +=
          fmt::format("{} {}\n", batch[answer.index], value_text(answer.format, answer.code));
    }
  }
  return uncoded + '\0' + results_to_json(results);
}

BlackBox read_reply(const std::string& reply, const Conversion& cell) {
  const std::size_t end = reply.find('\0');
  BlackBox box{results_from_json(reply.substr(end + 1)).cells.at(cell).matches};
  std::istringstream uncoded(reply.substr(0, end));
  for (std::uint64_t input = 0; uncoded >> input;) uncoded >> box.uncoded[input];
  return box;
}

// No answers if the target crashed or hung, which is then printed.
BlackBox answers_of_target(const Arguments& arguments, const std::vector<Conversion>& cells) {
  const TargetSource source = read_target(arguments);
  const double timeout = read_timeout(arguments);
  const Survey survey = survey_target(source, cells, timeout);
  if (survey.supported.empty())
    throw std::invalid_argument("the target offers none of these cells");
  const Conversion cell = survey.supported.front();
  if (survey.supported.size() > 1) {
    fmt::print(
        stderr,
        "castcheck: asking for {}, the first of {}; --round, --sat and --profile choose another\n",
        describe(cell), counted(survey.supported.size(), "cell"));
  }
  const std::string reply = run_in_worker(source.times_itself ? 0 : timeout, [&]() -> std::string {
    try {
      return ask(*source.open(), cell);
    } catch (const TargetFailure& failure) {
      return fmt::format("FAIL  {}: {}", name(failure.fault), printable(failure.what()));
    }
  });
  if (!reply.starts_with("FAIL")) return read_reply(reply, cell);
  fmt::print("{}\n`castcheck run` finds the input that causes it.\n", reply);
  return {};
}

template <class Name>
std::string either(const std::vector<Conversion>& cells, Name name_of) {
  std::set<std::string_view> seen;
  std::string text;
  for (const Conversion& cell : cells) {
    if (seen.insert(name_of(cell)).second)
      text.append(text.empty() ? "" : " or ").append(name_of(cell));
  }
  return text;
}

void print_wrongly_uncoded(const Identity& identity, const BlackBox& box) {
  const std::vector<std::uint64_t>& inputs = identity.wrongly_uncoded;
  if (inputs.empty()) return;
  const Conversion& cell = identity.nearest.front();
  const std::uint64_t input = *std::min_element(
      inputs.begin(), inputs.end(),
      [&](std::uint64_t a, std::uint64_t b) { return is_simpler(cell.from, a, b); });
  fmt::print("FAIL  {} that {} cannot hold, such as {} for {} ({})\n\n",
             counted(inputs.size(), "answer"), name(cell.to), box.uncoded.at(input),
             hex_code(cell.from, input), value_text(cell.from, input));
}

// Returns the exit status.
int print_identity(const Identity& identity, const BlackBox& box) {
  print_wrongly_uncoded(identity, box);
  const Results& results = identity.departures.results;
  for (const FindingGroup& group : group_findings(results))
    fmt::print("{}\n", group_to_text(results, group));

  const std::vector<Conversion>& cells = identity.nearest;
  const auto row = [](std::string_view label, const std::string& text) {
    fmt::print("  {:<18} {}\n", label, text);
  };
  fmt::print("{} -> {}, from {}\n", name(cells[0].from), name(cells[0].to),
             counted(box.answers.size(), "answer"));
  row("round mode", either(cells, [](const Conversion& cell) { return name(cell.round); }));
  row("saturation", either(cells, [](const Conversion& cell) { return on_off(cell.saturate); }));
  row("profile", either(cells, [](const Conversion& cell) { return name(cell.profile); }));
  for (const Convention& convention : identity.conventions)
    row(convention.subject, convention.behaviour);
  const std::uint64_t wrong = totals(results).inputs.mismatched + identity.wrongly_uncoded.size();
  if (wrong == 0) {
    fmt::print("FITS {}\n", command_line_flags(cells[0]));
    return 0;
  }
  fmt::print("FITS NO CELL: the nearest, {}, differs in {}\n", command_line_flags(cells[0]),
             counted(wrong, "answer"));
  return 1;
}

int identify_converter(const Arguments& arguments) {
  const Conversion pair{parse_format(arguments.text("--from")),
                        parse_format(arguments.text("--to"))};
  const bool has_target = arguments.has("--plugin") || arguments.has("--exec");
  if (has_target == arguments.has("FILES")) {
    throw std::invalid_argument("identify needs either a target (--plugin or --exec) or files");
  }
  const BlackBox box =
      has_target
          ? answers_of_target(arguments, select_cells(read_filter(arguments)))
          : BlackBox{sample_of_files(
                read_answers(arguments, pair.from, pair.to, arguments.given.at("FILES")), pair)};
  return box.answers.empty() ? 1 : print_identity(identify(pair.from, pair.to, box), box);
}

}  // namespace

Command identify_command() {
  const Options own = {
      {"--from", "FORMAT", "The source format"},
      {"--to", "FORMAT", "The target format"},
      {"--round", "MODE", "Which of its cells to ask a target for, if it offers several"},
      {"--sat", "on|off", "Likewise"},
      {"--profile", "ieee|ascend", "Likewise"},
      {"[FILES]...", "", "INPUTS and RESULTS, or one file of vectors, in place of a target"},
  };
  return {"identify", "Tell which conventions a converter follows, and how it departs from them",
          "castcheck identify --from f32 --to e4m3fn --exec 'python3 mine.py'",
          joined({own, target_options(), dump_options()}), identify_converter};
}

}  // namespace castcheck::cli
