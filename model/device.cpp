#include "model/device.h"

#include "model/format.h"

namespace castcheck {
namespace {

Format vcast_result_format(const Vcast& cast) {
  const bool read_unsigned = cast.cast == CastKind::cast_unsigned ||
                             cast.unsigned_mode == UnsignedMode::si2ui ||
                             cast.unsigned_mode == UnsignedMode::ui2ui;
  if (!read_unsigned || !is_signed_integer(cast.to)) return cast.to;
  return parse_format('u' + std::to_string(info(cast.to).bits));
}

}  // namespace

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
