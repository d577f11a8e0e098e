#include "harness/cases/shrink.h"

#include <algorithm>
#include <bit>

#include "model/format.h"

namespace castcheck {

ConversionCase shrink(ConversionCase saved,
                      const std::function<bool(const ConversionCase&)>& fails) {
  const auto attempt = [&](const auto& change) {
    ConversionCase smaller = saved;
    change(smaller);
    const bool kept = !smaller.inputs.empty() && fails(smaller);
    if (kept) saved = std::move(smaller);
    return kept;
  };
  if (saved.offset != 0) attempt([](ConversionCase& c) { c.offset = 0; });

  // A fault of position may need the length, so the work on each span is bounded.
  constexpr std::size_t kMostFailuresOfASpan = 32;
  for (std::size_t span = std::bit_floor(saved.inputs.size()); span > 0; span /= 2) {
    for (std::size_t first = 0;
         first < std::min(saved.inputs.size(), kMostFailuresOfASpan * span);) {
      const bool dropped = attempt([&](ConversionCase& c) {
        const auto begin = c.inputs.begin() + static_cast<std::ptrdiff_t>(first);
        c.inputs.erase(
            begin, begin + static_cast<std::ptrdiff_t>(std::min(span, c.inputs.size() - first)));
      });
      if (!dropped) first += span;
    }
  }
  if (saved.inputs.size() > 1) return saved;

  const Format format = saved.cell.from;
  for (int bit = info(format).bits; bit-- > 0;) {
    const std::uint64_t simpler = saved.inputs[0] ^ std::uint64_t{1} << bit;
    if (is_simpler(format, simpler, saved.inputs[0]))
      attempt([&](ConversionCase& c) { c.inputs[0] = simpler; });
  }
  return saved;
}

}  // namespace castcheck
