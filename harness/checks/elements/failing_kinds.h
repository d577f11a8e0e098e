// Each failed call costs a new process or a timeout. So what the failures so far have in common is
// taken to fail too, and is left out; all else is still tried.
#pragma once

#include <array>
#include <bitset>

#include "harness/targets/buffers.h"

namespace castcheck {

class FailingShapes {
 public:
  void add(std::size_t count, const Layout& layout);
  bool has(std::size_t count, const Layout& layout) const;

 private:
  static constexpr std::size_t kTraits = 23;
  using Traits = std::array<std::size_t, kTraits>;

  static Traits traits_of(std::size_t count, const Layout& layout);

  std::optional<Traits> first_;
  std::bitset<kTraits> differing_;
};

// Of one case class. They are told apart by their sign, their exponent and the bit after it.
class FailingInputs {
 public:
  void add(Format source, std::uint64_t input, Fault fault);
  bool has(std::uint64_t input) const { return generalises_ && ((input ^ first_) & common_) == 0; }

 private:
  int count_ = 0;
  bool generalises_ = false;
  std::uint64_t first_ = 0;
  std::uint64_t common_ = 0;
};

}  // namespace castcheck
