#include "harness/targets/offers.h"

#include <algorithm>

#include "harness/targets/guard.h"
#include "model/device_names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

// Well-formed examples of every operation, in each type that a target might offer alone.
std::vector<Operation> example_operations() {
  const Tensor eight = vector_of(Format::f32, std::vector<std::uint64_t>(8));
  std::vector<Operation> operations = {
      SetSaturationFlag{},
      GetSaturationFlag{},
      SetCtrl{48, 48},
      GetCtrl{},
      ResetCtrl{48, 48},
      Astype{.source = std::vector<std::uint64_t>(register_elements(Format::f32))},
      Vcast{eight, Format::f16, eight.shape},
      AllocFloatStatus{},
      ClearFloatStatus{eight},
      GetFloatStatus{eight},
      PeekStatus{}};
  for (const DataType& source : numeric_data_types()) {
    for (const DataType& to : numeric_data_types())
      operations.emplace_back(Overflows{source, 0, 0, to});
  }
  operations.insert(operations.end(), {IsFloatEqual{Format::f32}, IsFloatEqual{Format::f64}});
  using enum Format;
  for (const Operator op : {Operator::add, Operator::sub, Operator::mul}) {
    for (const Format format : {f32, f16, bf16, i8, u8, i16, u16, i32, u32, i64, u64}) {
      operations.emplace_back(Arithmetic{op, format, eight.codes, eight.codes});
    }
  }
  for (std::size_t helper = 0; helper < kTilingHelperCount; ++helper) {
    for (const Format format : {i8, u8, i16, u16, i32, u32, i64, u64}) {
      operations.emplace_back(Tiling{static_cast<TilingHelper>(helper), format, 1, 1});
    }
  }
  return operations;
}

// What fails when it is tried is offered too; its suite will say how it fails.
template <class Attempt>
bool is_offered(Attempt attempt) try {
  const CallGuard guard;
  return attempt();
} catch (const TargetFailure&) {
  return true;
}

}  // namespace

Offers offers_of(Target& target, const std::vector<Conversion>& cells, Probing probing) {
  Offers offers{.block_cells = target.block_cells()};
  for (const Conversion& cell : cells) {
    if (!target.support(cell).values) continue;
    offers.cells.push_back(cell);
    offers.support.push_back(target.support(cell));
  }
  const bool all = probing == Probing::everything;
  const auto starts = [&](Product product) {
    return std::any_of(kStarts.begin(), kStarts.end(), [&](Start start) {
      return is_offered(
          [&] { return target.start_device({.product = product, .start = start}, 0); });
    });
  };
  for (std::size_t i = 0; i < kProductCount && (all || offers.products.empty()); ++i) {
    if (starts(static_cast<Product>(i))) offers.products.push_back(static_cast<Product>(i));
  }
  // The first product has the most operations.
  const bool tries_device = all && offers.has(Suite::device) && starts(offers.products[0]);
  for (const Operation& operation : example_operations()) {
    const bool scalar = is_scalar_helper(operation);
    std::vector<std::string>& names = scalar ? offers.scalar_helpers : offers.operations;
    if (scalar ? !all && !names.empty() : !tries_device) continue;
    const std::string name(operation_name(operation));
    if (!names.empty() && names.back() == name) continue;
    if (is_offered([&] { return target.execute({operation}).has_value(); })) names.push_back(name);
  }
  return offers;
}

}  // namespace castcheck
