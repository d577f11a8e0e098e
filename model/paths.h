// The pairs and modes that the two cast instructions accept.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/device.h"
#include "model/format.h"

namespace castcheck {

struct Path {
  Format from;
  Format to;
  std::vector<DeviceRound> modes;  // the first is the default
  bool takes_saturate = false;
};

const std::vector<Path>& astype_paths();
const std::vector<Path>& vcast_paths();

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
