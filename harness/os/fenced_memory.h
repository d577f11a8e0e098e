// Memory between two stretches of pages that may not be touched.
#pragma once

#include <cstdint>
#include <memory>

namespace castcheck {

class FencedMemory {
 public:
  FencedMemory() = default;
  // At least this many bytes, in whole pages.
  explicit FencedMemory(std::size_t size);

  std::uint8_t* begin() const { return begin_; }
  std::uint8_t* end() const { return begin_ + size_; }
  std::size_t size() const { return size_; }

  bool is_before(const void* address) const;
  bool is_after(const void* address) const;

 private:
  std::shared_ptr<void> mapping_;
  std::uint8_t* begin_ = nullptr;
  std::size_t size_ = 0;
};

// Not every processor says which it was.
enum class Access : std::uint8_t { read, write, unknown };

// Tells `report`, inside the signal handler, of the next access that faults. It then takes the
// course that it would have taken.
void watch_for_bad_access(void (*report)(const void* address, Access access));

}  // namespace castcheck
