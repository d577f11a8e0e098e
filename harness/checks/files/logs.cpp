#include "harness/checks/files/logs.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/known.h"
#include "harness/judge/play.h"
#include "harness/os/file.h"
#include "harness/os/source.h"
#include "harness/scripts/script.h"
#include "model/hash.h"

namespace castcheck {
namespace {

constexpr std::size_t kUsualScenarios = 8;
constexpr std::size_t kUsualScalarOperations = 256;

// Keeps a check's first scenario and those of the lowest hash.
class ScenarioChooser : public ScenarioSink {
 public:
  ScenarioChooser(Suite suite, std::uint64_t seed, Product product, std::size_t most,
                  const ScenarioWriter& write)
      : suite_(suite), random_({seed}), product_(product), most_(most), write_(write) {}

  void begin(const std::string& check) override {
    flush();
    check_ = check;
  }

  void run(const Scenario& scenario) override { offer(scenario, true); }
  // Refusals have checks of their own, and would crowd out the settings that convert.
  void run_setting(const Scenario& scenario) override { offer(scenario, false); }

  void flush() {
    Scenario scalars;
    for (const auto& entry : kept_) {
      const std::vector<Step>& steps = entry.second.steps;
      if (suite_ == Suite::device) {
        write_(check_, entry.second);
      } else {
        scalars.steps.insert(scalars.steps.end(), steps.begin(), steps.end());
      }
    }
    if (!scalars.steps.empty()) write_(check_, scalars);
    kept_.clear();
  }

 private:
  void offer(const Scenario& scenario, bool may_be_refused) {
    if (suite_ == Suite::device && scenario.setup.product != product_) return;
    const std::uint64_t rank = kept_.empty() ? 0 : random_.next();
    if (kept_.size() == most_ && rank >= kept_.rbegin()->first) return;
    if (!may_be_refused) {
      for (const Outcome& outcome : expected_outcomes(scenario)) {
        if (outcome.refusal) return;
      }
    }
    Scenario real = scenario;
    std::erase_if(real.steps, [](const Step& step) {
      return std::holds_alternative<PeekStatus>(step.operation);
    });
    if (real.steps.empty()) return;
    kept_.emplace(rank, std::move(real));
    if (kept_.size() > most_) kept_.erase(std::prev(kept_.end()));
  }

  Suite suite_;
  Random random_;
  Product product_;
  std::size_t most_;
  const ScenarioWriter& write_;
  std::string check_;
  std::map<std::uint64_t, Scenario> kept_;
};

Script script_in(const std::string& path) {
  try {
    return parse_script(read_file(path, kMostScriptBytes));
  } catch (const std::invalid_argument& error) {
    throw file_error(path, "", error.what());
  }
}

Scenario require_same_steps(const Script& asked, const Script& answered, const std::string& path) {
  if (asked.setup.product != answered.setup.product || asked.setup.cores != answered.setup.cores) {
    throw file_error(path, "", "the product line is not that of the script that was asked");
  }
  Scenario scenario{asked.setup};
  for (std::size_t i = 0; i < std::min(asked.lines.size(), answered.lines.size()); ++i) {
    if (step_text(asked.lines[i].step) != step_text(answered.lines[i].step)) {
      throw file_error(path, fmt::format("line {}", answered.lines[i].number),
                       fmt::format("the operation is not the one asked on line {} of its inputs",
                                   asked.lines[i].number));
    }
    scenario.steps.push_back(asked.lines[i].step);
  }
  if (asked.lines.size() == answered.lines.size()) return scenario;
  throw file_error(
      path, fmt::format("line {}", answered.lines.empty() ? 1 : answered.lines.back().number),
      fmt::format("{} operations, but {} were asked", answered.lines.size(), asked.lines.size()));
}

// Nothing unless the line gives all that the operation does.
std::optional<Outcome> whole_answer(const ScriptLine& line, const Outcome& expected) {
  if (!line.observed) return std::nullopt;
  if (line.observed->refused) return refused("the script says so");
  const Outcome got{.result = {.codes = line.observed->result.value_or(Codes{})},
                    .addr = line.observed->addr.value_or(Codes{})};
  const bool whole = got.result.codes.size() >= expected.result.codes.size() &&
                     got.addr.size() >= expected.addr.size();
  return whole ? std::optional(got) : std::nullopt;
}

// A file cannot be asked again, so no cause can be tested on it.
bool count_as_known(const Policy& policy, const FindingKey& key, Counts& counts, Results& results) {
  bool covered = false;
  for (std::size_t index = 0; index < policy.known.size(); ++index) {
    const Deviation& deviation = policy.known[index];
    if (!is_about(deviation, key) || !deviation.cause.empty() || deviation.fault != key.fault)
      continue;
    results.deviations[index].exercised = true;
    results.deviations[index].matched += counts.mismatched;
    covered = true;
  }
  if (covered) counts.known = std::exchange(counts.mismatched, 0);
  return covered;
}

}  // namespace

void choose_scenarios(Suite suite, const SuiteOptions& options, Product product,
                      std::optional<std::size_t> most, const ScenarioWriter& write) {
  const std::size_t usual = suite == Suite::device ? kUsualScenarios : kUsualScalarOperations;
  ScenarioChooser chooser(suite, options.seed, product, most.value_or(usual), write);
  for (const CheckGroup& group : check_groups()) {
    if (group.suite == suite) group.run(chooser, options);
  }
  chooser.flush();
}

std::optional<std::size_t> judge_answered_script(const std::string& asked,
                                                 const std::string& answered, const CheckKey& check,
                                                 const Policy& policy, Results& results) {
  const Script script = script_in(answered);
  const Scenario scenario = require_same_steps(script_in(asked), script, answered);
  const std::vector<Outcome> expected = expected_outcomes(scenario);
  const FindingKey key{.suite = check.suite, .check = check.name};
  Counts& counts = results.checks[check].counts;
  std::optional<std::size_t> first_unanswered;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const ScriptLine& line = script.lines[i];
    const std::optional<Outcome> got = whole_answer(line, expected[i]);
    if (!got) {
      const bool gives_nothing = !expected[i].refusal && expected[i].result.codes.empty();
      if (!gives_nothing && !first_unanswered) first_unanswered = line.number;
      continue;
    }
    Comparison comparison = compare(policy, expected[i], *got);
    const bool known = count_as_known(policy, key, comparison.counts, results);
    counts += comparison.counts;
    if (known || comparison.difference.empty()) continue;
    Finding& finding = results.findings[key];
    if (finding.count == 0) {
      const auto end = scenario.steps.begin() + static_cast<std::ptrdiff_t>(i + 1);
      const auto first = check.suite == Suite::scalar ? end - 1 : scenario.steps.begin();
      finding.witness = {
          .detail = fmt::format("{} (line {} of {})", comparison.difference, line.number, answered),
          .script = write_script({scenario.setup, {first, end}})};
    }
    finding.count += comparison.counts.mismatched;
  }
  if (first_unanswered) ++counts.unchecked;
  return first_unanswered;
}

}  // namespace castcheck
