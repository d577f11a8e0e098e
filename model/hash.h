// The one source of reproducible disorder: the same on every machine and standard library.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace castcheck {

// SplitMix64's finalizer, a bijection.
constexpr std::uint64_t mix(std::uint64_t x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

class Random {
 public:
  // Seeded from the identity of what it serves.
  constexpr Random(std::initializer_list<std::uint64_t> identity) {
    for (const std::uint64_t part : identity) state_ = mix(state_ ^ part);
  }

  constexpr std::uint64_t next() { return mix(state_++); }
  constexpr std::uint64_t below(std::uint64_t limit) { return next() % limit; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace castcheck
