#include "harness/cli/options.h"

#include "harness/cli/testfloat.h"
#include "harness/judge/known_file.h"
#include "reports/report.h"

namespace castcheck::cli {

Options convention_options() {
  return {
      {"--tininess", "before|after",
       "Whether underflow is judged before or after rounding; by default, as the profile says"},
      {"--notexact", "", "Rounding to an integer raises no inexact, as by default in TestFloat"},
      {"--exact", "", "It does raise inexact: the default, except under a TestFloat name"},
      {kNotexactByName, "FUNCTION"},
  };
}

Options policy_options() {
  const Options own = {
      {"--strict", "", "Also bind open results and NaN codes, as is always so for the built-in"},
      {"--known", "FILE",
       "Known deviations, in TOML: what they cover counts as known, not as failed"},
      {"--ignore-flags", "", "Judge values only"},
      {"--bias-bits", "N",
       "Under --round stochastic, a neighbour's share may be off by 2^-N; 8 by default"},
  };
  return joined({own, convention_options()});
}

Policy read_policy(const Arguments& arguments) {
  const std::optional<std::string> tininess = arguments.text_if_any("--tininess");
  return {arguments.has("--strict"),
          arguments.has("--ignore-flags"),
          tininess ? std::optional(parse_tininess(*tininess)) : std::nullopt,
          arguments.has("--known") ? read_deviations(arguments.text("--known"))
                                   : std::vector<Deviation>(),
          static_cast<int>(
              arguments.number("--bias-bits", 1, kMostRandomBits).value_or(kDefaultBiasBits)),
          arguments.has("--notexact") || arguments.has(kNotexactByName)};
}

Policy read_policy(const Arguments& arguments, const TargetSpec& target) {
  Policy policy = read_policy(arguments);
  policy.strict = policy.strict || target.is_builtin();
  // A name's default is no claim about the built-in, which does raise inexact.
  if (target.is_builtin()) policy.notexact = arguments.has("--notexact");
  return policy;
}

}  // namespace castcheck::cli
