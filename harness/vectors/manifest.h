// The index of a folder of vectors.
#pragma once

#include <string_view>

#include "reports/policy.h"

namespace castcheck {

// Version 2 added the digests.
inline constexpr int kManifestVersion = 2;

// Paths within the folder.
struct FileSet {
  std::string inputs;
  std::string expected;
  std::string results;  // for the target to write
};

struct CellFiles {
  Conversion cell;
  std::uint64_t count = 0;
  FileSet files;
  std::optional<std::uint64_t> digest;  // of the inputs
};

struct ScriptFiles {
  CheckKey check;
  FileSet files;
  std::optional<std::uint64_t> digest;
};

struct Manifest {
  std::uint64_t version = kManifestVersion;
  std::string level;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> most;
  Tininess tininess = Tininess::after;
  bool packed = false;
  std::vector<CellFiles> cells;
  std::vector<ScriptFiles> scripts;
};

inline std::string manifest_path(const std::string& folder) { return folder + "/manifest.json"; }

std::string manifest_to_json(const Manifest& manifest);
// Throws for anything malformed or oversized, a newer version, or a path that leaves the
// folder.
Manifest manifest_from_json(std::string_view text);
Manifest read_manifest(const std::string& folder);

}  // namespace castcheck
