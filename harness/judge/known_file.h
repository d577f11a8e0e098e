// Known-deviation files, in TOML.
#pragma once

#include "reports/policy.h"

namespace castcheck {

// Room for a digest of every class and fault of every cell.
inline constexpr std::size_t kLargestDeviationFile = 64 << 20;

// Throws std::runtime_error with the line and the cause.
std::vector<Deviation> parse_deviations(std::string_view text);
std::vector<Deviation> read_deviations(const std::string& path);

std::string deviations_to_toml(const std::vector<Deviation>& deviations);

}  // namespace castcheck
