// Files that ship with the program.
#pragma once

#include <optional>
#include <string>

namespace castcheck {

// The absolute path of share/castcheck/`name`: beside the program in a build tree, or one folder
// up once installed. Nothing if it is in neither place.
std::optional<std::string> find_shipped(const std::string& name);

}  // namespace castcheck
