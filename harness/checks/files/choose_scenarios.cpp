#include "harness/checks/files/choose_scenarios.h"

#include "harness/judge/play.h"
#include "model/hash.h"

namespace castcheck {
namespace {

constexpr std::size_t kUsualScenarios = 8;
constexpr std::size_t kUsualScalarOperations = 256;

// Keeps a check's first scenario and those of the lowest hash.
class ScenarioChooser : public ScenarioSink {
 public:
  ScenarioChooser(Suite suite, std::uint64_t seed, Product product, Start start, std::size_t most,
                  const ScenarioWriter& write)
      : suite_(suite),
        random_({seed}),
        product_(product),
        start_(start),
        most_(most),
        write_(write) {}

  void begin(const std::string& check) override {
    flush();
    check_ = check;
    fewest_disputes_.reset();
  }

  void run(const Scenario& scenario) override { offer(scenario, true); }
  // Refusals and disputed arguments have checks of their own, and would crowd out the settings
  // that every device converts under.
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
    if (scenario.setup.start != Start::reset && scenario.setup.start != start_) return;
    const std::uint64_t rank = kept_.empty() ? 0 : random_.next();
    if (kept_.size() == most_ && rank >= kept_.rbegin()->first) return;
    if (!may_be_refused) {
      std::size_t disputes = 0;
      for (const Outcome& outcome : expected_outcomes(scenario)) {
        if (outcome.refusal) return;
        disputes += outcome.disputes.size();
      }
      if (disputes > fewest_disputes_.value_or(disputes)) return;
      fewest_disputes_ = disputes;
    }
    Scenario real = scenario;
    real.setup.start = start_;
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
  Start start_;
  std::size_t most_;
  const ScenarioWriter& write_;
  std::string check_;
  std::optional<std::size_t> fewest_disputes_;  // those of its path, which every setting has
  std::map<std::uint64_t, Scenario> kept_;
};

}  // namespace

void choose_scenarios(Suite suite, const SuiteOptions& options, Product product, Start start,
                      std::optional<std::size_t> most, const ScenarioWriter& write) {
  const std::size_t usual = suite == Suite::device ? kUsualScenarios : kUsualScalarOperations;
  ScenarioChooser chooser(suite, options.seed, product, start, most.value_or(usual), write);
  for (const CheckGroup& group : check_groups()) {
    if (group.suite == suite) group.run(chooser, options);
  }
  chooser.flush();
}

}  // namespace castcheck
