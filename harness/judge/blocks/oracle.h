// The reference's answers for blocks, remembered. A format's tensor scale must be given.
#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "model/block_cells.h"

namespace castcheck {

class BlockOracle {
 public:
  // It remembers up to 2^memory_bits answers of each kind.
  BlockOracle(const BlockCell& cell, int memory_bits);

  // Forgets everything, unless the format is the last one.
  void use(const BlockFormat& format);

  std::uint8_t element(std::uint32_t scale, std::size_t lane, std::uint32_t input) {
    Memo& memo = memo_for(elements_, scale, lane, input);
    if (memo.era != era_) memo = {memo.key, era_, find_element(scale, lane, input)};
    return static_cast<std::uint8_t>(memo.answer);
  }
  std::uint32_t value(std::uint32_t scale, std::size_t lane, std::uint8_t element);

  // c with its u and v.
  std::uint32_t with_hif4_bits(std::uint32_t c, std::span<const std::uint32_t> inputs);

 private:
  struct Memo {
    std::uint64_t key = 0;
    std::uint32_t era = 0;
    std::uint32_t answer = 0;
  };

  // Small at first, since a fuzzer makes an oracle for each call.
  struct Memos {
    int bits = 5;
    std::vector<Memo> slots = std::vector<Memo>(std::size_t{1} << bits);
    std::size_t misses = 0;

    Memo& slot(std::uint64_t key) {
      return slots[(key ^ key >> 29) * 0x9E3779B97F4A7C15 >> (64 - bits)];
    }
  };

  // Two magnitudes that gave the same element.
  struct Stretch {
    std::uint32_t least = 0;
    std::uint32_t most = 0;
    std::uint8_t element = 0;
  };

  // Under one scale, the element never falls as the input grows. So an input within a stretch needs
  // no arithmetic; and once enough have needed it, bisection finds where the element steps.
  struct Steps {
    std::uint64_t computed = 0;
    std::array<std::vector<std::uint32_t>, 2> first_magnitudes;  // by sign
    std::array<std::vector<std::uint8_t>, 2> elements;
    std::array<std::vector<Stretch>, 2> stretches;  // ascending
  };

  // All that a lane's answer takes from its scale.
  std::uint32_t lane_scale(std::uint32_t scale, std::size_t lane) const;

  Memo& memo_for(Memos& memos, std::uint32_t scale, std::size_t lane, std::uint32_t code) const {
    const std::uint64_t key =
        std::uint64_t{is_hif4_ ? lane_scale(scale, lane) : scale} << 32 | code;
    Memo& memo = memos.slot(key);
    return memo.key == key ? memo : blank_memo(memos, key);
  }
  Memo& blank_memo(Memos& memos, std::uint64_t key) const;

  std::uint8_t find_element(std::uint32_t scale, std::size_t lane, std::uint32_t input);
  void find_steps(std::uint32_t scale, std::size_t lane, Steps& steps) const;

  BlockCell cell_;
  bool is_hif4_;
  int memory_bits_;
  std::uint32_t era_ = 1;  // of the format
  Memos elements_;
  Memos values_;
  std::unordered_map<std::uint32_t, Steps> steps_;
  std::unordered_map<std::uint32_t, std::array<std::uint32_t, 2>> hif4_thresholds_;  // by c
};

}  // namespace castcheck
