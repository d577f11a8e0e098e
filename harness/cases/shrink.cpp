#include "harness/cases/shrink.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/format.h"

namespace castcheck {
namespace {

template <class T>
void erase_span(std::vector<T>& items, std::size_t first, std::size_t count) {
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(first),
              items.begin() + static_cast<std::ptrdiff_t>(std::min(first + count, items.size())));
}

// The operation with elements [first, end) of its operands dropped, or zeroed in a register.
std::optional<Operation> without_elements(Operation operation, std::size_t first, std::size_t end) {
  const auto erase = [&](std::vector<std::uint64_t>& codes) {
    erase_span(codes, first, end - first);
  };
  if (auto* cast = std::get_if<Astype>(&operation)) {
    bool changed = false;
    for (std::size_t i = first; i < std::min(end, cast->source.size()); ++i) {
      changed = std::exchange(cast->source[i], 0) != 0 || changed;
    }
    if (changed) return operation;
  } else if (auto* tensor = std::get_if<Vcast>(&operation)) {
    const std::vector<std::size_t> flat = {tensor->source.codes.size()};
    if (tensor->shape != flat || tensor->source.shape != flat || first >= flat[0]) return {};
    erase(tensor->source.codes);
    tensor->shape = tensor->source.shape = {tensor->source.codes.size()};
    return operation;
  } else if (auto* math = std::get_if<Arithmetic>(&operation)) {
    if (first >= math->left.size() || first >= math->right.size()) return {};
    erase(math->left);
    erase(math->right);
    return operation;
  }
  return std::nullopt;
}

}  // namespace

ConversionCase shrink(ConversionCase saved,
                      const std::function<bool(const ConversionCase&)>& fails) {
  const auto attempt = [&](const auto& change) {
    ConversionCase smaller = saved;
    change(smaller);
    const bool kept = !smaller.inputs.empty() && fails(smaller);
    if (kept) saved = std::move(smaller);
    return kept;
  };
  if (saved.offset + saved.output_offset != 0)
    attempt([](ConversionCase& c) { c.offset = c.output_offset = 0; });
  constexpr std::size_t kLongestShrunk = 8192;
  if (saved.count() > kLongestShrunk || saved.inputs.empty()) return saved;
  const Codes period = saved.period();
  const std::vector<std::uint32_t> randoms = saved.random_period();
  saved.inputs.resize(saved.count());
  saved.randoms.resize(randoms.empty() ? 0 : saved.inputs.size());
  for (std::size_t i = 0; i < saved.randoms.size(); ++i)
    saved.randoms[i] = randoms[i % randoms.size()];
  for (std::size_t i = 0; i < saved.inputs.size(); ++i) saved.inputs[i] = period[i % period.size()];
  saved.repeats.clear();
  saved.length = 0;

  // A fault of position may need the length, so the work on each span is bounded.
  constexpr std::size_t kMostFailuresOfASpan = 32;
  for (std::size_t span = std::bit_floor(saved.inputs.size()); span > 0; span /= 2) {
    for (std::size_t first = 0;
         first < std::min(saved.inputs.size(), kMostFailuresOfASpan * span);) {
      const bool dropped = attempt([&](ConversionCase& c) {
        erase_span(c.inputs, first, span);
        if (!c.randoms.empty()) erase_span(c.randoms, first, span);
      });
      if (!dropped) first += span;
    }
  }
  if (saved.inputs.size() > 1) return saved;

  const Format format = saved.cell.from;
  for (int bit = info(format).bits; bit-- > 0;) {
    const std::uint64_t simpler = saved.inputs[0] ^ std::uint64_t{1} << bit;
    if (is_simpler(format, simpler, saved.inputs[0]))
      attempt([&](ConversionCase& c) { c.inputs[0] = simpler; });
  }
  return saved;
}

Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& fails) {
  constexpr std::size_t kMostElements = 512;
  for (std::size_t i = scenario.steps.size(); i-- > 0;) {
    Scenario shorter = scenario;
    shorter.steps.erase(shorter.steps.begin() + static_cast<std::ptrdiff_t>(i));
    if (fails(shorter)) scenario = std::move(shorter);
  }
  for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
    for (std::size_t span = kMostElements / 2; span > 0; span /= 2) {
      for (std::size_t end = kMostElements; end > 0; end -= span) {
        auto operation = without_elements(scenario.steps[i].operation, end - span, end);
        if (!operation) continue;
        Scenario smaller = scenario;
        smaller.steps[i].operation = std::move(*operation);
        if (fails(smaller)) scenario = std::move(smaller);
      }
    }
  }
  return scenario;
}

}  // namespace castcheck
