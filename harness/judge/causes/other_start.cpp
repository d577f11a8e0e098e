#include "harness/judge/causes/other_start.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "harness/judge/play.h"
#include "model/device_names.h"
#include "model/text.h"

namespace castcheck {
namespace {

struct StartFit {
  std::size_t explained = 0;  // lines that are no longer wrong
  std::size_t only_open = 0;  // of those, where the model would still answer otherwise

  friend bool operator==(const StartFit&, const StartFit&) = default;
};

// Nothing is explained by a start under which a right line goes wrong.
StartFit fit_of(const std::vector<Comparison>& stated, const std::vector<Comparison>& other) {
  StartFit fit;
  for (std::size_t i = 0; i < stated.size(); ++i) {
    if (other[i].fault && !stated[i].fault) return {};
    if (other[i].fault || !stated[i].fault) continue;
    ++fit.explained;
    if (other[i].open_hash != stated[i].open_hash && other[i].open_hash != 0) ++fit.only_open;
  }
  return fit;
}

}  // namespace

std::string other_start_note(const Policy& policy, const Script& log,
                             const std::function<Script(Start)>& read_from) {
  const std::vector<Comparison> stated = compare_log(policy, log);
  const std::size_t wrong = std::count_if(stated.begin(), stated.end(),
                                          [](const Comparison& line) { return line.fault; });
  StartFit best;
  std::vector<std::string> starts;
  for (const Start start : kStarts) {
    if (wrong == 0 || start == log.setup.start) continue;
    StartFit fit;
    try {
      fit = fit_of(stated, compare_log(policy, read_from(start)));
    } catch (const std::invalid_argument&) {
      continue;  // from there, the log would use a result that nobody knows
    }
    if (fit.explained == 0 ||
        std::pair(fit.explained, best.only_open) < std::pair(best.explained, fit.only_open))
      continue;
    if (fit != best) starts.clear();
    best = fit;
    starts.push_back(fmt::format("start={}", name(start)));
  }
  if (starts.empty()) return "";
  return fmt::format(
      "{} would explain {}{}; if the device began there, write `product {}{} {}`",
      fmt::join(starts, " or "),
      best.explained == wrong
          ? "every mismatch"
          : fmt::format("{} of the {} lines with a mismatch", best.explained, wrong),
      best.only_open == 0
          ? ""
          : fmt::format(", {} only by leaving the result open", counted(best.only_open, "line")),
      name(log.setup.product),
      log.setup.cores == DeviceSetup{}.cores ? "" : fmt::format(" cores={}", log.setup.cores),
      starts.front());
}

}  // namespace castcheck
