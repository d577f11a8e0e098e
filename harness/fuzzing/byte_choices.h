// What the decoders of a fuzzer's bytes share.
#pragma once

#include <algorithm>
#include <array>

#include "model/elements.h"

namespace castcheck {

using FuzzBytes = std::span<const std::uint8_t>;

// Comes before the fuzz_key of a cell that the bytes cannot spell.
inline constexpr std::array<std::uint8_t, 4> kKeyMark = {0xFF, 'k', 'e', 'y'};

// Takes as few bytes for each choice as its range needs, and zeros after the last.
class ByteChoices {
 public:
  explicit ByteChoices(FuzzBytes bytes) : bytes_(bytes) {}

  bool exhausted() const { return bytes_.empty(); }

  std::uint64_t operator()(std::uint64_t most) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && most >> shift != 0 && !bytes_.empty(); shift += 8) {
      value |= std::uint64_t{bytes_.front()} << shift;
      bytes_ = bytes_.subspan(1);
    }
    return most + 1 == 0 ? value : value % (most + 1);
  }

 private:
  FuzzBytes bytes_;
};

inline bool has_mark(FuzzBytes bytes, FuzzBytes mark) {
  return bytes.size() >= mark.size() && std::equal(mark.begin(), mark.end(), bytes.begin());
}

inline std::uint32_t choose_key(ByteChoices& choose) {
  choose(UINT32_MAX);  // the mark
  return choose(UINT32_MAX);
}

// Appends what `choose` reads back from that many bytes.
template <class Choice>
void put_choice(Bytes& bytes, Choice choice, std::size_t size = 1) {
  for (std::size_t i = 0; i < size; ++i)
    bytes.push_back(static_cast<std::uint64_t>(choice) >> (8 * i));
}

inline void put_key(Bytes& bytes, std::uint32_t key) {
  for (const std::uint8_t byte : kKeyMark) bytes.push_back(byte);
  put_choice(bytes, key, 4);
}

}  // namespace castcheck
