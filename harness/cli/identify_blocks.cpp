// `identify --block`.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/campaign/campaign.h"
#include "harness/campaign/questions.h"
#include "harness/cli/block_files.h"
#include "harness/cli/options.h"
#include "harness/findings/identify_block.h"
#include "harness/os/caller.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

// The options of the format are what is to be found, so they need not be the declared ones.
BlockCell quantizer_to_ask(const TargetSpec& target, BlockFilter filter) {
  const BlockFormat asked = filter.formats.at(0);
  filter.formats.clear();
  std::vector<BlockCell> cells = survey_target(target, {}).block_cells;
  std::erase_if(cells, [&](const BlockCell& cell) {
    return !cell.has_inputs() || !filter.admits(cell) || cell.format.family != asked.family ||
           cell.format.element != asked.element;
  });
  const auto is_asked = [&](const BlockCell& cell) { return cell.format == asked; };
  if (std::any_of(cells.begin(), cells.end(), is_asked))
    std::erase_if(cells, std::not_fn(is_asked));
  if (cells.empty())
    throw std::invalid_argument(
        "the target offers no such quantizer; see `castcheck list targets`");
  if (cells.size() > 1) {
    fmt::print(stderr, "castcheck: asking for {}, the first of {}\n", name(cells.front()),
               counted(cells.size(), "quantizer"));
  }
  return cells.front();
}

BlockSubject subject_of_target(const TargetSpec& target, const BlockCell& cell) {
  return {[=](const Policy& policy) {
            return run_campaign({.level = Level::quick, .policy = policy, .block_cells = {cell}},
                                target, {});
          },
          [=](const BlockCell& asked, const BlockCodes& question) {
            return ask_for_blocks(target, asked, question);
          }};
}

BlockSubject subject_of_files(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.given.at("FILES");
  if (std::count(paths.begin(), paths.end(), kStandardStream) > 0)
    throw std::invalid_argument("identify reads blocks twice, so it cannot take standard input");
  return {[&](const Policy& policy) { return report_on_block_files(arguments, paths, policy); }};
}

void tell_block_identity(const BlockIdentity& identity, bool fits) {
  nlohmann::json json = {{"fits", fits},
                         {"block", name(identity.cell.format)},
                         {"conventions", nlohmann::json::array()}};
  for (const Convention& convention : identity.conventions)
    json["conventions"].push_back(
        nlohmann::json::array({convention.subject, convention.behaviour}));
  tell_caller(json.dump());
}

}  // namespace

int identify_blocks(const Arguments& arguments, const TargetSpec& target) {
  const BlockFilter filter = read_block_filter(arguments);
  if (filter.formats.size() != 1) throw std::invalid_argument("identify takes one block format");
  if (!target.is_builtin())
    refuse_options(arguments,
                   {"--form", "--values", "--shape", "--tensor-scale", "--inverse-tensor-scale"},
                   "goes with files");
  const BlockIdentity identity = identify_quantizer(
      target.is_builtin() ? subject_of_files(arguments)
                          : subject_of_target(target, quantizer_to_ask(target, filter)));
  const Results& results = identity.departures;
  std::uint64_t wrong = 0;
  for (const auto& entry : results.findings) wrong += entry.second.count;
  for (const FindingGroup& group : group_findings(results))
    fmt::print("{}\n", group_to_text(results, group));
  const auto& [key, check] = *results.checks.begin();
  if (wrong == 0 && check.counts.passed + check.counts.mismatched == 0)
    throw std::runtime_error("every answer is open, so there is nothing to go by");
  fmt::print("{}, from {}\n", key.name, counted(check.blocks, "block"));
  for (const Convention& convention : identity.conventions)
    fmt::print("  {:<18} {}\n", convention.subject, convention.behaviour);
  if (has_caller()) tell_block_identity(identity, wrong == 0);
  const std::string flags = command_line_flags(identity.cell);
  if (wrong == 0) {
    fmt::print("FITS {}\n", flags);
    return 0;
  }
  fmt::print("FITS NO FORMAT: the nearest, {}, differs in {}\n", flags, counted(wrong, "answer"));
  return 1;
}

}  // namespace castcheck::cli
