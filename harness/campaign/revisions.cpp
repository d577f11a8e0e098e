#include "harness/campaign/revisions.h"

#include "harness/judge/known_file.h"
#include "model/digest.h"
#include "model/text.h"

namespace castcheck {

std::uint64_t revision_of(const Plan& plan, const Unit& unit) {
  // In revision 1, a sweep did not note which known deviations it had exercised.
  return std::holds_alternative<SweepSlice>(unit.work) && !plan.policy.known.empty() ? 2 : 1;
}

std::string plan_digest(const Plan& plan, const std::vector<Unit>& units) {
  std::uint64_t hash = digest(deviations_to_toml(plan.policy.known), kDivision);
  const auto add = [&hash](auto... parts) {
    ((hash = mix(hash ^ static_cast<std::uint64_t>(parts))), ...);
  };
  add(plan.level, plan.seed, plan.device_suite, plan.scalar_suite, plan.policy.strict,
      plan.policy.ignore_flags, plan.policy.tininess, plan.cells.size(), plan.inputs.size());
  for (const Conversion& cell : plan.cells)
    add(cell.from, cell.to, cell.round, cell.saturate, cell.profile);
  for (const std::uint64_t input : plan.inputs) add(input);
  for (const Unit& unit : units) {
    PairSlice part;
    if (const auto* pair = std::get_if<PairSlice>(&unit.work)) part = *pair;
    if (const auto* sweep = std::get_if<SweepSlice>(&unit.work)) {
      part = {sweep->cell.from, sweep->cell.to, sweep->slice, SweepSlice::kSlices};
    }
    add(part.from, part.to, part.slice, part.slices, unit.weight);
  }
  return hex_digits(hash, 16);
}

std::string results_digest(const Plan& plan, const std::vector<Unit>& units) {
  std::uint64_t hash = *parse_hex(plan_digest(plan, units));
  for (const Unit& unit : units) {
    if (const std::uint64_t revision = revision_of(plan, unit); revision > 1)
      hash = mix(hash ^ revision);
  }
  return hex_digits(hash, 16);
}

}  // namespace castcheck
