// Integer codes as numbers, in a type that has room for their sums and quotients.
#pragma once

#include <algorithm>
#include <cstdint>

#include "model/format.h"

namespace castcheck::impl {

using Int128 = __int128_t;

// i8 to u64.
constexpr bool is_whole_byte_integer(Format format) {
  return is_integer(format) && info(format).bits >= 8;
}

// The rest take `bool` as well.
constexpr Int128 greatest_integer(Format format) {
  return code_mask(format) >> (is_signed_integer(format) ? 1 : 0);
}

constexpr Int128 least_integer(Format format) {
  return is_signed_integer(format) ? -greatest_integer(format) - 1 : 0;
}

constexpr Int128 integer_value(Format format, std::uint64_t code) {
  const Int128 bits = code & code_mask(format);
  return bits > greatest_integer(format) ? bits - code_mask(format) - 1 : bits;
}

constexpr std::uint64_t wrapped_code(Format format, Int128 value) {
  return static_cast<std::uint64_t>(value) & code_mask(format);
}

constexpr std::uint64_t clamped_code(Format format, Int128 value) {
  return wrapped_code(format, std::clamp(value, least_integer(format), greatest_integer(format)));
}

}  // namespace castcheck::impl
