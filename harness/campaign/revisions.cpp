#include "harness/campaign/revisions.h"

#include <algorithm>

#include "harness/judge/known_file.h"
#include "model/digest.h"
#include "model/profiles.h"
#include "model/text.h"

namespace castcheck {

std::string plan_digest(const Plan& plan, const std::vector<Unit>& units) {
  std::uint64_t hash = digest(deviations_to_toml(plan.policy.known), 1);
  const auto add = [&hash](auto... parts) {
    ((hash = mix(hash ^ static_cast<std::uint64_t>(parts))), ...);
  };
  add(plan.level, plan.seed, plan.device_suite, plan.scalar_suite, plan.policy.strict,
      plan.policy.ignore_flags, plan.policy.tininess == Tininess::before, plan.cells.size(),
      plan.inputs.size());
  if (plan.policy.notexact) add(digest("notexact"));
  if (plan.device_suite || plan.scalar_suite) add(kDeviceRevision);
  for (const BlockCell& cell : plan.block_cells) add(kBlockRevision, digest(name(cell)));
  std::set<Profile, StableOrder> profiles;
  for (const Conversion& cell : plan.cells) {
    add(stable_key(cell.from), stable_key(cell.to), cell.round, cell.saturate,
        stable_key(cell.profile));
    if (!is_standard(cell.profile)) profiles.insert(cell.profile);
  }
  for (const Profile profile : profiles)
    add(definition_digest(profile), plan.policy.tininess.has_value());
  const auto draws = [](const Conversion& cell) { return cell.round == Round::stochastic; };
  if (std::any_of(plan.cells.begin(), plan.cells.end(), draws)) add(plan.policy.bias_bits);
  for (const std::uint64_t input : plan.inputs) add(input);
  for (const ExtraCall extra : plan.extra_calls) add(extra);
  for (const Unit& unit : units) {
    PairSlice part;
    if (const auto* pair = std::get_if<PairSlice>(&unit.work)) part = *pair;
    if (const auto* sweep = std::get_if<SweepSlice>(&unit.work)) {
      part = {sweep->cell.from, sweep->cell.to, sweep->slice, sweep->slices};
    }
    add(stable_key(part.from), stable_key(part.to), part.slice, part.slices, unit.weight);
  }
  return hex_digits(hash, 16);
}

std::string results_digest(const Plan& plan, const std::vector<Unit>& units) {
  return hex_digits(mix(*parse_hex(plan_digest(plan, units)) ^ kRevision), 16);
}

}  // namespace castcheck
