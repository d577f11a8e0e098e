// Makes calls into a target with pre-filled outputs, at a chosen offset, between guard bytes.
#pragma once

#include "harness/targets/target.h"
#include "model/elements.h"

namespace castcheck {

// Past the sizes from which libraries commonly use threads or blocks.
inline constexpr std::size_t kLongCall = 70001;

TargetFailure failure_of(const UncodedAnswer& answer, Format to);

// How one call is made.
struct Layout {
  std::size_t variant = 0;
  FlagsMode flags_mode = FlagsMode::none;
  std::size_t offset = 0;  // of the input and the output from a 64-byte boundary, in elements
};

struct GuardedBuffer {
  Bytes storage;
  std::uint8_t* data = nullptr;
  std::size_t size = 0;

  void place(std::size_t offset_bytes, std::size_t size_bytes, std::size_t count);
  // Throws TargetFailure.
  void require_guards_intact(const char* what) const;
};

class CallBuffers {
 public:
  // The output starts as the complement of `expected`, so an element left unwritten is wrong.
  // Throws TargetFailure if the call fails or writes outside its buffers.
  void call(Target& target, const Conversion& cell, const Layout& layout,
            std::span<const std::uint8_t> input, std::span<const std::uint8_t> expected);

  // These hold until the next call.
  const std::uint8_t* output() const { return output_.data; }
  const Flags* flags() const { return flags_.data; }
  // In the order of their indices. Their outputs are still the complement of `expected`.
  const std::vector<UncodedAnswer>& uncoded() const { return uncoded_; }

 private:
  GuardedBuffer input_;
  GuardedBuffer output_;
  GuardedBuffer flags_;
  std::vector<UncodedAnswer> uncoded_;
};

}  // namespace castcheck
