// Makes calls into a target with pre-filled outputs, between guard bytes or against a page that may
// not be touched.
#pragma once

#include "harness/os/fenced_memory.h"
#include "harness/targets/target.h"
#include "model/elements.h"

namespace castcheck {

TargetFailure failure_of(const UncodedAnswer& answer, Format to);

// The call wrote where it should not, but it returned, and its answers can be judged.
class BufferDamage : public TargetFailure {
 public:
  explicit BufferDamage(const std::string& what, std::uint32_t of_places = 0)
      : TargetFailure(Fault::overrun, what), hash(of_places) {}
  std::uint32_t hash;  // of the guard bytes that it changed
};

// What a block call's elements and values hold before it. Both nibbles are alike.
inline constexpr std::uint8_t kUnwrittenByte = 0x55;

// How one call is made.
struct Layout {
  std::size_t variant = 0;
  FlagsMode flags_mode = FlagsMode::none;
  std::size_t offset = 0;  // of the input from a page boundary, in elements
  std::size_t output_offset = 0;
  Edge edge = Edge::none;
  HostMode host = HostMode::usual;
  bool clears_outputs = false;  // of a block call
};

struct GuardedBuffer {
  FencedMemory memory;
  std::uint8_t* data = nullptr;
  std::size_t size = 0;

  void place(std::size_t offset_bytes, std::size_t size_bytes, std::size_t count,
             Edge edge = Edge::none);
  // Throws BufferDamage.
  void require_guards_intact(const char* what) const;
};

class CallBuffers {
 public:
  // Cycles the inputs to `count` elements. The output starts as the complement of `expected`, so an
  // element left unwritten is wrong. Throws TargetFailure if the call fails, goes outside its
  // buffers or changes its input. A mode that takes random bits needs an R for each input in
  // `random`, which is cycled with them; other modes ignore it.
  void call(Target& target, const Conversion& cell, const Layout& layout,
            std::span<const std::uint8_t> input, std::span<const std::uint8_t> expected,
            std::size_t count, std::span<const std::uint32_t> random = {});

  // Returns the question with its answers, and throws as the other does.
  BlockCodes call(Target& target, const BlockCell& cell, const Layout& layout, BlockCodes codes,
                  UncodedBlocks* uncoded = nullptr);

  // These hold until the next call.
  const std::uint8_t* output() const { return output_.data; }
  const Flags* flags() const { return flags_.data; }
  // In the order of their indices. Their outputs are still the complement of `expected`.
  const std::vector<UncodedAnswer>& uncoded() const { return uncoded_; }

  // Mapping memory costs more than a short call, so a thread keeps one set.
  static CallBuffers& of_this_thread();

 private:
  static void note_bad_access(const void* address, Access access);
  void watch_this_call() const;

  GuardedBuffer input_;
  GuardedBuffer output_;
  GuardedBuffer flags_;
  GuardedBuffer random_;
  GuardedBuffer scales_;
  GuardedBuffer elements_;
  std::vector<UncodedAnswer> uncoded_;
};

// Whether `size` bytes are the period, over and over.
bool repeats(const std::uint8_t* bytes, std::size_t size, std::span<const std::uint8_t> period);
// Makes them so. The first `filled` bytes are the period.
void cycle(std::uint8_t* bytes, std::size_t filled, std::size_t size);

}  // namespace castcheck
