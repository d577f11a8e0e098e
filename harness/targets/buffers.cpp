#include "harness/targets/buffers.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/targets/guard.h"
#include "harness/text/values.h"
#include "model/cells.h"

namespace castcheck {
namespace {

// Away from an edge, a target that reads a tile too far must still get to give its answers.
constexpr std::size_t kSlackBytes = 1 << 16;
constexpr std::size_t kGuardSize = 256;
constexpr std::uint8_t kGuardByte = 0xA5;

void complement(std::span<const std::uint8_t> from, std::uint8_t* to) {
  const std::size_t words = from.size() / 8;
  for (std::size_t i = 0; i < words; ++i) store_element(to, 8, i, ~load_element(from.data(), 8, i));
  for (std::size_t i = 8 * words; i < from.size(); ++i) to[i] = ~from[i];
}

// A signal handler has nothing else to go by.
const CallBuffers* buffers_in_call = nullptr;

}  // namespace

TargetFailure failure_of(const UncodedAnswer& answer, Format to) {
  return {Fault::bad_reply,
          fmt::format("returned the {} value {}, which {} cannot hold", name(answer.format),
                      value_text(answer.format, answer.code), name(to))};
}

bool repeats(const std::uint8_t* bytes, std::size_t size, std::span<const std::uint8_t> period) {
  const std::size_t first = std::min(period.size(), size);
  return size == 0 || (std::memcmp(bytes, period.data(), first) == 0 &&
                       (first == size || std::memcmp(bytes + first, bytes, size - first) == 0));
}

void cycle(std::uint8_t* bytes, std::size_t filled, std::size_t size) {
  for (; filled < size; filled *= 2)
    std::memcpy(bytes + filled, bytes, std::min(filled, size - filled));
}

void GuardedBuffer::place(std::size_t offset_bytes, std::size_t size_bytes, std::size_t count,
                          Edge edge) {
  // A target that takes its elements for a wider type must hit the guard, but nothing else.
  const std::size_t room = std::max(size_bytes, count * sizeof(std::uint64_t));
  const std::size_t needed = 2 * kSlackBytes + offset_bytes + room;
  if (memory.size() < needed) memory = FencedMemory(std::bit_ceil(needed));
  size = size_bytes;
  data = memory.begin() + kSlackBytes + offset_bytes;
  if (edge != Edge::none) data = edge == Edge::start ? memory.begin() : memory.end() - size;
  if (edge != Edge::start) std::memset(data - kGuardSize, kGuardByte, kGuardSize);
  if (edge != Edge::end) std::memset(data + size, kGuardByte, kGuardSize);
}

void GuardedBuffer::require_guards_intact(const char* what) const {
  static const Bytes intact(kGuardSize, kGuardByte);
  const auto require_intact = [&](const std::uint8_t* guard, const char* side) {
    if (std::memcmp(guard, intact.data(), kGuardSize) == 0) return;
    std::uint32_t places = 0;
    for (std::size_t i = 0; i < kGuardSize; ++i)
      places += guard[i] == kGuardByte ? 0 : answer_hash(i, 0, kNoFlags);
    throw BufferDamage(fmt::format("wrote {} of its {}", side, what), places);
  };
  if (data != memory.begin()) require_intact(data - kGuardSize, "before the start");
  if (data + size != memory.end()) require_intact(data + size, "past the end");
}

CallBuffers& CallBuffers::of_this_thread() {
  thread_local CallBuffers buffers;
  return buffers;
}

void CallBuffers::note_bad_access(const void* address, Access access) {
  constexpr std::array<const char*, 3> kVerbs = {"read", "wrote", "read or wrote"};
  if (buffers_in_call == nullptr) return;
  for (const auto& [buffer, what] : {std::pair(&buffers_in_call->input_, "input"),
                                     {&buffers_in_call->output_, "output"},
                                     {&buffers_in_call->flags_, "flags"},
                                     {&buffers_in_call->random_, "random bits"},
                                     {&buffers_in_call->scales_, "scales"},
                                     {&buffers_in_call->elements_, "elements"}}) {
    const bool before = buffer->memory.is_before(address);
    if (!before && !buffer->memory.is_after(address)) continue;
    note_overrun({kVerbs[static_cast<std::size_t>(access)],
                  before ? "before the start" : "past the end", what});
  }
}

void CallBuffers::watch_this_call() const {
  if (overruns_are_noted()) watch_for_bad_access(note_bad_access);
  buffers_in_call = this;
}

void CallBuffers::call(Target& target, const Conversion& cell, const Layout& layout,
                       std::span<const std::uint8_t> input, std::span<const std::uint8_t> expected,
                       std::size_t count, std::span<const std::uint32_t> random) {
  const std::size_t input_size = element_size(cell.from);
  const std::size_t output_size = element_size(cell.to);
  const bool per_element = layout.flags_mode == FlagsMode::per_element;
  input_.place(layout.offset * input_size, count * input_size, count, layout.edge);
  output_.place(layout.output_offset * output_size, count * output_size, count, layout.edge);
  // The flags are aligned where the two offsets are equal, and otherwise follow neither.
  flags_.place((layout.offset ^ layout.output_offset) % kOffsetLimit, per_element ? count : 1,
               count, layout.edge);
  std::copy(input.begin(), input.end(), input_.data);
  cycle(input_.data, input.size(), input_.size);
  complement(expected, output_.data);
  cycle(output_.data, expected.size(), output_.size);
  std::memset(flags_.data, per_element ? 0xFF : 0, flags_.size);
  uncoded_.clear();
  const bool with_random = takes_random_bits(cell.round);
  const std::span random_bytes(reinterpret_cast<const std::uint8_t*>(random.data()),
                               random.size_bytes());
  if (with_random) {
    if (random.size() * input_size != input.size())
      throw std::logic_error(describe(cell) + " needs random bits with each input");
    constexpr std::size_t kSize = sizeof(std::uint32_t);
    random_.place(layout.output_offset * kSize, count * kSize, count, layout.edge);
    std::copy(random_bytes.begin(), random_bytes.end(), random_.data);
    cycle(random_.data, random_bytes.size(), random_.size);
  }

  watch_this_call();
  Flags* const flags = layout.flags_mode == FlagsMode::none ? nullptr : flags_.data;
  {
    const CallGuard guard;
    target.convert({cell, layout.variant, input_.data, output_.data, count, layout.flags_mode,
                    flags, &uncoded_, layout.host,
                    with_random ? reinterpret_cast<const std::uint32_t*>(random_.data) : nullptr});
  }
  output_.require_guards_intact("output");
  flags_.require_guards_intact("flags");
  input_.require_guards_intact("input");
  if (!repeats(input_.data, input_.size, input)) throw BufferDamage("changed its input");
  if (!with_random) return;
  random_.require_guards_intact("random bits");
  if (!repeats(random_.data, random_.size, random_bytes))
    throw BufferDamage("changed its random bits");
}

}  // namespace castcheck
