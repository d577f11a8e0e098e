#include "harness/cli/target_options.h"

#include <cstdlib>

#include "harness/campaign/pool.h"
#include "model/names.h"

namespace castcheck::cli {

Options target_options() {
  return {
      {"--timeout", "SECONDS", "How long one call into the target may take; 10 by default"},
  };
}

TargetSource read_target(const Arguments& /*arguments*/) { return builtin_target(); }

double read_timeout(const Arguments& arguments) {
  constexpr double kLongest = 1e6;
  if (!arguments.has("--timeout")) return kDefaultTimeoutSeconds;
  const std::string& text = arguments.text("--timeout");
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(seconds > 0 && seconds <= kLongest)) {
    throw std::invalid_argument("--timeout takes seconds above 0 and up to 1000000, not " +
                                in_quotes(text));
  }
  return seconds;
}

}  // namespace castcheck::cli
