// The flags of castcheck's own under which a cell's wrong answers would be right.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/judge/causes/diagnosis.h"
#include "harness/judge/judge.h"
#include "model/names.h"

namespace castcheck {
namespace {

struct Remedy {
  Conversion cell;
  Policy policy;
  std::vector<std::string> flags;
};

std::vector<Remedy> other_cells_of(const CellEvidence& evidence) {
  const Conversion& cell = evidence.cell;
  const Policy& policy = evidence.policy;
  std::vector<Remedy> remedies;
  for (const Conversion& other : select_cells({{cell.from}, {cell.to}})) {
    Remedy remedy{other, {policy.strict, policy.ignore_flags, policy.tininess}};
    if (other.round != cell.round)
      remedy.flags.push_back(fmt::format("--round {}", name(other.round)));
    if (other.saturate != cell.saturate)
      remedy.flags.push_back(fmt::format("--sat {}", on_off(other.saturate)));
    if (other.profile != cell.profile)
      remedy.flags.push_back(fmt::format("--profile {}", name(other.profile)));
    // Without negative values `floor` and `trunc` are one, and people mean the latter.
    remedies.insert(other.round == Round::trunc ? remedies.begin() : remedies.end(), remedy);
  }
  return remedies;
}

}  // namespace

std::string remedy_for(const CellEvidence& evidence) {
  const Tininess tininess = rules_under(evidence.policy, evidence.cell).tininess == Tininess::after
                                ? Tininess::before
                                : Tininess::after;
  std::vector<Remedy> remedies = other_cells_of(evidence);
  const std::size_t cells = remedies.size();
  for (std::size_t i = 0; i < cells; ++i) {
    remedies.push_back(remedies[i]);
    remedies.back().policy.tininess = tininess;
    remedies.back().flags.push_back(fmt::format("--tininess {}", name(tininess)));
  }
  // Those that check less come last.
  std::stable_sort(remedies.begin(), remedies.end(), [](const Remedy& a, const Remedy& b) {
    return a.flags.size() < b.flags.size();
  });
  const std::size_t as_strict = remedies.size();
  for (std::size_t i = 0; i < as_strict; ++i) {
    if (remedies[i].policy.tininess == tininess) continue;
    remedies.push_back(remedies[i]);
    remedies.back().policy.ignore_flags = true;
    remedies.back().flags.emplace_back("--ignore-flags");
  }

  std::vector<const Row*> wrong;
  for (const Row& row : evidence.rows) {
    if (judge(evidence.policy, evidence.cell, row.right, row.answer)) wrong.push_back(&row);
  }
  for (const Remedy& remedy : remedies) {
    const auto fails = [&](const Row& row) {
      const reference::Result expected = expected_result(remedy.policy, remedy.cell, row.x);
      // An answer that is merely left open has not been explained.
      const bool is_dodged = is_open(remedy.policy, expected) &&
                             !evidence.agrees(Aspect::values, row, expected) &&
                             !is_open(evidence.policy, row.right);
      return is_dodged || judge(remedy.policy, remedy.cell, expected, row.answer).has_value();
    };
    if (std::none_of(wrong.begin(), wrong.end(), [&](const Row* row) { return fails(*row); }) &&
        std::none_of(evidence.rows.begin(), evidence.rows.end(), fails)) {
      return fmt::format("{}", fmt::join(remedy.flags, " "));
    }
  }
  return "";
}

}  // namespace castcheck
