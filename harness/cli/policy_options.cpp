#include "harness/cli/policy_options.h"

#include "reports/report.h"

namespace castcheck::cli {

Options policy_options() {
  return {
      {"--strict", "", "Also bind open results and NaN codes, as is always so for the built-in"},
      {"--ignore-flags", "", "Judge values only"},
      {"--tininess", "before|after",
       "Whether underflow is judged before or after (default) rounding"},
  };
}

Policy read_policy(const Arguments& arguments) {
  return {arguments.has("--strict"), arguments.has("--ignore-flags"),
          parse_tininess(arguments.text_or("--tininess", "after"))};
}

}  // namespace castcheck::cli
