// Tells texts apart across runs and machines. It is no defence against a forger.
#pragma once

#include <string_view>

#include "model/hash.h"

namespace castcheck {

constexpr std::uint64_t digest(std::string_view text, std::uint64_t earlier = 0) {
  std::uint64_t hash = mix(earlier ^ text.size());
  for (const char c : text) hash = mix(hash ^ static_cast<unsigned char>(c));
  return hash;
}

}  // namespace castcheck
