#include "harness/cli/campaign_options.h"

#include "harness/cli/options.h"
#include "harness/os/caller.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

std::optional<Shard> read_shard(const Arguments& arguments) {
  if (!arguments.has("--shard")) return std::nullopt;
  const std::string& text = arguments.text("--shard");
  const std::size_t slash = text.find('/');
  const auto index = whole_number<std::uint64_t>(text.substr(0, slash));
  const auto count = whole_number<std::uint64_t>(text.substr(slash + 1));
  if (index && count && *index < *count) return Shard{*index, *count};
  throw std::invalid_argument("--shard takes I/N with I from 0 to N - 1, such as 0/4, not " +
                              in_quotes(text));
}

}  // namespace

Options campaign_options() {
  const Options own = {
      {"--shard", "I/N", "Do part I of N, counted from 0; `castcheck merge` joins the parts"},
      {"--resume", "", "Go on from the journal in --out, if there is one"},
      {"--seed", "N", "Seed of the random inputs and positions; 1 by default"},
  };
  return joined({own, jobs_options()});
}

CampaignOptions read_campaign_options(const Arguments& arguments) {
  if (arguments.has("--resume") && !arguments.has("--out"))
    throw std::invalid_argument("--resume needs --out, where the journal is");
  return {read_jobs(arguments),      !has_caller(),         arguments.text_or("--out", ""),
          arguments.has("--resume"), read_shard(arguments), arguments.command_line};
}

}  // namespace castcheck::cli
