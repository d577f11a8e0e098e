// Digests of what a folder's inputs mean, so that other line ends or comments change nothing.
// Manifests store them: they must stay the same in later releases.
#pragma once

#include "harness/vectors/manifest.h"
#include "harness/vectors/rows.h"
#include "model/device.h"

namespace castcheck {

std::uint64_t digest_of_inputs(const std::string& path, const FileSpec& spec);
std::uint64_t digest_of_scenario(const Scenario& scenario);

// Throws for the first file of inputs that is not as gen wrote it. Missing ones are passed over.
void require_unchanged_inputs(const std::string& folder, const Manifest& manifest);

}  // namespace castcheck
