// Codes in buffers of little-endian elements, at any alignment.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

static_assert(std::endian::native == std::endian::little, "castcheck needs a little-endian host");

using Bytes = std::vector<std::uint8_t>;

// Copies of a constant size compile to one move; a copy of `size` bytes would be a call.
inline void copy_element(void* to, const void* from, std::size_t size) {
  switch (size) {
    case 1: std::memcpy(to, from, 1); break;
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    default: std::memcpy(to, from, 8); break;
  }
}

inline std::uint64_t load_element(const void* buffer, std::size_t size, std::size_t index) {
  std::uint64_t code = 0;
  copy_element(&code, static_cast<const std::uint8_t*>(buffer) + index * size, size);
  return code;
}

inline void store_element(void* buffer, std::size_t size, std::size_t index, std::uint64_t code) {
  copy_element(static_cast<std::uint8_t*>(buffer) + index * size, &code, size);
}

// Stores `code_at(i)` for each index. The size is chosen once, and not for each element.
template <class CodeAt>
void store_elements(void* buffer, std::size_t size, std::size_t count, CodeAt code_at) {
  const auto of_size = [=](auto fixed) {
    for (std::size_t i = 0; i < count; ++i) store_element(buffer, sizeof fixed, i, code_at(i));
  };
  switch (size) {
    case 1: return of_size(std::uint8_t{});
    case 2: return of_size(std::uint16_t{});
    case 4: return of_size(std::uint32_t{});
    default: return of_size(std::uint64_t{});
  }
}

inline Bytes to_bytes(Format format, std::span<const std::uint64_t> codes) {
  const std::size_t size = element_size(format);
  Bytes bytes(codes.size() * size);
  store_elements(bytes.data(), size, codes.size(), [codes](std::size_t i) { return codes[i]; });
  return bytes;
}

inline std::vector<std::uint64_t> to_codes(Format format, std::span<const std::uint8_t> bytes) {
  const std::size_t size = element_size(format);
  std::vector<std::uint64_t> codes(bytes.size() / size);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = load_element(bytes.data(), size, i);
  return codes;
}

}  // namespace castcheck
