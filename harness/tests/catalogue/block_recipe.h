// A quantizer as people write one: in f32, a step at a time. Each step can be replaced.
#pragma once

#include <functional>
#include <span>

#include "model/block_cells.h"

namespace castcheck::catalogue {

using Floats = std::span<const float>;

std::uint32_t cast_to(Format to, float value, Round round = Round::rint, bool saturate = true);
float float_of(Format from, std::uint32_t code);

// A right one, but for hif4, where it takes the inner scales as they are given.
struct BlockRecipe {
  explicit BlockRecipe(const BlockCell& of_cell);
  BlockRecipe(const BlockRecipe&) = delete;

  BlockCell cell;
  float top;    // L
  float t = 1;  // of nvfp4, for the tensor in hand
  float largest_in_hand = 0;

  std::function<float(Floats)> largest;
  std::function<std::uint32_t(float largest)> scale;
  std::function<std::uint32_t(std::uint32_t scale, Floats)> inner_scales;
  std::function<float(std::uint32_t scale)> unit;  // without t
  std::function<float(float input, float unit)> scaled;
  std::function<std::uint8_t(float scaled)> element;
  std::function<float(std::uint8_t)> decoded;
  std::function<float(float decoded, float unit)> value;
  bool swaps_pairs = false;
  bool shares_scales = false;  // each second block takes the scale of the one before

  // Fills in what the cell gives.
  void run(BlockCodes& codes);
};

// block_faults.cpp
void adapt_recipe(std::string_view name, BlockRecipe& recipe);

}  // namespace castcheck::catalogue
