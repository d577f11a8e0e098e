#include <gmock/gmock.h>

#include "harness/campaign/campaign.h"
#include "harness/target/builtin.h"
#include "model/paths.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck {
namespace {

Report run_suite(Suite suite, const TargetSource& target) {
  const Plan plan{.level = Level::quick,
                  .policy = {.strict = true},
                  .device_suite = suite == Suite::device,
                  .scalar_suite = suite == Suite::scalar};
  return run_campaign(plan, target, {{2, 60}});
}

TEST(Suites, TheBuiltInPassesEveryCombinationOfTheDeviceMatrix) {
  const Report report = run_suite(Suite::device, builtin_target());
  EXPECT_EQ(exit_status(report), 0) << report_to_text(report);
  std::size_t rows = 0;
  for (const Path& path : astype_paths()) rows += path.modes.size();
  for (const Path& path : vcast_paths()) rows += path.modes.size();
  EXPECT_EQ(suite_totals(report.results, Suite::device).combinations, rows * 32 * 3);
  EXPECT_EQ(report.results.checks.at({Suite::device, "astype f16 -> bf16 rint"}).settings,
            std::string(32, 'p') + std::string(64, 'r'));
  EXPECT_EQ(report_to_json(report_from_json(report_to_json(report))), report_to_json(report));
}

TEST(Suites, TheBuiltInPassesEveryScalarCheck) {
  const Report report = run_suite(Suite::scalar, builtin_target());
  EXPECT_EQ(exit_status(report), 0) << report_to_text(report);
  EXPECT_EQ(suite_totals(report.results, Suite::scalar).checks, 28U * 28 + 1 + 6 * 8 + 2);
}

TEST(Suites, ATargetWithoutADeviceDoesNotPass) {
  struct NoDevice : BuiltinTarget {
    std::optional<Outcome> execute(const Step&) override { return std::nullopt; }
  };
  const TargetSource source{[] { return std::make_unique<NoDevice>(); }};
  EXPECT_THROW(run_suite(Suite::scalar, source), std::invalid_argument);
  EXPECT_EQ(exit_status(run_suite(Suite::device, source)), 2);
}

}  // namespace
}  // namespace castcheck
