// The index of a folder of vectors.
#pragma once

#include <string_view>

#include "reports/policy.h"

namespace castcheck {

// Version 2 added the digests. Version 3 is for cells beyond the standard ones: it has their
// profiles and random bits, and names a tininess only if one was given.
inline constexpr int kManifestVersion = 3;

// Paths within the folder.
struct FileSet {
  std::string inputs;
  std::string expected;
  std::string results;  // for the target to write
};

struct RandomFileEntry {
  std::string path;
  std::uint64_t digest = 0;
};

struct CellFiles {
  Conversion cell;
  std::uint64_t count = 0;
  FileSet files;
  std::optional<std::uint64_t> digest;  // of the inputs
  std::optional<RandomFileEntry> random;
};

struct ScriptFiles {
  CheckKey check;
  FileSet files;
  std::optional<std::uint64_t> digest;
};

struct Manifest {
  std::uint64_t version = 2;
  std::string level;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> most;
  std::optional<Tininess> tininess;
  bool notexact = false;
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
