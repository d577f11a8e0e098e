// The profiles that this process knows. A Profile is one of them with some options switched on.
#pragma once

#include <span>

#include "castcheck/profiles.h"
#include "model/rules.h"

namespace castcheck {

struct ShippedProfile {
  ProfileDefinition definition;
  std::string_view aliases;  // separated by spaces
  std::string_view rests_on;
};

// In the order of Profile's enumerators.
std::span<const ShippedProfile> shipped_profiles();

// Each shipped profile with each set of its options, the fewest options first.
const std::vector<Profile>& shipped_variants();

// The shipped profiles and then the user's, with no options on.
std::vector<Profile> defined_profiles();

bool is_shipped(Profile profile);

// Those that it can take, its bases' too; ascending.
std::vector<std::string> options_of(Profile profile);

// The definitions that these profiles rest on, each once and after its base. The standard profiles
// are left out, since they never change.
std::vector<ProfileDefinition> definitions_of(std::span<const Profile> profiles);

// Of definitions_of() this one; 0 for a standard profile.
std::uint64_t definition_digest(Profile profile);

// A stored file rests on another definition of a profile than this process has.
class ForeignProfile : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// Defines a profile that a stored file embeds, unless this process has the same one already. Throws
// ForeignProfile if it has another of that name.
void adopt_profile(const ProfileDefinition& definition);

// The files from which this process has read profiles, for the commands that it prints.
std::vector<std::string>& profile_files();

}  // namespace castcheck
