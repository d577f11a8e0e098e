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

reference::Placement placed_in(const Conversion& cell, std::uint64_t input,
                               std::uint32_t random = 0) {
  reference::Placement x = reference::place(cell.from, cell.to, input);
  x.random = random;
  return x;
}

}  // namespace

TrialInputs::TrialInputs(const Conversion& cell, std::span<const std::uint64_t> own_inputs,
                         std::span<const std::uint64_t> borrowed) {
  codes.reserve(own_inputs.size() + 1 + borrowed.size());
  placed.reserve(codes.capacity());
  add_with_each_random(cell, own_inputs);
  add_padding(cell);
  add_with_each_random(cell, borrowed);
}

TrialInputs::TrialInputs(const SavedCall& call) {
  for (const auto& [input, random] : distinct_elements_of(call))
    add(call.cell, input, placed_in(call.cell, input, random));
  if (codes.empty()) add(call.cell, 0, placed_in(call.cell, 0));
  add_padding(call.cell);
}

std::vector<std::uint32_t> TrialInputs::ids_in(const SavedCall& call) const {
  std::vector<Element> listed;
  for (std::uint32_t id = 0; id < own; ++id) listed.emplace_back(codes[id], placed[id].random);
  std::vector<std::uint32_t> ids;
  for (const Element& element : elements_of(call))
    ids.push_back(std::lower_bound(listed.begin(), listed.end(), element) - listed.begin());
  return ids;
}

std::size_t TrialInputs::KindHash::operator()(const reference::Placement& x) const {
  std::uint64_t hash = x.payload;
  const auto take = [&hash](auto... parts) {
    ((hash = 5 * hash + static_cast<std::uint64_t>(parts)), ...);
  };
  take(x.kind, x.negative, x.position, x.lower_rank_is_odd, x.below_least_normal,
       x.lower.out_of_range, x.subnormal_input);
  return hash;
}

void TrialInputs::add(const Conversion& cell, std::uint64_t input, const reference::Placement& x) {
  auto kind = static_cast<std::uint32_t>(kinds.size());
  if (!is_stochastic(cell.round)) {
    reference::Placement rest = x;
    rest.lower.code = rest.upper.code = rest.fraction = 0;
    kind = kind_numbers_.try_emplace(rest, kind).first->second;
  }
  if (kind == kinds.size()) kinds.push_back({x, static_cast<std::uint32_t>(codes.size())});
  codes.push_back(input);
  placed.push_back({{x.lower.code, x.upper.code}, kind, x.random});
}

void TrialInputs::add_with_each_random(const Conversion& cell,
                                       std::span<const std::uint64_t> inputs) {
  for (const std::uint64_t input : inputs) {
    reference::Placement x = placed_in(cell, input);
    add(cell, input, x);
    if (!takes_random_bits(cell.round)) continue;
    for (const std::uint32_t random : randoms_to_try(cell.round, input, x)) {
      x.random = random;
      if (random != 0) add(cell, input, x);
    }
  }
}

void TrialInputs::add_padding(const Conversion& cell) {
  own = codes.size();
  for (const Placed& each : placed) ++kinds[each.kind].own;
  const std::uint64_t input = harmless_input(cell.from, cell.to);
  add(cell, input, placed_in(cell, input));
}

}  // namespace castcheck
