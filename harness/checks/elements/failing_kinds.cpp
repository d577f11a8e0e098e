#include "harness/checks/elements/failing_kinds.h"

#include "model/format.h"

namespace castcheck {

FailingShapes::Traits FailingShapes::traits_of(std::size_t count, const Layout& layout) {
  const auto is = [](bool fact) -> std::size_t { return fact ? 1 : 0; };
  return {count,
          count % 2,
          count % 4,
          count % 8,
          count % 16,
          count % 64,
          is(count % 4 == 0),
          is(count % 8 == 0),
          is(count % 16 == 0),
          is(count % 64 == 0),
          is(count % 1024 == 0),
          is(count < 8),
          is(count <= 257),
          is(count >= 4096),
          is(count >= 65536),
          is(count > 1 << 20),
          is(layout.offset == 0),
          is(layout.offset % 8 == 0),
          is(layout.output_offset == 0),
          is(layout.output_offset % 8 == 0),
          static_cast<std::size_t>(layout.flags_mode),
          static_cast<std::size_t>(layout.host),
          static_cast<std::size_t>(layout.edge)};
}

void FailingShapes::add(std::size_t count, const Layout& layout) {
  const Traits traits = traits_of(count, layout);
  if (!first_) first_ = traits;
  for (std::size_t i = 0; i < kTraits; ++i)
    differing_[i] = differing_[i] || traits[i] != (*first_)[i];
}

bool FailingShapes::has(std::size_t count, const Layout& layout) const {
  const Traits traits = traits_of(count, layout);
  for (std::size_t i = 0; i < kTraits && first_; ++i) {
    if (!differing_[i] && traits[i] != (*first_)[i]) return false;
  }
  return first_.has_value();
}

void FailingInputs::add(Format source, std::uint64_t input, Fault fault) {
  const bool is_slow = fault == Fault::hang;
  if (count_++ == 0) {
    const FormatInfo& fields = info(source);
    const int low_bits = is_float(source) ? fields.mantissa_bits - 1 : fields.bits - 8;
    first_ = input;
    common_ = ~std::uint64_t{0} << std::max(low_bits, 0);
  }
  common_ &= ~(input ^ first_);
  generalises_ = count_ >= (is_slow ? 2 : 3);
  if (count_ >= (is_slow ? 4 : 10)) common_ = 0;
}

}  // namespace castcheck
