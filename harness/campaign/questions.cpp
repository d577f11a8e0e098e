#include "harness/campaign/questions.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <tuple>

#include "harness/campaign/pool.h"
#include "harness/targets/buffers.h"
#include "harness/targets/guard.h"
#include "model/digest.h"
#include "model/text.h"

namespace castcheck {

// The worker may have met names that this process has not, so only fixed numbers can travel.
void to_json(nlohmann::json& json, const Conversion& cell) {
  const auto named = [](auto choice) {
    return is_standard(choice) ? nlohmann::json(choice) : nlohmann::json(name(choice));
  };
  json = nlohmann::json::array(
      {named(cell.from), named(cell.to), cell.round, cell.saturate, named(cell.profile)});
}
void from_json(const nlohmann::json& json, Conversion& cell) {
  const auto named = [&](std::size_t field, auto parse) {
    const nlohmann::json& choice = json.at(field);
    return choice.is_string() ? parse(choice.get<std::string>())
                              : choice.get<decltype(parse(""))>();
  };
  cell = {named(0, parse_format), named(1, parse_format), json.at(2), json.at(3),
          named(4, parse_profile)};
}
void to_json(nlohmann::json& json, const BlockCell& cell) { json = name(cell); }
void from_json(const nlohmann::json& json, BlockCell& cell) {
  cell = parse_block_cell(json.get<std::string>());
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Support, values, element_flags, accumulated_flags, functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Offers, cells, support, products, operations, scalar_helpers,
                                   block_cells)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScriptEnd, mismatched_lines, exit_status, summary)

void to_json(nlohmann::json& json, const Sample& sample) {
  json = nlohmann::json::array({sample.input, sample.got, sample.random});
  if (sample.flags) json.push_back(*sample.flags);
}
void from_json(const nlohmann::json& json, Sample& sample) {
  sample = {.input = json.at(0), .got = json.at(1), .random = json.at(2)};
  if (json.size() > 3) sample.flags = json.at(3).get<Flags>();
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BlackBox, answers, uncoded, failure)

namespace {

std::unique_ptr<Target> open_guarded(const TargetSpec& spec) try {
  // Loading a large library may well take longer than a call.
  constexpr double kLeastSecondsToOpen = 60;
  const CallGuard guard;
  allow_time({.least_seconds = kLeastSecondsToOpen});
  return open_target(spec);
} catch (const TargetFailure& failure) {
  throw std::runtime_error(std::string("the target did not start: ") + failure.what());
}

std::vector<Conversion> with_named_cells(const std::vector<Conversion>& cells, const Target& target,
                                         const CellFilter& filter) {
  std::vector<Conversion> admitted;
  for (Conversion cell : target.named_cells()) {
    if (filter.admits(cell)) admitted.push_back(cell);
    // It may offer the cell under a profile that it was not written for.
    for (const Profile profile : filter.profile) {
      cell.profile = profile;
      if (filter.admits(cell) && exists(cell)) admitted.push_back(cell);
    }
  }
  return united(cells, std::move(admitted));
}

// Of the device and of these cells, each once.
std::vector<std::string> all_variants(const Target& target, const std::vector<Conversion>& cells) {
  std::vector<std::string> all = target.variants();
  if (!all.empty()) return all;
  for (const Conversion& cell : cells) {
    for (const std::string& name : target.variants_in(cell)) {
      if (std::find(all.begin(), all.end(), name) == all.end()) all.push_back(name);
    }
  }
  return all;
}

// Runs `question` in a worker, and returns what it returns or throws. The answer must convert to
// and from JSON. It travels as CBOR, since a target's text may hold any bytes.
template <class Question>
auto ask_target(const TargetSpec& spec, Question question) {
  const auto ask = [&](std::size_t /*unit*/) {
    std::string bytes;
    nlohmann::json::to_cbor(nlohmann::json(question(*open_guarded(spec))), bytes);
    return bytes;
  };
  std::invoke_result_t<Question, Target&> answer;
  const auto take = [&](std::size_t /*unit*/, const std::string& bytes) {
    nlohmann::json::from_cbor(bytes).get_to(answer);
  };
  if (run_in_workers(std::array<std::size_t, 1>{}, {1, spec.watched_seconds()}, ask, take))
    return answer;
  throw std::runtime_error("interrupted");
}

}  // namespace

std::vector<Conversion> united(const std::vector<Conversion>& ascending,
                               std::vector<Conversion> more) {
  std::sort(more.begin(), more.end());
  more.erase(std::unique(more.begin(), more.end()), more.end());
  std::vector<Conversion> all;
  std::set_union(ascending.begin(), ascending.end(), more.begin(), more.end(),
                 std::back_inserter(all));
  return all;
}

Survey survey_target(const TargetSpec& spec, const std::vector<Conversion>& cells, Probing probing,
                     const std::optional<CellFilter>& named) {
  auto [offers, name, variants] = ask_target(spec, [&](Target& target) {
    const Offers offered =
        offers_of(target, named ? with_named_cells(cells, target, *named) : cells, probing);
    return std::tuple(offered, target.name(), all_variants(target, offered.cells));
  });
  return {std::move(offers),
          {.name = name,
           .flags = command_line_flags(spec),
           .variants = variants,
           .digest = hex_digits(digest(name, digest(content_digest(spec))), 16),
           .in_python = spec.in_caller}};
}

BlackBox ask_for_answers(const TargetSpec& spec, const Conversion& cell, std::size_t variant) {
  return ask_target(spec, [&](Target& target) { return sample_of_target(target, cell, variant); });
}

std::optional<BlockCodes> ask_for_blocks(const TargetSpec& spec, const BlockCell& cell,
                                         const BlockCodes& question) {
  BlockCodes codes = question;
  std::tie(codes.scales, codes.elements, codes.values) = ask_target(spec, [&](Target& target) {
    BlockCodes answers;
    try {
      answers = CallBuffers::of_this_thread().call(target, cell, {}, question);
    } catch (const TargetFailure&) {
      // No answers say so.
    }
    return std::tuple(answers.scales, answers.elements, answers.values);
  });
  if (codes.elements.empty() && codes.values.empty()) return std::nullopt;
  return codes;
}

std::pair<std::string, ScriptEnd> ask_to_run_script(const TargetSpec& spec, const Script& script,
                                                    const Policy& policy) {
  return ask_target(spec, [&](Target& target) {
    std::string text;
    const auto keep = [&](const std::string& rows) { text += rows; };
    const ScriptEnd end = run_script(script, policy, &target, keep, Verified::engine);
    return std::pair(text, end);
  });
}

}  // namespace castcheck
