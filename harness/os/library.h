// Shared libraries, as the system's loader sees them.
#pragma once

#include <string>
#include <vector>

namespace castcheck {

struct Linkage {
  std::vector<std::string> libraries;  // that it asks for, by name
  std::vector<std::string> required;   // symbols that it cannot load without
  std::vector<std::string> defined;
};

// Runs none of its code. Empty for what is no library, which the loader will say better.
Linkage read_linkage(const std::string& path);

// The paths of all that loading it would bring in, as far as they are found.
std::vector<std::string> dependencies_of(const std::string& path);

// Loads an empty library of this name, so that a later request for the name loads nothing.
void load_empty_library(const std::string& name);

}  // namespace castcheck
