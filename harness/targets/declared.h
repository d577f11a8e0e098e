// The cells that a plug-in or a process has declared, each with how it is served.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "harness/targets/target.h"
#include "model/block_cells.h"
#include "model/cells.h"

namespace castcheck {

// The declaration that serves a cell, or null. A profile is also a way of judging, so one beyond
// the standard ones that the target has not declared is served by its `ieee` cell.
template <class Offer>
const std::pair<const Conversion, Offer>* declaration_for(
    const std::map<Conversion, Offer>& declared, Conversion cell) {
  auto found = declared.find(cell);
  if (found == declared.end() && !is_standard(cell.profile)) {
    cell.profile = Profile::ieee;
    found = declared.find(cell);
  }
  return found == declared.end() ? nullptr : &*found;
}

template <class Offer>
std::vector<Conversion> cells_beyond_standard(const std::map<Conversion, Offer>& declared) {
  std::vector<Conversion> cells;
  for (const auto& declaration : declared) {
    if (!is_standard(declaration.first)) cells.push_back(declaration.first);
  }
  return cells;
}

// For a call, which only a cell that is served may get.
template <class Offer>
const std::pair<const Conversion, Offer>& required_declaration(
    const std::map<Conversion, Offer>& declared, const Conversion& cell) {
  const auto* const found = declaration_for(declared, cell);
  if (found == nullptr) throw std::logic_error("the target does not offer " + describe(cell));
  return *found;
}

// Block cells, in the order of their declarations.
template <class Offer>
class DeclaredBlocks {
 public:
  // Throws std::invalid_argument unless the cell exists and does something new.
  void add(const BlockCell& cell, const Offer& offer) {
    require_exists(cell);
    if (place_of(cell) != cells_.size()) {
      throw std::invalid_argument(name(BlockCell{cell.operation, cell.format, cell.from, cell.to}) +
                                  " is offered twice");
    }
    cells_.push_back(cell);
    offers_.push_back(offer);
  }

  const std::vector<BlockCell>& cells() const { return cells_; }

  // For a call. A target may have offered the cell only in an earlier process.
  const Offer& offer_for(const BlockCell& cell) const {
    const std::size_t place = place_of(cell);
    if (place == cells_.size())
      throw TargetFailure(Fault::bad_reply, "no longer offers " + name(cell));
    return offers_[place];
  }

  friend bool operator==(const DeclaredBlocks&, const DeclaredBlocks&) = default;

 private:
  std::size_t place_of(const BlockCell& cell) const {
    const auto is_same = [&](const BlockCell& other) { return other.does_the_same_as(cell); };
    return std::find_if(cells_.begin(), cells_.end(), is_same) - cells_.begin();
  }

  std::vector<BlockCell> cells_;
  std::vector<Offer> offers_;
};

// As parse_profile, but the error says where a user's own profile comes from.
Profile parse_declared_profile(std::string_view text);

// A negative integer may come back sign-extended to the width of its container.
constexpr std::uint64_t without_sign_extension(Format format, std::size_t container_size,
                                               std::uint64_t word) {
  const std::uint64_t container = ~std::uint64_t{0} >> (64 - 8 * container_size);
  const std::uint64_t sign_and_above = container & ~(code_mask(format) >> 1);
  const bool extended = is_signed_integer(format) && (word & sign_and_above) == sign_and_above;
  return extended ? word & code_mask(format) : word;
}

}  // namespace castcheck
