// Adds a profile, as a table of a `--profiles` file does.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

// The keys and values of the file, as text. Spaces separate the items of a list.
using ProfileKeys = std::map<std::string, std::string>;

struct ProfileDefinition {
  std::string name;
  ProfileKeys fields;              // and `base`, which must be defined already
  std::vector<ProfileKeys> rules;  // each has selectors and fields

  friend bool operator==(const ProfileDefinition&, const ProfileDefinition&) = default;
};

// Afterwards parse_profile knows the name, and its options. Thread-safe.
// Throws std::invalid_argument for an unknown key or value, and for a name in use.
Profile define_profile(const ProfileDefinition& definition);

}  // namespace castcheck
