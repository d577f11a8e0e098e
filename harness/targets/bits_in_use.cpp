#include "harness/targets/bits_in_use.h"

#include "impl/highway_targets.h"
#include "model/elements.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/targets/bits_in_use.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace castcheck::HWY_NAMESPACE {

std::uint64_t union_of_elements(const std::uint8_t* bytes, std::size_t size, std::size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<std::uint8_t, 64> d;
  const std::size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  std::size_t done = 0;
  // The scalar target's one lane holds no whole element.
  for (; lanes >= size && done + 2 * lanes <= count * size; done += 2 * lanes) {
    even = hn::Or(even, hn::LoadU(d, bytes + done));
    odd = hn::Or(odd, hn::LoadU(d, bytes + done + lanes));
  }
  std::uint64_t words[8] = {};
  hn::StoreU(hn::Or(even, odd), d, reinterpret_cast<std::uint8_t*>(words));
  std::uint64_t word = 0;
  for (const std::uint64_t each : words) word |= each;
  std::uint64_t all = 0;
  for (std::size_t i = 0; i < sizeof word / size; ++i) all |= load_element(&word, size, i);
  for (std::size_t i = done / size; i < count; ++i) all |= load_element(bytes, size, i);
  return all;
}

}  // namespace castcheck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace castcheck {

HWY_EXPORT(union_of_elements);

std::uint64_t bits_in_use(const void* elements, std::size_t size, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(union_of_elements)(static_cast<const std::uint8_t*>(elements), size,
                                                 count);
}

}  // namespace castcheck
#endif
