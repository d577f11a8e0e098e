// Device scripts in files, with the vector files that they take lists from.
#pragma once

#include "harness/scripts/script.h"

namespace castcheck {

// A relative path starts at the script's folder.
ListReader lists_beside(const std::string& script_path);

// Its errors name the file.
Script read_script_file(const std::string& path, std::optional<Start> start = {});

}  // namespace castcheck
