#include "harness/cli/options.h"

#include "harness/judge/known_file.h"
#include "reports/report.h"

namespace castcheck::cli {

Options policy_options() {
  return {
      {"--strict", "", "Also bind open results and NaN codes, as is always so for the built-in"},
      {"--known", "FILE",
       "Known deviations, in TOML: what they cover counts as known, not as failed"},
      {"--ignore-flags", "", "Judge values only"},
      {"--tininess", "before|after",
       "Whether underflow is judged before or after (default) rounding"},
  };
}

Policy read_policy(const Arguments& arguments) {
  return {arguments.has("--strict"), arguments.has("--ignore-flags"),
          parse_tininess(arguments.text_or("--tininess", "after")),
          arguments.has("--known") ? read_deviations(arguments.text("--known"))
                                   : std::vector<Deviation>()};
}

Policy read_policy(const Arguments& arguments, const TargetSpec& target) {
  Policy policy = read_policy(arguments);
  policy.strict = policy.strict || target.is_builtin();
  return policy;
}

}  // namespace castcheck::cli
