// The inputs and the places in a call on which an explanation holds.
#pragma once

#include "harness/judge/causes/evidence.h"

namespace castcheck {

struct Scope {
  enum class Place : std::uint8_t { anywhere, body, tail };

  struct Pattern {
    bool of_result = true;  // or of the input
    std::uint64_t mask = 0;
    std::uint64_t bits = 0;
  };

  struct Lane {
    std::uint64_t width = 0;
    std::uint64_t index = 0;
  };

  Place place = Place::anywhere;
  std::uint32_t width = 0;  // of the vectors, with a place
  std::optional<bool> negative;

  // At most one of these.
  std::optional<std::size_t> region;  // a named set of inputs, such as a class
  std::optional<Interval> ranks;      // of magnitudes
  std::optional<Pattern> pattern;
  std::optional<Interval> indices;  // of a file's answers
  std::optional<Lane> lane;         // likewise
  bool patchy = false;              // no rule says which inputs

  // `result` is what the converter has so far.
  bool holds(const Row& row, std::uint64_t result) const;
  bool is_whole() const { return cost() == 0; }
  // Whether it was cut to measure, and so could be made to fit nearly anything.
  bool is_tailored() const { return ranks || pattern || indices || patchy; }
  int cost() const;
};

// A bit for each region that the row lies in.
std::uint32_t regions_of(Format from, const Row& row);

// "negative ties in the vector body"
std::string scope_text(const Scope& scope, const Conversion& cell);

// The same for every cell in which one bug has this scope. Empty for a whole one.
std::string scope_story(const Scope& scope);

// What an explanation does to one row: it predicts an answer that was not predicted, or spoils a
// prediction.
struct Effect {
  const Row* row;
  std::uint64_t result;  // before it acts
  bool mends;
};

struct ScopeFit {
  Scope scope;
  std::size_t mended = 0;
  std::uint64_t which = 0;  // a hash of the mended rows
  int cost = 0;             // of the explanation within the scope
};

// The scopes that hold the most mended rows and no spoiled one, the cheapest first. The effects
// ascend by rank.
std::vector<ScopeFit> fit_scopes(const Explanation& explanation, Aspect aspect,
                                 const Conversion& cell, std::span<const Effect> effects);

}  // namespace castcheck
