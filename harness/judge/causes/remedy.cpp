// The flags of castcheck's own under which a cell's wrong answers would be right.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/judge/causes/diagnosis.h"
#include "harness/judge/causes/faults.h"
#include "harness/judge/causes/platforms.h"
#include "harness/judge/judge.h"
#include "model/names.h"
#include "model/standard.h"

namespace castcheck {
namespace {

struct Remedy {
  Conversion cell;
  Policy policy;
  std::vector<std::string> flags;
  bool has_other_convention = false;
};

std::vector<Remedy> other_cells_of(const CellEvidence& evidence) {
  const Conversion& cell = evidence.cell;
  const Policy& policy = evidence.policy;
  std::vector<Remedy> remedies;
  CellFilter filter{{cell.from}, {cell.to}, modes_like(cell)};
  if (!is_standard(cell.profile)) filter.profile = {cell.profile};
  std::vector<Conversion> others = cells_of(filter);
  // Without negative values `floor` and `trunc` are one, and people mean the latter.
  const auto truncating =
      std::stable_partition(others.begin(), others.end(),
                            [](const Conversion& other) { return other.round == Round::trunc; });
  std::reverse(others.begin(), truncating);
  for (const Profile platform : other_platforms(cell)) {
    for (const bool saturate : {cell.saturate, !cell.saturate})
      others.push_back({cell.from, cell.to, cell.round, saturate, platform});
  }
  for (const Conversion& other : others) {
    Remedy remedy{other, without_deviations(policy)};
    if (other.round != cell.round)
      remedy.flags.push_back(fmt::format("--round {}", name(other.round)));
    if (other.saturate != cell.saturate)
      remedy.flags.push_back(fmt::format("--sat {}", on_off(other.saturate)));
    if (other.profile != cell.profile)
      remedy.flags.push_back(fmt::format("--profile {}", name(other.profile)));
    remedies.push_back(remedy);
  }
  return remedies;
}

// Each cell has one convention of flags that can matter: exactness, or else tininess.
Remedy with_other_convention(Remedy remedy, const CellEvidence& evidence) {
  remedy.has_other_convention = true;
  if (rounds_to_an_integer(evidence.cell)) {
    remedy.policy.notexact = !evidence.policy.notexact;
    remedy.flags.emplace_back(remedy.policy.notexact ? "--notexact" : "--exact");
    return remedy;
  }
  const Tininess tininess = rules_under(evidence.policy, evidence.cell).tininess == Tininess::after
                                ? Tininess::before
                                : Tininess::after;
  remedy.policy.tininess = tininess;
  remedy.flags.push_back(fmt::format("--tininess {}", name(tininess)));
  return remedy;
}

}  // namespace

std::string remedy_for(const CellEvidence& evidence) {
  std::vector<Remedy> remedies = other_cells_of(evidence);
  const std::size_t cells = remedies.size();
  for (std::size_t i = 0; i < cells; ++i)
    remedies.push_back(with_other_convention(remedies[i], evidence));
  // Those that check less come last.
  const auto change = [&](const Remedy& remedy) {
    const Profile profile = remedy.cell.profile;
    return std::pair(remedy.flags.size(),
                     profile != evidence.cell.profile &&
                         !(is_standard(profile) && is_standard(evidence.cell.profile)));
  };
  std::stable_sort(remedies.begin(), remedies.end(),
                   [&](const Remedy& a, const Remedy& b) { return change(a) < change(b); });
  const std::size_t as_strict = remedies.size();
  for (std::size_t i = 0; i < as_strict; ++i) {
    if (remedies[i].has_other_convention) continue;
    remedies.push_back(remedies[i]);
    remedies.back().policy.ignore_flags = true;
    remedies.back().flags.emplace_back("--ignore-flags");
  }

  CellEvidence wrong{evidence.cell, evidence.policy};
  for (const Row& row : evidence.rows) {
    if (judge(evidence.policy, evidence.cell, row.right, row.answer)) wrong.rows.push_back(row);
  }
  for (const Remedy& remedy : remedies) {
    if (gives_every_answer(remedy.cell, remedy.policy, wrong) &&
        gives_every_answer(remedy.cell, remedy.policy, evidence)) {
      return fmt::format("{}", fmt::join(remedy.flags, " "));
    }
  }
  return "";
}

}  // namespace castcheck
