#include "harness/findings/platform_fit.h"

#include <algorithm>
#include <bit>
#include <set>

#include "harness/judge/judge.h"
#include "model/names.h"
#include "model/profiles.h"
#include "model/standard.h"
#include "reference/decode.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

// The lesser is the better.
struct Misfit {
  std::size_t wrong = 0;
  std::size_t excused = 0;  // open, and not what the rules would give
  std::size_t unbound = 0;  // answers that the rules allow, but do not demand

  friend auto operator<=>(const Misfit&, const Misfit&) = default;
};

Misfit misfit_of(const Conversion& cell, const Expectation& expectation,
                 std::span<const PlacedAnswer> answers) {
  Misfit misfit;
  for (const auto& [answer, x, uncoded] : answers) {
    const reference::Result expected = expectation.result(cell, x);
    const bool any_nan =
        expectation.rules.nan == NanRule::any && reference::is_nan_code(cell.to, expected.bits);
    const bool has_value = uncoded == nullptr && answer.got <= code_mask(cell.to) &&
                           ((answer.got ^ expected.bits) <= padding_mask(cell.to) ||
                            (any_nan && reference::is_nan_code(cell.to, answer.got)));
    const Flags bound = expected.open ? never_open_flags(cell, expected.flags) : 0xFF;
    const bool has_flags = !answer.flags || ((*answer.flags ^ expected.flags) & bound) == 0;
    misfit.wrong += (has_value || expected.open) && has_flags ? 0 : 1;
    misfit.excused += expected.open && !has_value ? 1 : 0;
    misfit.unbound += expected.open || any_nan ? 1 : 0;
  }
  return misfit;
}

// Each nearest mode, with its own saturation first.
std::vector<Conversion> settings_to_try(std::span<const Conversion> nearest) {
  std::vector<Conversion> settings;
  for (const bool flipped : {false, true}) {
    for (const Conversion& cell : nearest) {
      const Conversion setting{cell.from, cell.to, cell.round, cell.saturate != flipped};
      if (exists(setting) && std::count(settings.begin(), settings.end(), setting) == 0)
        settings.push_back(setting);
    }
  }
  return settings;
}

// "arm+dn+fz" has all of "arm+fz".
bool has_all_of(Profile profile, Profile lesser) {
  const auto parts = [](Profile whole) {
    std::string text(name(whole));
    std::replace(text.begin(), text.end(), '+', ' ');
    const auto words = words_of(text);
    return std::set<std::string>(words.begin(), words.end());
  };
  const std::set<std::string> all = parts(profile);
  const std::set<std::string> some = parts(lesser);
  return std::includes(all.begin(), all.end(), some.begin(), some.end());
}

std::vector<Conversion> agreeing_platforms(std::span<const Conversion> settings, Flags withheld,
                                           std::span<const PlacedAnswer> answers) {
  std::vector<Profile> candidates = shipped_variants();
  std::erase_if(candidates, [](Profile profile) { return is_standard(profile); });
  for (const Profile profile : defined_profiles()) {
    if (!is_shipped(profile)) candidates.push_back(profile);
  }
  std::vector<Conversion> agreeing;
  for (const Profile profile : candidates) {
    for (Conversion cell : settings) {
      const auto covers = [&](const Conversion& other) {
        return has_all_of(profile, other.profile);
      };
      if (std::any_of(agreeing.begin(), agreeing.end(), covers)) break;
      cell.profile = profile;
      const Misfit misfit = misfit_of(cell, {rules_of(cell), withheld}, answers);
      if (misfit.wrong == 0 && misfit.excused == 0) agreeing.push_back(cell);
    }
  }
  return agreeing;
}

// Changes one field at a time, for as long as that helps.
std::pair<Misfit, RuleValues> best_rules(const Conversion& cell, Flags withheld,
                                         std::span<const PlacedAnswer> answers) {
  std::pair best(misfit_of(cell, {{}, withheld}, answers), std::bit_cast<RuleValues>(Rules{}));
  for (bool improved = true; improved;) {
    const auto before = best;
    for (std::size_t field = 0; field < kRuleFields.size(); ++field) {
      for (std::size_t value = 0; value < words_of(kRuleFields[field].values).size(); ++value) {
        RuleValues values = before.second;
        values[field] = value;
        const Misfit misfit = misfit_of(cell, {std::bit_cast<Rules>(values), withheld}, answers);
        if (misfit < best.first) best = {misfit, values};
      }
    }
    improved = best != before;
  }
  return best;
}

ProfileDefinition definition_of(const RuleValues& values) {
  const auto defaults = std::bit_cast<RuleValues>(Rules{});
  ProfileDefinition definition{"mine"};
  for (std::size_t field = 0; field < kRuleFields.size(); ++field) {
    if (values[field] == defaults[field]) continue;
    definition.fields[std::string(kRuleFields[field].name)] =
        words_of(kRuleFields[field].values)[values[field]];
  }
  return definition;
}

}  // namespace

PlatformFit fit_platforms(std::span<const Conversion> nearest, Flags withheld,
                          std::span<const PlacedAnswer> answers) {
  const std::vector<Conversion> settings = settings_to_try(nearest);
  PlatformFit fit{agreeing_platforms(settings, withheld, answers)};
  if (!fit.agreeing.empty()) return fit;

  // Ordinary answers do not depend on the rules, so the search leaves them out.
  std::vector<PlacedAnswer> telling;
  std::copy_if(answers.begin(), answers.end(), std::back_inserter(telling),
               [&](const PlacedAnswer& one) {
                 const reference::Placement& x = one.x;
                 return x.kind != reference::Placement::Kind::number || x.subnormal_input ||
                        x.below_least_normal || x.upper.out_of_range ||
                        (x.negative && !has_sign(nearest.front().to));
               });
  std::optional<Misfit> least;
  for (const Conversion& cell : settings) {
    const RuleValues values = best_rules(cell, withheld, telling).second;
    const Misfit misfit = misfit_of(cell, {std::bit_cast<Rules>(values), withheld}, answers);
    if (misfit.wrong > 0 || (least && misfit >= *least)) continue;
    least = misfit;
    fit.own = definition_of(values);
    fit.own_cell = cell;
    fit.left_open = misfit.excused;
  }
  return fit;
}

}  // namespace castcheck
