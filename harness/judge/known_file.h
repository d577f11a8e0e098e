// Known-deviation files, in TOML.
#pragma once

#include "reports/policy.h"

namespace castcheck {

// Throws std::runtime_error with the line and the cause.
std::vector<Deviation> parse_deviations(std::string_view text);
std::vector<Deviation> read_deviations(const std::string& path);

std::string deviations_to_toml(const std::vector<Deviation>& deviations);

}  // namespace castcheck
