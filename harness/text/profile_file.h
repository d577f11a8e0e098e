// Profiles in TOML: the file that --profiles reads, and the tables that other files embed.
#pragma once

#include <toml++/toml.h>

#include <span>
#include <string>

#include "castcheck/profiles.h"

namespace castcheck {

// Defines each profile of a file's text. Errors name the line.
void define_profiles(std::string_view text);
void load_profile_file(const std::string& path);
// The same, but a profile that is defined just so already is no error: see adopt_profile.
void adopt_profiles(std::string_view text);

// A table for each, as [PREFIXname]. With no prefix and `version = 1` before it, a profile file.
std::string profiles_to_toml(std::span<const ProfileDefinition> definitions,
                             std::string_view prefix = "");

// Adopts the profiles under `profiles`, if the file has that key: see adopt_profile.
void adopt_embedded_profiles(const toml::table& file);

}  // namespace castcheck
