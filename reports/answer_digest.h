// Sums up any number of answers, in any order, so that two sets of them can be told apart.
// Deviation files store these sums, so the hash must never change.
#pragma once

#include <cstdint>
#include <map>

#include "model/format.h"

namespace castcheck {

// Stands for the flags of an answer that came without any.
inline constexpr std::uint32_t kNoFlags = 0x100;

// A change in any one half of an argument changes the result. It keeps to 32-bit arithmetic, so
// that a sweep's loops vectorise.
constexpr std::uint32_t answer_hash(std::uint64_t input, std::uint64_t got, std::uint32_t flags) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  std::uint32_t x = low(input) * 0x9E3779B1U + low(input >> 32) * 0x85EBCA6BU +
                    low(got >> 32) * 0xC2B2AE35U + flags * 0x27D4EB2FU;
  x = ((x ^ x >> 16) + low(got)) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

struct AnswerSum {
  std::uint64_t count = 0;
  std::uint32_t hash = 0;

  AnswerSum& operator+=(const AnswerSum& other) {
    count += other.count;
    hash += other.hash;
    return *this;
  }
  friend bool operator==(const AnswerSum&, const AnswerSum&) = default;
};

// A sum for each range of inputs, so that a fault that is mended in one cannot hide a new one in
// another. A check's ranges are of the hashes of its scenarios. Reports from the first release have
// none.
struct AnswerDigest {
  static constexpr int kRangeBits = 6;

  std::map<std::uint64_t, AnswerSum> ranges;  // by their first input

  void add(Format source, std::uint64_t input, const AnswerSum& sum) {
    ranges[input & ~(code_mask(source) >> kRangeBits)] += sum;
  }
  AnswerDigest& operator+=(const AnswerDigest& other) {
    for (const auto& [first, sum] : other.ranges) ranges[first] += sum;
    return *this;
  }
  AnswerSum total() const {
    AnswerSum all;
    for (const auto& range : ranges) all += range.second;
    return all;
  }
  friend bool operator==(const AnswerDigest&, const AnswerDigest&) = default;
};

}  // namespace castcheck
