#include "harness/tests/properties/generators.h"

#include <iomanip>
#include <memory>

#include "model/cells.h"
#include "model/names.h"
#include "reference/tests/hard_inputs.h"

namespace castcheck {

void showValue(const Conversion& cell, std::ostream& out) { out << command_line_flags(cell); }

}  // namespace castcheck

namespace castcheck::properties {
namespace {

rc::Seq<Code> simpler_codes(const Code& code) {
  std::vector<Code> simpler;
  if (code.bits != 0) simpler.push_back({code.format, 0});
  for (int position = 0; position < info(code.format).bits; ++position) {
    const std::uint64_t cleared = code.bits & ~host::bit(position);
    if (cleared != code.bits) simpler.push_back({code.format, cleared});
  }
  return rc::seq::fromContainer(std::move(simpler));
}

rc::Gen<Conversion> one_of(std::vector<Conversion> cells) {
  // Generators are copied often, and there are thousands of cells.
  const auto shared = std::make_shared<const std::vector<Conversion>>(std::move(cells));
  return rc::gen::map(any_index(shared->size()), [shared](std::size_t i) { return (*shared)[i]; });
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Code& code) {
  return out << hex_code(code.format, code.bits) << " (" << name(code.format) << ' '
             << std::setprecision(20) << code.value() << ')';
}

rc::Gen<std::size_t> any_index(std::size_t count) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

rc::Gen<Conversion> cells_where(const std::function<bool(const Conversion&)>& in_domain) {
  std::vector<Conversion> general;
  std::vector<Conversion> hybrid;
  for (const Conversion& cell : standard_cells()) {
    if (in_domain(cell)) (cell.round == Round::hybrid ? hybrid : general).push_back(cell);
  }
  if (hybrid.empty()) return one_of(std::move(general));
  if (general.empty()) return one_of(std::move(hybrid));
  return rc::gen::weightedOneOf<Conversion>(
      {{9, one_of(std::move(general))}, {1, one_of(std::move(hybrid))}});
}

rc::Gen<Conversion> any_cell() {
  static const rc::Gen<Conversion> kCells = cells_where([](const Conversion&) { return true; });
  return kCells;
}

rc::Gen<Code> any_input(Format from, Format to) {
  return [from, to](const rc::Random& seed, int /*size*/) {
    rc::Random random = seed;
    const Code code{from, host::draw_input(from, to, [&random] { return random.next(); })};
    return rc::shrinkable::shrinkRecur(code, &simpler_codes);
  };
}

rc::Gen<std::vector<Code>> inputs_for(const Conversion& cell,
                                      const std::function<Code(Code)>& into_domain) {
  return rc::gen::container<std::vector<Code>>(
             rc::gen::map(any_input(cell.from, cell.to), into_domain))
      .as("inputs");
}

Code clamped(Code code, host::Real low, host::Real high) {
  const host::Real value = code.value();
  if (value >= low && value <= high) return code;
  code.bits =
      host::code_toward_zero(code.format, std::isnan(value) ? 1 : std::clamp(value, low, high));
  // Truncation falls short of a positive lower limit that the source does not hold.
  if (code.value() < low) code.bits = host::code_toward_zero(code.format, 1);
  return code;
}

}  // namespace castcheck::properties
