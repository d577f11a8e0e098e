// The definitions of profiles, as reports and manifests embed them.
#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "model/cells.h"

namespace castcheck {

using ProfileSet = std::set<Profile, StableOrder>;

// Sets `profiles` in the object, unless all of them are standard.
void put_profiles(nlohmann::ordered_json& object, const ProfileSet& profiles);

// Defines those under `profiles`, if the object has any. Call it before reading a cell.
void adopt_profiles(const nlohmann::ordered_json& object);

}  // namespace castcheck
