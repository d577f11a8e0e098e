#include "harness/targets/declared.h"

#include <stdexcept>
#include <string>

namespace castcheck {

Profile parse_declared_profile(std::string_view text) try {
  return parse_profile(text);
} catch (const std::invalid_argument& error) {
  const std::string cause = error.what();
  if (!cause.starts_with("unknown profile")) throw;
  throw std::invalid_argument(cause + "; or define it in a file, and give that to --profiles");
}

}  // namespace castcheck
