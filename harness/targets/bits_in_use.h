// A look at a buffer that takes a small part of the time that converting it does.
#pragma once

#include <cstddef>
#include <cstdint>

namespace castcheck {

// The union of all elements, which have `size` bytes each.
std::uint64_t bits_in_use(const void* elements, std::size_t size, std::size_t count);

}  // namespace castcheck
