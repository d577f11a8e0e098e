// The index of a folder of vectors.
#pragma once

#include <string_view>

#include "reports/policy.h"

namespace castcheck {

inline constexpr int kManifestVersion = 1;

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
};

struct ScriptFiles {
  CheckKey check;
  FileSet files;
};

struct Manifest {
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
// Throws for anything malformed, a newer version, or a path that leaves the
// folder.
Manifest manifest_from_json(std::string_view text);
Manifest read_manifest(const std::string& folder);

}  // namespace castcheck
