// Gives numbers to the formats and profiles that are defined at run time.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include "castcheck/types.h"

namespace castcheck {

// An entry has a `name`, and never changes or moves, so reading takes no lock.
template <class Entry>
class Registry {
 public:
  // The number 255 stays free for the protocol's error mark.
  static constexpr std::size_t kCapacity = 255 - detail::kFirstAssignedNumber;

  constexpr explicit Registry(const char* noun) : noun_(noun) {}

  const Entry& at(std::uint8_t number) const {
    const std::size_t index = std::size_t{number} - detail::kFirstAssignedNumber;
    if (index >= size())
      throw std::invalid_argument("unknown " + std::string(noun_) + " " + std::to_string(number));
    return *entries_[index];
  }

  // The number of the entry with this name. If there is none, `make(number)` gives it.
  template <class Make>
  std::uint8_t number_of(std::string_view name, Make make) {
    const std::lock_guard lock(mutex_);
    std::size_t index = 0;
    while (index < size() && entries_[index]->name != name) ++index;
    const auto number = static_cast<std::uint8_t>(detail::kFirstAssignedNumber + index);
    if (index < size()) return number;
    if (index == kCapacity) {
      throw std::invalid_argument("one process can use at most " + std::to_string(kCapacity) + ' ' +
                                  noun_ + "s beyond the named ones");
    }
    entries_[index] = make(number).release();
    size_.store(index + 1, std::memory_order_release);
    return number;
  }

  std::size_t size() const { return size_.load(std::memory_order_acquire); }

  void forget_after(std::size_t kept) {
    const std::lock_guard lock(mutex_);
    while (size() > kept) delete entries_[--size_];
  }

 private:
  const char* noun_;
  std::mutex mutex_;
  std::array<const Entry*, kCapacity> entries_{};  // not freed at exit, when threads may still read
  std::atomic<std::size_t> size_ = 0;
};

}  // namespace castcheck
