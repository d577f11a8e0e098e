// The cells that a plug-in or a process has declared, each with how it is served.
#pragma once

#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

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
