#include "harness/cases/blocks/shapes.h"

#include "model/hash.h"

namespace castcheck {

std::size_t element_budget(Level level) {
  constexpr std::array<std::size_t, 3> kBudgets = {110'000, 7'000'000, 24'000'000};
  return kBudgets[static_cast<std::size_t>(level)];
}

TensorShape usual_block(const BlockFormat& format) {
  if (format.columns != 0) return {format.columns, format.rows};
  return format.rows == 0 ? TensorShape{24, 2} : TensorShape{48};
}

TensorShape shape_of_turn(const BlockCell& cell, std::size_t blocks, std::uint64_t turn) {
  // Blocks across and down.
  constexpr std::array<std::pair<std::size_t, std::size_t>, 8> kGrids = {
      {{4, 16}, {67, 1}, {1, 37}, {9, 7}, {128, 2}, {2, 3}, {33, 5}, {16, 32}}};
  constexpr std::size_t kMostElements = 1 << 16;
  const TensorShape one = usual_block(cell.format);
  if (cell.format.rows == 0) return one;
  blocks = std::max<std::size_t>(std::min(blocks, kMostElements / one.count()), 1);
  auto [across, down] = kGrids[turn % kGrids.size()];
  if (cell.format.columns == 0) down *= std::exchange(across, 1);
  across = std::min(across, blocks);
  // Packed blocks of an odd size must pair up.
  if (cell.packing == Packing::nibbles && one.columns * across % 2 == 1) ++across;
  return {one.columns * across, one.rows * std::clamp<std::size_t>(blocks / across, 1, down)};
}

std::vector<TensorShape> uneven_shapes(const BlockCell& cell, Level level) {
  const BlockFormat& format = cell.format;
  const TensorShape one = usual_block(format);
  std::vector<std::size_t> lengths = {127, 128, 129, 255, 257, 1000, 1023, one.columns - 1};
  for (std::size_t length = 1; length < 68; ++length) lengths.push_back(length);
  std::vector<TensorShape> shapes;
  std::size_t elements = 0;
  const auto add = [&](TensorShape shape) {
    if (!takes_shape(cell, shape) || elements > 4 * element_budget(level)) return;
    shapes.push_back(shape);
    elements += shape.count();
  };
  for (const std::size_t length : lengths) {
    if (length == 0 || (format.columns != 0 && length >= format.columns)) continue;
    add({length});
    add({format.columns + length, one.rows > 2 ? 1 + length % 3 : 3});
    if (level != Level::quick) add({5 * std::size_t{format.columns} + length, 2});
  }
  // Tiles that are short downward, and both ways.
  for (const std::size_t more : {0, 2}) {
    if (format.rows <= 1) break;
    for (const std::size_t rows : {one.rows + 1, 2 * one.rows - 1}) {
      if (takes_shape(cell, {one.columns + more, rows}))
        shapes.push_back({one.columns + more, rows});
    }
  }
  return shapes;
}

std::vector<TensorShape> long_shapes(const BlockCell& cell, Level level) {
  const TensorShape one = usual_block(cell.format);
  const bool repeats = has_periodic_calls(cell.format);
  const auto pairs_for = [&](std::size_t elements) { return elements / one.count() / 2 + 1; };
  const std::size_t longest = level == Level::quick ? 70'000 : repeats ? 2'200'000 : 300'000;
  std::vector<TensorShape> shapes = {{2 * one.columns * pairs_for(longest), one.rows}};
  if (level != Level::quick || !repeats)
    shapes.push_back(
        {2 * one.columns, one.rows * pairs_for(std::min<std::size_t>(longest, 300'000))});
  return shapes;
}

BlockSink with_placements(BlockSink sink) {
  return [sink = std::move(sink), turn = std::uint64_t{0}](BlockCase call) mutable {
    const std::uint64_t chance = mix(turn++);
    // Rows that end within a block are the ones that get overrun.
    const bool is_short = call.period.shape.columns % std::max(call.cell.format.columns, 64U) != 0;
    if (chance % (is_short ? 2 : 8) == 0) {
      call.edge = (chance >> 8) % 4 == 0 ? Edge::start : Edge::end;
    } else if ((chance >> 8) % 2 == 0) {
      call.offset = (chance >> 16) % kOffsetLimit;
    }
    sink(std::move(call));
  };
}

}  // namespace castcheck
