#include "harness/findings/identify.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "harness/campaign/questions.h"
#include "harness/cli/block_files.h"
#include "harness/cli/options.h"
#include "harness/os/caller.h"
#include "harness/text/profile_file.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "model/stochastic.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

Conversion cell_to_ask(const TargetSpec& target, const CellFilter& filter) {
  std::vector<Conversion> offered =
      survey_target(target, select_cells(filter), Probing::suites, filter).cells;
  if (offered.empty()) throw std::invalid_argument("the target offers none of these cells");
  std::erase_if(offered, [](const Conversion& cell) { return is_stochastic(cell.round); });
  if (offered.empty())
    throw std::invalid_argument(
        "identify needs a mode that is not stochastic; `castcheck run` checks those");
  if (offered.size() > 1) {
    fmt::print(
        stderr,
        "castcheck: asking for {}, the first of {}; --round, --sat and --profile choose another\n",
        describe(offered.front()), counted(offered.size(), "cell"));
  }
  return offered.front();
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

std::string platforms_text(const Identity& identity) {
  std::string text;
  for (const Conversion& cell : identity.platforms.agreeing) {
    const Conversion& nearest = identity.nearest.front();
    text.append(text.empty() ? "" : ", ").append(name(cell.profile));
    if (cell.round != nearest.round) text += fmt::format(" (with --round {})", name(cell.round));
    if (cell.saturate != nearest.saturate)
      text += fmt::format(" (with --sat {})", on_off(cell.saturate));
  }
  if (!text.empty()) return text;
  return identity.platforms.own ? "none"
                                : "none, and no profile was found that gives these answers";
}

const char* notexact_flag(const Identity& identity) {
  return identity.departures.policy.notexact ? " --notexact" : "";
}

void print_own_profile(const Identity& identity) {
  const PlatformFit& fit = identity.platforms;
  if (!fit.own) return;
  fmt::print(
      "\n# This profile gives every answer{}. Save it as mine.toml, and check with\n"
      "#   --profiles mine.toml --profile mine --round {} --sat {}{}\nversion = 1\n{}\n",
      fit.left_open == 0 ? "" : " but " + with_commas(fit.left_open) + " that it leaves open",
      name(fit.own_cell.round), on_off(fit.own_cell.saturate), notexact_flag(identity),
      profiles_to_toml({&*fit.own, 1}));
}

std::string identity_to_json(const Identity& identity, bool fits) {
  const auto cells = [](const std::vector<Conversion>& list) {
    nlohmann::json json = nlohmann::json::array();
    for (const Conversion& cell : list) {
      json.push_back(
          {name(cell.from), name(cell.to), name(cell.round), cell.saturate, name(cell.profile)});
    }
    return json;
  };
  nlohmann::json json = {{"fits", fits},
                         {"nearest", cells(identity.nearest)},
                         {"platforms", cells(identity.platforms.agreeing)},
                         {"conventions", nlohmann::json::array()}};
  for (const Convention& convention : identity.conventions)
    json["conventions"].push_back(
        nlohmann::json::array({convention.subject, convention.behaviour}));
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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
  row("platforms", platforms_text(identity));
  print_own_profile(identity);
  const std::uint64_t wrong = totals(results).inputs.mismatched + identity.wrongly_uncoded.size();
  if (has_caller()) tell_caller(identity_to_json(identity, wrong == 0));
  if (wrong == 0) {
    fmt::print("FITS {}{}\n", command_line_flags(cells[0]), notexact_flag(identity));
    return 0;
  }
  const bool fits_elsewhere = !identity.platforms.agreeing.empty() || identity.platforms.own;
  fmt::print("FITS NO CELL{}: the nearest, {}{}, differs in {}\n",
             fits_elsewhere ? " of ieee or ascend" : "", command_line_flags(cells[0]),
             notexact_flag(identity), counted(wrong, "answer"));
  return 1;
}

int identify_box(const Conversion& pair, const BlackBox& box) {
  if (box.failure.empty()) return print_identity(identify(pair.from, pair.to, box), box);
  fmt::print("FAIL  {}\n`castcheck run` finds the input that causes it.\n", printable(box.failure));
  return 1;
}

int identify_functions(const TargetSpec& target, const Conversion& cell) {
  const Survey survey = survey_target(target, {cell});
  const std::size_t functions = survey.support.at(0).functions;
  int status = 0;
  for (std::size_t i = 0; i < functions; ++i) {
    if (functions > 1)
      fmt::print("{}function {}\n", i == 0 ? "" : "\n", survey.description.variants.at(i));
    status = std::max(status, identify_box(cell, ask_for_answers(target, cell, i)));
  }
  return status;
}

int identify_converter(const Arguments& arguments) {
  const TargetSpec target = read_target(arguments);
  if (target.is_builtin() != arguments.has("FILES")) {
    throw std::invalid_argument(
        "identify needs either a target (--plugin, --exec or --verilog) or files");
  }
  if (arguments.has("--block")) return identify_blocks(arguments, target);
  refuse_options(arguments, {"--shape", "--tensor-scale", "--inverse-tensor-scale"},
                 "goes with --block");
  const Conversion pair{parse_format(arguments.text("--from")),
                        parse_format(arguments.text("--to"))};
  if (target.is_builtin()) {
    return identify_box(
        pair, sample_of_files(
                  read_answers(arguments, pair.from, pair.to, arguments.given.at("FILES")), pair));
  }
  refuse_options(arguments, {"--form", "--values"}, "goes with files");
  CellFilter filter = read_filter(arguments);
  if (target.design) filter = filter_for_module(*target.design, filter);
  return identify_functions(target, cell_to_ask(target, filter));
}

}  // namespace

Command identify_command() {
  const Options own = {
      {"--from", "FORMAT", "The source format"},
      {"--to", "FORMAT", "The target format"},
      block_option("In place of --to, the family and elements of a quantizer"),
      {"--round", "MODE", "Which of its cells to ask a target for, if it offers several"},
      {"--sat", "on|off", "Likewise"},
      {"--profile", "NAME", "Likewise"},
      profiles_option(),
      {"[FILES]...", "",
       "In place of a target: INPUTS and RESULTS, one file of vectors, or INPUTS SCALES ELEMENTS"},
  };
  return {
      "identify", "Tell which conventions a converter follows, and how it departs from them",
      "castcheck identify --from f32 --to e4m3fn --exec 'python3 mine.py'",
      joined({own, target_options(), verilog_options(), dump_options(), block_tensor_options()}),
      identify_converter};
}

}  // namespace castcheck::cli
