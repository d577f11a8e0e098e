#include "model/device.h"

#include "model/paths.h"

namespace castcheck {
namespace {

Format vcast_result_format(const Vcast& cast) {
  if (cast.cast == CastKind::cast_unsigned) return unsigned_twin(cast.to);
  if (!cast.unsigned_mode) return cast.to;
  const bool is_unsigned =
      cast.unsigned_mode == UnsignedMode::si2ui || cast.unsigned_mode == UnsignedMode::ui2ui;
  return is_unsigned ? unsigned_twin(cast.to) : signed_twin(cast.to);
}

}  // namespace

bool has_nameless_type(const Operation& operation) {
  const auto is_nameless = [](const DataType& type) {
    return type.kind == DataType::Kind::complex && type.format != Format::f32 &&
           type.format != Format::f64;
  };
  const auto* const query = std::get_if<Overflows>(&operation);
  return query != nullptr && (is_nameless(query->source) || is_nameless(query->target));
}

Format result_format(const Operation& operation) {
  if (const auto* cast = std::get_if<Astype>(&operation)) return cast->to;
  if (const auto* cast = std::get_if<Vcast>(&operation)) return vcast_result_format(*cast);
  if (const auto* sum = std::get_if<Arithmetic>(&operation)) return sum->format;
  if (const auto* tiling = std::get_if<Tiling>(&operation)) return tiling->format;
  if (std::holds_alternative<GetCtrl>(operation)) return Format::u64;
  const bool is_status_operator =
      is_one_of<AllocFloatStatus, ClearFloatStatus, GetFloatStatus>(operation);
  return is_status_operator ? Format::f32 : Format::boolean;
}

}  // namespace castcheck
