// The pairs and modes that the two cast instructions accept.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "model/device.h"
#include "model/format.h"

namespace castcheck {

struct Path {
  Format from;
  Format to;
  std::vector<DeviceRound> modes;  // astype's default is the first, and vcast's is rint
  bool takes_saturate = false;

  bool has(DeviceRound mode) const { return std::count(modes.begin(), modes.end(), mode) > 0; }
};

const std::vector<Path>& astype_paths();

// vcast has two tables, which disagree. The order of the documented one is frozen, since stored
// fuzz inputs index it.
const std::vector<Path>& documented_vcast_paths();

// Of the vendor's IR verifier.
struct VerifiedPath {
  Path path;
  bool in_software = false;  // the compiler builds it from several instructions
  bool only_on_950 = false;  // and on atlas-200i-500-a2
};

const std::vector<VerifiedPath>& verified_vcast_paths();

bool is_documented_vcast(Format from, Format to, DeviceRound mode);
// Null if the product's verifier refuses it.
const VerifiedPath* find_verified_vcast(Product product, Format from, Format to, DeviceRound mode);

// The paths of either table. The documented pairs and modes come first.
const std::vector<Path>& vcast_paths(Product product = Product::ascend950);

// The integer of the same width. Any other format stays as it is.
Format signed_twin(Format format);
Format unsigned_twin(Format format);

// The pairs as which vcast's attributes can read a path.
std::vector<std::pair<Format, Format>> vcast_readings(const Path& path);

// Whether some cast of some product converts this pair, and in this mode if one is given.
bool has_instruction(Format from, Format to, std::optional<DeviceRound> mode);

// Null if there is none.
const Path* find_path(std::span<const Path> paths, Format from, Format to);

// For refusals: "from f32 it goes to f16 bf16 ...", or the sources there are.
std::string describe_paths_from(std::span<const Path> paths, Format from);
// "rint round floor"
std::string describe_modes(const Path& path);

// For formats of 4, 8, 16, 32 or 64 bits.
constexpr std::size_t register_elements(Format format) {
  return kRegisterBytes * 8 / info(format).bits;
}

}  // namespace castcheck
