#include "harness/campaign/offers.h"

#include <fmt/format.h>

#include <map>

#include "harness/campaign/pool.h"
#include "harness/campaign/survey.h"
#include "harness/scripts/script.h"
#include "harness/targets/guard.h"
#include "model/device_names.h"
#include "model/names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

std::string_view flags_offered(const Support& support) {
  if (support.element_flags) return support.accumulated_flags ? "both" : "element";
  return support.accumulated_flags ? "accumulated" : "-";
}

// Cells that differ only in their mode share a row.
std::string offered_cell_rows(const Target& target, const std::vector<Conversion>& cells) {
  std::map<std::pair<Conversion, std::string_view>, std::string> rows;
  for (const Conversion& cell : cells) {
    Conversion any_mode = cell;
    any_mode.round = Round::rint;
    rows[{any_mode, flags_offered(target.support(cell))}] += fmt::format(" {}", name(cell.round));
  }
  if (rows.empty()) return "";
  constexpr const char* kRow = "{:<9} {:<9} {:<4} {:<8} {:<12}{}\n";
  std::string text = '\n' + fmt::format(kRow, "from", "to", "sat", "profile", "flags", " modes");
  for (const auto& [key, modes] : rows) {
    const Conversion& cell = key.first;
    text += fmt::format(kRow, name(cell.from), name(cell.to), on_off(cell.saturate),
                        name(cell.profile), key.second, modes);
  }
  return text;
}

// One well-formed example of each.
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
      PeekStatus{},
      Overflows{},
      IsFloatEqual{}};
  for (const Operator op : {Operator::add, Operator::sub, Operator::mul}) {
    operations.emplace_back(Arithmetic{op, Format::f32, eight.codes, eight.codes});
  }
  for (std::size_t i = 0; i < kTilingHelperCount; ++i) {
    operations.emplace_back(Tiling{static_cast<TilingHelper>(i), Format::i32, 1, 1});
  }
  return operations;
}

// What fails when it is tried is offered too; `run` says how it fails.
template <class Attempt>
bool is_offered(Attempt attempt) {
  try {
    const CallGuard guard;
    return attempt();
  } catch (const TargetFailure&) {
    return true;
  }
}

std::string offered_operation_rows(Target& target) {
  std::string products;
  // Backwards, to end on the first product, which has the most operations.
  for (std::size_t i = kProductCount; i-- > 0;) {
    const auto product = static_cast<Product>(i);
    if (is_offered([&] { return target.start_device({product}, 0); })) {
      products = fmt::format(" {}{}", name(product), products);
    }
  }
  std::string device;
  std::string scalar;
  for (const Operation& operation : example_operations()) {
    if (products.empty() && !is_scalar_helper(operation)) continue;
    if (!is_offered([&] { return target.execute({operation}).has_value(); })) continue;
    const std::string text = step_text({operation});
    (is_scalar_helper(operation) ? scalar : device) += ' ' + text.substr(0, text.find(' '));
  }
  const auto or_none = [](const std::string& list) { return list.empty() ? " none" : list; };
  return fmt::format("products {}\ndevice   {}\nscalar   {}\n", or_none(products), or_none(device),
                     or_none(scalar));
}

}  // namespace

std::string describe_offers(const TargetSource& source, double timeout_seconds) {
  const Survey survey = survey_target(source, all_cells(), timeout_seconds);
  return run_in_worker(source.times_itself ? 0 : timeout_seconds, [&] {
    const std::unique_ptr<Target> target = source.open();
    return fmt::format("target    {}\ncells     {}\n{}{}", survey.description.name,
                       with_commas(survey.supported.size()), offered_operation_rows(*target),
                       offered_cell_rows(*target, survey.supported));
  });
}

}  // namespace castcheck
