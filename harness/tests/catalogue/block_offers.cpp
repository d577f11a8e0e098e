// Serves the catalogue's quantizers through the plug-in interface.
#include <bit>
#include <deque>

#include "harness/tests/catalogue/block_catalogue.h"
#include "harness/tests/catalogue/block_recipe.h"
#include "harness/tests/catalogue/parts.h"

namespace castcheck::catalogue {
namespace {

std::vector<std::uint32_t> loaded(const void* buffer, std::size_t size, std::size_t count) {
  std::vector<std::uint32_t> codes(count);
  for (std::size_t i = 0; i < count; ++i) codes[i] = load_element(buffer, size, i);
  return codes;
}

void store(const std::vector<std::uint32_t>& codes, std::size_t size, void* buffer) {
  for (std::size_t i = 0; i < codes.size(); ++i) store_element(buffer, size, i, codes[i]);
}

int serve_blocks(const castcheck_block_call* call) {
  BlockRecipe& recipe = *static_cast<BlockRecipe*>(call->context);
  const BlockCell& cell = recipe.cell;
  BlockCodes codes{{call->columns, call->rows}};
  const std::size_t count = codes.shape.count();
  auto* const elements = static_cast<std::uint8_t*>(call->elements);
  if (cell.has_inputs()) {
    codes.inputs = loaded(call->input, element_size(cell.from), count);
  } else {
    codes.scales = loaded(call->scales, scale_size(cell.format),
                          scale_shape(cell.format, codes.shape).count());
    codes.elements.resize(count);
    unpack_elements(elements, count, cell.packing, codes.elements.data());
  }
  recipe.run(codes);
  if (cell.has_values()) {
    store(codes.values, element_size(cell.to), call->values);
    return CASTCHECK_OK;
  }
  store(codes.scales, scale_size(cell.format), call->scales);
  pack_elements(codes.elements.data(), count, cell.packing, elements);
  if (codes.tensor_scale) *call->tensor_scale = std::bit_cast<float>(*codes.tensor_scale);
  return CASTCHECK_OK;
}

void offer_recipe(castcheck_host* host, std::string_view recipe_name, std::string_view cell_name) {
  static std::deque<BlockRecipe> recipes;
  const BlockCell cell = parse_block_cell(cell_name);
  BlockRecipe& recipe = recipes.emplace_back(cell);
  adapt_recipe(recipe_name, recipe);
  const std::string format = name(cell.format);
  const int from = static_cast<int>(cell.from);
  const int to = static_cast<int>(cell.to);
  const int options = (cell.packing == Packing::nibbles ? CASTCHECK_PACKED : 0) |
                      (cell.whole_blocks ? CASTCHECK_WHOLE_BLOCKS : 0);
  if (!cell.has_values()) {
    host->offer_quantizer(host, from, format.c_str(), options, serve_blocks, &recipe);
  } else if (!cell.has_inputs()) {
    host->offer_dequantizer(host, format.c_str(), to, options, serve_blocks, &recipe);
  } else {
    host->offer_fake_quantizer(host, from, format.c_str(), to, options, serve_blocks, &recipe);
  }
}

}  // namespace

bool offer_quantizers(castcheck_host* host, std::string_view name) {
  std::vector<std::string_view> cells;
  for (const WrongQuantizer& wrong : wrong_quantizers()) {
    if (wrong.name == name) cells = {wrong.cell};
  }
  for (const CorrectQuantizer& correct : correct_quantizers()) {
    if (correct.name == name) cells = correct.cells;
  }
  for (const std::string_view cell : cells) offer_recipe(host, name, cell);
  return !cells.empty();
}

}  // namespace castcheck::catalogue
