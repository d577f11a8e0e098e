#include "harness/targets/buffers.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/targets/guard.h"
#include "harness/text/values.h"

namespace castcheck {
namespace {

constexpr std::size_t kAlignment = 64;
constexpr std::size_t kGuardSize = 256;
constexpr std::uint8_t kGuardByte = 0xA5;

void complement(std::span<const std::uint8_t> from, std::uint8_t* to) {
  const std::size_t words = from.size() / 8;
  for (std::size_t i = 0; i < words; ++i) store_element(to, 8, i, ~load_element(from.data(), 8, i));
  for (std::size_t i = 8 * words; i < from.size(); ++i) to[i] = ~from[i];
}

}  // namespace

TargetFailure failure_of(const UncodedAnswer& answer, Format to) {
  return {Fault::bad_reply,
          fmt::format("returned the {} value {}, which {} cannot hold", name(answer.format),
                      value_text(answer.format, answer.code), name(to))};
}

void GuardedBuffer::place(std::size_t offset_bytes, std::size_t size_bytes, std::size_t count) {
  // A target that takes its elements for a wider type must hit the guard, but not the heap.
  const std::size_t room = std::max(size_bytes, count * sizeof(std::uint64_t));
  const std::size_t needed = 2 * kGuardSize + kAlignment + offset_bytes + room;
  if (storage.size() < needed) storage.resize(needed);
  const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(storage.data()) % kAlignment;
  data = storage.data() + (kAlignment - misalignment) + kGuardSize + offset_bytes;
  size = size_bytes;
  std::memset(data - kGuardSize, kGuardByte, kGuardSize);
  std::memset(data + size, kGuardByte, kGuardSize);
}

void GuardedBuffer::require_guards_intact(const char* what) const {
  static const Bytes intact(kGuardSize, kGuardByte);
  if (std::memcmp(data - kGuardSize, intact.data(), kGuardSize) != 0) {
    throw TargetFailure(Fault::overrun, fmt::format("wrote before the start of its {}", what));
  }
  if (std::memcmp(data + size, intact.data(), kGuardSize) != 0) {
    throw TargetFailure(Fault::overrun, fmt::format("wrote past the end of its {}", what));
  }
}

void CallBuffers::call(Target& target, const Conversion& cell, const Layout& layout,
                       std::span<const std::uint8_t> input,
                       std::span<const std::uint8_t> expected) {
  const std::size_t count = input.size() / element_size(cell.from);
  input_.place(layout.offset * element_size(cell.from), input.size(), count);
  output_.place(layout.offset * element_size(cell.to), expected.size(), count);
  flags_.place(layout.offset, layout.flags_mode == FlagsMode::per_element ? count : 1, count);
  std::copy(input.begin(), input.end(), input_.data);
  complement(expected, output_.data);
  std::memset(flags_.data, layout.flags_mode == FlagsMode::per_element ? 0xFF : 0, flags_.size);

  uncoded_.clear();

  Flags* const flags = layout.flags_mode == FlagsMode::none ? nullptr : flags_.data;
  {
    const CallGuard guard;
    target.convert({cell, layout.variant, input_.data, output_.data, count, layout.flags_mode,
                    flags, &uncoded_});
  }
  output_.require_guards_intact("output");
  flags_.require_guards_intact("flags");
}

}  // namespace castcheck
