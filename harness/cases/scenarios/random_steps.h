// Device operations made from a stream of choices, so that a seed, RapidCheck and a fuzzer's bytes
// can all drive one generator.
#pragma once

#include <functional>

#include "model/device.h"
#include "model/hash.h"

namespace castcheck {

// Gives a number from 0 to `most`, inclusive. Zeros make the simplest step.
using Choose = std::function<std::uint64_t(std::uint64_t most)>;

inline Choose choices_from(Random& random) {
  return [&random](std::uint64_t most) {
    return most + 1 == 0 ? random.next() : random.below(most + 1);
  };
}

// Stored choices must keep their meaning, so `first` is frozen. `whole` adds the starts, and the
// paths, ranks and attributes of the vendor's compiler.
enum class Repertoire : std::uint8_t { first, whole };

// Any product, mostly ascend950, with a few cores.
DeviceSetup choose_setup(const Choose& choose, Repertoire repertoire = Repertoire::whole);

// Mostly valid, with boundary values; now and then one that must be refused.
Step choose_device_step(const DeviceSetup& setup, const Choose& choose,
                        Repertoire repertoire = Repertoire::whole);
Step choose_scalar_step(const Choose& choose);

}  // namespace castcheck
