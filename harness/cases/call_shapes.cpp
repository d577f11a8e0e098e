#include "harness/cases/call_shapes.h"

#include <algorithm>
#include <set>

#include "model/cells.h"

namespace castcheck {
namespace {

using Shapes = std::vector<CallShape>;

constexpr std::size_t kLargestTile = 65536;
constexpr std::size_t kMebi = 1 << 20;
constexpr std::size_t kRunLength = 4099;  // whole tiles, and a tail
constexpr Offsets kAligned{0, 0};

std::set<std::size_t> tile_lengths() {
  std::set<std::size_t> tiles = {100, 1000, 10000};
  for (std::size_t tile = 2; tile <= kLargestTile; tile *= 2) {
    tiles.insert(tile);
    if (3 * tile <= kLargestTile) tiles.insert(3 * tile);
  }
  return tiles;
}

void add_lengths(Shapes& shapes) {
  constexpr std::size_t kEveryLengthUpTo = 66;
  std::set<std::size_t> lengths;
  for (std::size_t length = 1; length <= kEveryLengthUpTo; ++length) lengths.insert(length);
  for (const std::size_t tile : tile_lengths()) lengths.insert({tile - 1, tile, tile + 1});
  // A path for long calls has tails of its own.
  for (std::size_t tail = 2; tail < 64; ++tail) shapes.push_back({.length = 4096 + tail});
  for (const std::size_t tail : {2, 3, 4, 6, 8, 12, 15, 16, 24, 32, 48, 63})
    shapes.push_back({.length = kLargestTile + tail});
  for (const std::size_t length : lengths)
    shapes.push_back({.length = length, .in_every_pair = true});
  shapes.push_back({.length = kThreadedCall, .offsets = Offsets{0, 1}, .in_every_pair = true});
  // A fast path may ask for whole tiles and alignment together.
  for (const std::size_t tile : tile_lengths())
    shapes.push_back({.length = tile, .offsets = kAligned, .tests_memory = true});
}

// Each buffer in turn is aligned, while the other is aligned to each smaller power of two.
void add_alignments(Shapes& shapes) {
  const auto add = [&](std::size_t length, Offsets offsets) {
    shapes.push_back({.length = length, .offsets = offsets, .tests_memory = true});
  };
  for (const std::size_t length : {std::size_t{67}, std::size_t{256}, kRunLength, kLongCall}) {
    add(length, kAligned);
    for (std::size_t offset = 1; offset < kOffsetLimit; offset *= 2) {
      for (const Offsets offsets : {Offsets{0, offset}, {offset, 0}, {offset, offset}})
        add(length, offsets);
    }
  }
  add(kThreadedCall, {1, 0});
  for (const std::size_t tiles : {2, 3, 4, 8, 32}) add(tiles * kLargestTile, kAligned);
  add(kMebi + 64, {0, 1});
  for (const std::size_t tail : {1, 10, 56}) add(kMebi + tail, {tail % 7, tail % 3});
}

void add_uniform_contents(Shapes& shapes) {
  for (std::size_t i = 0; i < kCaseClassCount; ++i) {
    const auto case_class = static_cast<CaseClass>(i);
    for (const Signs signs : {Signs::positive, Signs::negative, Signs::both}) {
      shapes.push_back({.filling = Filling::of_class,
                        .length = kRunLength,
                        .case_class = case_class,
                        .signs = signs});
      // Counts that are even, or a multiple of 256, undo flags that are added up or toggled.
      for (const std::size_t length : {67, 4096}) {
        shapes.push_back({.filling = Filling::one_value,
                          .length = length,
                          .case_class = case_class,
                          .signs = signs});
      }
    }
    shapes.push_back({.filling = Filling::outliers, .case_class = case_class});
    for (const std::size_t index : {std::size_t{0}, kRunLength / 2, kRunLength - 1})
      shapes.push_back(
          {.filling = Filling::sparse, .length = kRunLength, .live = {{case_class, index}}});
  }
  shapes.push_back({.filling = Filling::runs});
  shapes.push_back({.filling = Filling::runs, .length = kLongCall});
  for (std::size_t pattern = 0; pattern <= static_cast<std::size_t>(ZeroPattern::runs); ++pattern) {
    for (const std::size_t length : {std::size_t{64}, std::size_t{65 * 65}})
      shapes.push_back({.filling = Filling::zeros, .length = length, .pattern = pattern});
  }
  for (const ZeroPattern pattern : {ZeroPattern::positive, ZeroPattern::negative}) {
    shapes.push_back({.filling = Filling::zeros,
                      .length = 2 * kLargestTile + 1,
                      .pattern = static_cast<std::size_t>(pattern)});
  }
}

void add_accumulations(Shapes& shapes) {
  const auto add = [&](std::size_t length, std::vector<LiveElement> live) {
    shapes.push_back({.filling = Filling::sparse,
                      .length = length,
                      .tests_accumulation = true,
                      .live = std::move(live)});
  };
  for (std::size_t order = 0; order < 2 * kRaisingClasses.size(); ++order)
    shapes.push_back({.filling = Filling::raising, .tests_accumulation = true, .pattern = order});
  // Beside each other, in one lane of two vectors, in the body and the tail, and far apart.
  constexpr std::array<std::array<std::size_t, 3>, 7> kPlaces = {{{2, 0, 1},
                                                                  {64, 4, 5},
                                                                  {192, 3, 67},
                                                                  {67, 1, 66},
                                                                  {67, 65, 66},
                                                                  {kRunLength, 7, kRunLength - 9},
                                                                  {kLongCall, 0, kLongCall - 1}}};
  for (const CaseClass first : kRaisingClasses) {
    for (const CaseClass second : kRaisingClasses) {
      for (const auto& [length, here, there] : kPlaces)
        add(length, {{first, here}, {second, there}});
    }
    for (std::size_t part = 0; part < 8; ++part)
      add(kLongCall, {{first, (2 * part + 1) * kLongCall / 16}});
  }
  add(kLongCall, {});
  // Each thread's flags must get through.
  for (const CaseClass case_class : {CaseClass::rounded, CaseClass::overflow}) {
    for (const std::size_t index : {std::size_t{0}, kThreadedCall * 3 / 8, kThreadedCall * 5 / 8,
                                    kThreadedCall - 9, kThreadedCall - 1})
      add(kThreadedCall, {{case_class, index}});
  }
}

// They come last, since a fault here kills the worker, and the unit starts again.
void add_edges(Shapes& shapes) {
  std::set<std::size_t> lengths = {127,  128,        129,          255,       256,
                                   257,  1000,       1023,         1024,      1025,
                                   4096, kRunLength, kLargestTile, kLongCall, kThreadedCall};
  for (std::size_t length = 1; length <= 65; ++length) lengths.insert(length);
  for (const Edge edge : {Edge::end, Edge::start}) {
    for (const std::size_t length : lengths)
      shapes.push_back({.length = length, .offsets = kAligned, .edge = edge, .tests_memory = true});
  }
}

}  // namespace

std::size_t CallShape::cost() const {
  constexpr std::size_t kOfAnyCall = 300;
  constexpr std::size_t kUsualUnit = 20000;
  if (length > 0) return kOfAnyCall + length;
  return filling <= Filling::descending ? kUsualUnit : kOfAnyCall + kRunLength;
}

std::span<const CallShape> shapes_of_a_unit() {
  static const Shapes shapes = {
      {.filling = Filling::shuffled, .length = kLongCall, .in_every_pair = true},
      {.filling = Filling::ascending},
      {.filling = Filling::descending}};
  return shapes;
}

std::span<const CallShape> shapes_of_a_pair() {
  static const Shapes shapes = [] {
    Shapes all;
    for (const auto add :
         {add_lengths, add_alignments, add_uniform_contents, add_accumulations, add_edges})
      add(all);
    return all;
  }();
  return shapes;
}

std::size_t sharing_limit(const ShapeRounds& rounds, bool shares_memory, double budget) {
  constexpr std::size_t kUsualUnitsOfAPair = 4;
  constexpr std::size_t kNone = ~std::size_t{0};
  const auto cost_under = [&](std::size_t limit) {
    double cost = 0;
    for (std::size_t mode = 0; mode < rounds.size(); ++mode) {
      std::size_t round = 0;
      for (const CallShape& shape : shapes_of_a_unit())
        round += kUsualUnitsOfAPair * std::min(shape.cost(), limit);
      for (const CallShape& shape : shapes_of_a_pair()) {
        if (shape.suits(static_cast<FlagsMode>(mode), shares_memory))
          round += std::min(shape.cost(), limit);
      }
      cost += static_cast<double>(round) * static_cast<double>(rounds[mode]);
    }
    return cost;
  };
  if (cost_under(kNone) <= budget) return 0;
  std::size_t limit = std::size_t{1} << 20;
  while (limit > 1 && cost_under(limit) > budget) limit /= 2;
  return limit;
}

}  // namespace castcheck
