// What a target offers, found by trying it.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// Whether to stop at the first product and the first scalar helper, and try no device operation.
enum class Probing : std::uint8_t { suites, everything };

struct Offers {
  std::vector<Conversion> cells;  // among those asked about
  std::vector<Support> support;   // of each of them
  std::vector<Product> products;
  std::vector<std::string> operations;  // of a device, by their names in a script
  std::vector<std::string> scalar_helpers;
  std::vector<BlockCell> block_cells;  // all that it has declared

  bool has(Suite suite) const {
    if (suite == Suite::conversion) return !cells.empty();
    if (suite == Suite::block) return !block_cells.empty();
    return suite == Suite::device ? !products.empty() : !scalar_helpers.empty();
  }
};

Offers offers_of(Target& target, const std::vector<Conversion>& cells, Probing probing);

}  // namespace castcheck
