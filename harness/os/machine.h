// What the system says about this machine and this program.
#pragma once

#include <optional>
#include <string>

namespace castcheck {

// "Linux x86_64, AMD EPYC"
std::string machine_description();

// By this machine's clock: "2026-01-31T09:30:00Z"
std::string utc_now();

// The cores that this process may use.
unsigned available_cores();

// The width of standard error; nothing unless that is a terminal.
std::optional<std::size_t> terminal_columns();

// Empty if it is not known.
std::string program_folder();

// castcheck's folder among the user's caches. It may not exist yet. Throws if there is no home.
std::string cache_folder();

// The absolute path of share/castcheck/`name`: beside the program in a build tree, or one folder
// up once installed. Nothing if it is in neither place.
std::optional<std::string> find_shipped(const std::string& name);

}  // namespace castcheck
