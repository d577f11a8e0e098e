// The id of several causes at once.
#pragma once

#include <string>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

// Each once, with `+` between them. Settings come first, in the order that deviation files use.
std::string joined_id(const std::vector<std::string>& ids);

std::vector<std::string> single_ids(std::string_view joined);

// "profile:x86/ftz", since a plus joins two ids.
std::string profile_cause_id(Profile profile);

// Whether it only says that another cell's settings were used.
bool names_a_cell(std::string_view id);

}  // namespace castcheck
