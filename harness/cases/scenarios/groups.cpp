#include "harness/cases/scenarios/groups.h"

#include <fmt/format.h>

#include "model/device_names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

std::string cast_check_name(const char* instruction, std::span<const Path> paths, Format from,
                            Format to, std::optional<DeviceRound> round, std::string_view product) {
  const Path* const path = find_path(paths, from, to);
  if (path == nullptr) return fmt::format("{} paths and refusals on {}", instruction, product);
  return fmt::format("{} {} -> {} {}", instruction, name(from), name(to),
                     name(round.value_or(path->modes[0])));
}

}  // namespace

const std::vector<CheckGroup>& check_groups() {
  static const std::vector<CheckGroup> groups = [] {
    std::vector<CheckGroup> all;
    add_matrix_groups(all);
    add_product_groups(all);
    add_kernel_groups(all);
    add_scalar_groups(all);
    return all;
  }();
  return groups;
}

std::string check_name(const DeviceSetup& setup, const Step& step) {
  const Operation& operation = step.operation;
  const std::string_view product = name(setup.product);
  if (const auto* op = std::get_if<Astype>(&operation)) {
    return cast_check_name("astype", astype_paths(), op->from, op->to, op->round, product);
  }
  if (const auto* op = std::get_if<Vcast>(&operation)) {
    return cast_check_name("vcast", vcast_paths(), op->source.format, op->to,
                           op->round.value_or(DeviceRound::rint), product);
  }
  if (const auto* op = std::get_if<Arithmetic>(&operation))
    return fmt::format("{} {}", name(op->op), name(op->format));
  if (const auto* op = std::get_if<Overflows>(&operation)) {
    return fmt::format("overflows {} -> {}", name(op->source), name(op->target));
  }
  if (const auto* op = std::get_if<Tiling>(&operation))
    return fmt::format("{} {}", name(op->helper), name(op->format));
  if (const auto* op = std::get_if<IsFloatEqual>(&operation))
    return fmt::format("is_float_equal {}", name(op->format));
  const char* subject = "float status";
  if (is_one_of<SetCtrl, GetCtrl, ResetCtrl>(operation)) subject = "CTRL ranges";
  if (is_one_of<SetSaturationFlag, GetSaturationFlag>(operation)) subject = "saturation flags";
  return fmt::format("{} on {}", subject, product);
}

}  // namespace castcheck
