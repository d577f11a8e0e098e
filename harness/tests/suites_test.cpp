#include <gmock/gmock.h>

#include "harness/campaign/campaign.h"
#include "harness/campaign/questions.h"
#include "harness/targets/builtin.h"
#include "model/paths.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck {
namespace {

Report run_suite(Suite suite, const TargetSpec& target) {
  const Plan plan{.level = Level::quick,
                  .policy = {.strict = true},
                  .device_suite = suite == Suite::device,
                  .scalar_suite = suite == Suite::scalar};
  return run_campaign(plan, target, {2});
}

TEST(Suites, TheBuiltInPassesEveryCombinationOfTheDeviceMatrix) {
  const Report report = run_suite(Suite::device, TargetSpec{});
  EXPECT_EQ(exit_status(report), 0) << report_to_text(report);
  std::size_t rows = 0;
  for (const Path& path : astype_paths()) rows += path.modes.size();
  for (const Path& path : vcast_paths()) rows += path.modes.size();
  EXPECT_EQ(suite_totals(report.results, Suite::device).combinations, rows * 32 * 3);
  EXPECT_EQ(report.results.checks.at({Suite::device, "astype f16 -> bf16 rint"}).settings,
            std::string(64, 'p') + std::string(32, 'r'));
  EXPECT_EQ(report_to_json(report_from_json(report_to_json(report))), report_to_json(report));
}

TEST(Suites, TheBuiltInPassesEveryScalarCheck) {
  const Report report = run_suite(Suite::scalar, TargetSpec{});
  EXPECT_EQ(exit_status(report), 0) << report_to_text(report);
  EXPECT_EQ(suite_totals(report.results, Suite::scalar).checks, 28U * 28 + 1 + 6 * 8 + 2);
}

// (x + y - 1) / y in u32, and if asked, wrong on 1 / 3 too.
TargetSpec wrapping_ceil_div(bool also_wrong) {
  struct Wrapping : BuiltinTarget {
    bool also_wrong = false;
    std::optional<Outcome> execute(const Step& step) override {
      const auto* op = std::get_if<Tiling>(&step.operation);
      if (op == nullptr || op->helper != TilingHelper::ceil_div || op->format != Format::u32)
        return std::nullopt;
      std::optional<Outcome> outcome = BuiltinTarget::execute(step);
      if (op->y != 0)
        outcome->result.codes[0] = static_cast<std::uint32_t>(op->x + op->y - 1) / op->y;
      if (also_wrong && op->x == 1 && op->y == 3) outcome->result.codes[0] = 999;
      return outcome;
    }
  };
  return {.stand_in = [also_wrong] {
    auto target = std::make_unique<Wrapping>();
    target->also_wrong = also_wrong;
    return target;
  }};
}

TEST(Suites, AKnownCauseIsTestedOnEveryFailingScenario) {
  Plan plan{.level = Level::quick, .scalar_suite = true};
  const Report unexcused = run_campaign(plan, wrapping_ceil_div(true), {2});
  EXPECT_FALSE(unexcused.results.findings.begin()->second.cause.fits());

  plan.policy.known = {{.reason = "old", .cause = "sum-wraps", .check = "ceil_div u32"}};
  EXPECT_EQ(exit_status(run_campaign(plan, wrapping_ceil_div(false), {2})), 0);
  const Report report = run_campaign(plan, wrapping_ceil_div(true), {2});
  ASSERT_EQ(report.results.findings.size(), 1U);
  EXPECT_EQ(report.results.findings.begin()->second.count, 1U);
}

TEST(Survey, FindsAHelperOfOneTypeAndCarriesAnyName) {
  EXPECT_THAT(survey_target(wrapping_ceil_div(false), {}, Probing::everything).scalar_helpers,
              testing::ElementsAre("ceil_div"));
  struct Garbled : BuiltinTarget {
    std::string name() const override { return {"a\0\xFF", 3}; }
  };
  const TargetSpec garbled{.stand_in = [] { return std::make_unique<Garbled>(); }};
  EXPECT_EQ(survey_target(garbled, {}).description.name, Garbled().name());
}

TEST(Suites, ATargetWithoutADeviceDoesNotPass) {
  struct NoDevice : BuiltinTarget {
    std::optional<Outcome> execute(const Step&) override { return std::nullopt; }
  };
  const TargetSpec source{.stand_in = [] { return std::make_unique<NoDevice>(); }};
  EXPECT_THROW(run_suite(Suite::scalar, source), std::invalid_argument);
  EXPECT_EQ(exit_status(run_suite(Suite::device, source)), 2);
}

}  // namespace
}  // namespace castcheck
