#include "harness/checks/elements/fillings.h"

#include <algorithm>
#include <numeric>

namespace castcheck {
namespace {

// Longer than any vector, and odd, so that what follows it comes in every lane.
constexpr std::size_t kStretch = 65;
// Holds a whole vector of the widest kind, and an unrolled group of narrower ones, at any offset.
constexpr std::size_t kRun = 193;

std::uint64_t sign_bit_of(Format format) { return (code_mask(format) >> 1) + 1; }

}  // namespace

Fillings::Ids Fillings::of_class(CaseClass case_class, Signs signs) const {
  const std::uint64_t sign = sign_bit_of(trial_.cell().from);
  Ids ids;
  std::copy_if(varied_.begin(), varied_.end(), std::back_inserter(ids), [&](std::uint32_t id) {
    const bool negative = (trial_.input(id) & sign) != 0;
    return trial_.expected(id).case_class == case_class &&
           (signs == Signs::both || negative == (signs == Signs::negative));
  });
  return ids;
}

// The one with the most flags: a NaN that signals, a tiny input that underflows.
std::optional<std::uint32_t> Fillings::one_of(CaseClass case_class, Signs signs) const {
  Ids ids = of_class(case_class, signs);
  if (ids.empty() && case_class == CaseClass::rounded) ids = of_class(CaseClass::tie, signs);
  if (ids.empty()) return std::nullopt;
  return *std::max_element(ids.begin(), ids.end(), [&](std::uint32_t a, std::uint32_t b) {
    return trial_.expected(a).flags < trial_.expected(b).flags;
  });
}

Fillings::Ids Fillings::ordinary() const {
  Ids ids = {trial_.padding()};
  std::copy_if(varied_.begin(), varied_.end(), std::back_inserter(ids), [&](std::uint32_t id) {
    return trial_.expected(id).case_class >= CaseClass::rounded;
  });
  return ids;
}

// By their bits, as a kernel would test them.
Fillings::Ids Fillings::zeros(ZeroPattern pattern) const {
  const auto id_of = [&](std::uint64_t code) {
    return std::find_if(varied_.begin(), varied_.end(),
                        [&](auto id) { return trial_.input(id) == code; });
  };
  const auto plus = id_of(0);
  const auto minus = id_of(sign_bit_of(trial_.cell().from));
  if (plus == varied_.end() && minus == varied_.end()) return {};
  const std::uint32_t positive = plus == varied_.end() ? *minus : *plus;
  const std::uint32_t negative = minus == varied_.end() ? *plus : *minus;
  const auto rarely = [](std::uint32_t rare, std::uint32_t usual) {
    Ids ids(kStretch, usual);
    ids[kStretch / 2] = rare;
    return ids;
  };
  switch (pattern) {
    case ZeroPattern::positive: return {positive};
    case ZeroPattern::negative: return {negative};
    case ZeroPattern::alternating: return {positive, negative};
    case ZeroPattern::rare_negative: return rarely(negative, positive);
    case ZeroPattern::rare_positive: return rarely(positive, negative);
    case ZeroPattern::rare_number: return rarely(trial_.padding(), positive);
    case ZeroPattern::runs: break;
  }
  Ids ids;
  for (const std::uint32_t id : {positive, negative, trial_.padding()})
    ids.insert(ids.end(), kRun, id);
  return ids;
}

Fillings::Ids Fillings::ids_for(const CallShape& shape) const {
  Ids ids;
  const auto add = [&](std::optional<std::uint32_t> id, std::size_t times) {
    if (id) ids.insert(ids.end(), times, *id);
  };
  switch (shape.filling) {
    case Filling::ascending:
    case Filling::descending:
      ids.resize(trial_.padding());
      std::iota(ids.begin(), ids.end(), 0);
      if (shape.filling == Filling::descending) std::reverse(ids.begin(), ids.end());
      break;
    case Filling::mixed:
      // Twice, so that a call may start anywhere in it.
      for (int copy = 0; copy < 2; ++copy) {
        ids.insert(ids.end(), varied_.begin(), varied_.end());
        add(trial_.padding(), 1 - varied_.size() % 2);
      }
      break;
    case Filling::of_class: return of_class(shape.case_class, shape.signs);
    case Filling::one_value: {
      // In both signs, a value stands beside its negative.
      add(one_of(shape.case_class, shape.signs), 1);
      if (shape.signs != Signs::both || ids.empty()) break;
      const std::uint64_t mirrored = trial_.input(ids[0]) ^ sign_bit_of(trial_.cell().from);
      std::copy_if(varied_.begin(), varied_.end(), std::back_inserter(ids),
                   [&](std::uint32_t id) { return trial_.input(id) == mirrored; });
      break;
    }
    case Filling::runs:
      for (std::size_t i = 0; i < kCaseClassCount; ++i) {
        for (const Signs signs : {Signs::positive, Signs::negative})
          add(one_of(static_cast<CaseClass>(i), signs), kRun);
      }
      break;
    case Filling::zeros: return zeros(static_cast<ZeroPattern>(shape.pattern));
    case Filling::outliers: {
      const Ids rare = of_class(shape.case_class, Signs::both);
      const Ids usual = ordinary();
      for (std::size_t i = 0; i < kStretch * (kStretch - 1) && !rare.empty(); ++i)
        ids.push_back(i % kStretch == 0 ? rare[i / kStretch % rare.size()]
                                        : usual[i % usual.size()]);
      break;
    }
    case Filling::raising:
      // Each rotation of the classes, forwards and backwards.
      for (std::size_t i = 0; i < kRaisingClasses.size(); ++i)
        add(one_of(kRaisingClasses[(i + shape.pattern) % kRaisingClasses.size()]), 18);
      if (shape.pattern >= kRaisingClasses.size()) std::reverse(ids.begin(), ids.end());
      break;
    case Filling::shuffled:
    case Filling::sparse: break;
  }
  return ids;
}

void Fillings::check_sparse(const CallShape& shape, const Layout& layout) {
  Ids live;
  for (const LiveElement& element : shape.live) {
    const std::optional<std::uint32_t> id = one_of(element.case_class);
    if (!id) return;
    live.push_back(*id);
  }
  if (padding_.size() == 0) padding_ = trial_.key_of(std::array{trial_.padding()});
  if (padding_.size() < shape.length) padding_.cycle_to(shape.length);
  for (std::size_t i = 0; i < live.size(); ++i) trial_.put(padding_, shape.live[i].index, live[i]);
  trial_.check(padding_, {0, shape.length}, layout);
  for (const LiveElement& element : shape.live)
    trial_.put(padding_, element.index, trial_.padding());
}

void Fillings::check(const CallShape& shape, const Layout& layout, Random& random) {
  if (shape.filling == Filling::sparse) return check_sparse(shape, layout);
  if (shape.filling == Filling::shuffled)
    return trial_.check(shuffled_, shuffled_.cycled(std::max(shape.length, shuffled_.size())),
                        layout);
  const auto [entry, is_new] = keys_.try_emplace(
      {shape.filling, shape.case_class, shape.signs, shape.pattern}, trial_.cell());
  AnswerKey& key = entry->second;
  if (is_new) key = trial_.key_of(ids_for(shape));
  if (key.size() == 0) return;
  Window window = key.cycled(shape.length > 0 ? shape.length : key.size());
  if (shape.filling == Filling::mixed)
    window = {random.below(key.size() / 2), shape.length, key.size() / 2};
  trial_.check(key, window, layout);
}

}  // namespace castcheck
