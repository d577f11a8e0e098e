#include "harness/checks/elements/trial_inputs.h"

#include <algorithm>

#include "harness/cases/draws.h"
#include "harness/cases/inputs.h"
#include "model/stochastic.h"

namespace castcheck {
namespace {

using Element = std::pair<std::uint64_t, std::uint32_t>;  // an input and its R

std::vector<Element> elements_of(const SavedCall& call) {
  const Codes inputs = call.period();
  const std::vector<std::uint32_t> randoms = call.random_period();
  std::vector<Element> elements;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    elements.emplace_back(inputs[i], randoms.empty() ? 0 : randoms[i]);
  return elements;
}

std::vector<Element> distinct_elements_of(const SavedCall& call) {
  std::vector<Element> elements = elements_of(call);
  std::sort(elements.begin(), elements.end());
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
  return elements;
}

}  // namespace

TrialInputs::TrialInputs(const Conversion& cell, std::span<const std::uint64_t> own_inputs,
                         std::span<const std::uint64_t> borrowed) {
  codes.reserve(own_inputs.size() + 1 + borrowed.size());
  placements.reserve(codes.capacity());
  add_with_each_random(cell, own_inputs);
  add_padding(cell);
  add_with_each_random(cell, borrowed);
}

TrialInputs::TrialInputs(const SavedCall& call) {
  for (const auto& [input, random] : distinct_elements_of(call)) add(call.cell, input, random);
  if (codes.empty()) add(call.cell, 0, 0);
  add_padding(call.cell);
}

std::vector<std::uint32_t> TrialInputs::ids_in(const SavedCall& call) const {
  std::vector<Element> listed;
  for (std::uint32_t id = 0; id < own; ++id) listed.emplace_back(codes[id], placements[id].random);
  std::vector<std::uint32_t> ids;
  for (const Element& element : elements_of(call))
    ids.push_back(std::lower_bound(listed.begin(), listed.end(), element) - listed.begin());
  return ids;
}

void TrialInputs::add(const Conversion& cell, std::uint64_t input, std::uint32_t random) {
  codes.push_back(input);
  placements.push_back(reference::place(cell.from, cell.to, input));
  placements.back().random = random;
}

void TrialInputs::add_with_each_random(const Conversion& cell,
                                       std::span<const std::uint64_t> inputs) {
  for (const std::uint64_t input : inputs) {
    add(cell, input, 0);
    if (!takes_random_bits(cell.round)) continue;
    reference::Placement placed = placements.back();
    for (const std::uint32_t random : randoms_to_try(cell.round, input, placed)) {
      if (random == 0) continue;
      placed.random = random;
      codes.push_back(input);
      placements.push_back(placed);
    }
  }
}

void TrialInputs::add_padding(const Conversion& cell) {
  own = codes.size();
  add(cell, harmless_input(cell.from, cell.to), 0);
}

}  // namespace castcheck
