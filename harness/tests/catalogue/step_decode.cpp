#include "harness/tests/catalogue/step_decode.h"

#include <algorithm>

namespace castcheck::catalogue {
namespace {

template <class Value>
std::optional<Value> unless_absent(std::int32_t number) {
  if (number == CASTCHECK_ABSENT) return std::nullopt;
  return static_cast<Value>(number);
}

std::optional<DeviceRound> decode_round(std::int32_t number) {
  if (number == CASTCHECK_TRUNCWITHOVERFLOW) return DeviceRound::truncwithoverflow;
  return number == CASTCHECK_HYBRID ? DeviceRound::hybrid : unless_absent<DeviceRound>(number);
}

DataType decode_type(std::int32_t number) {
  switch (number) {
    case CASTCHECK_COMPLEX64: return {DataType::Kind::complex, Format::f32};
    case CASTCHECK_COMPLEX128: return {DataType::Kind::complex, Format::f64};
    case CASTCHECK_OTHER_TYPE: return {DataType::Kind::other};
    default: return {DataType::Kind::real, static_cast<Format>(number)};
  }
}

Tensor decode_tensor(const castcheck_tensor& raw) {
  return {static_cast<Format>(raw.format),
          {raw.shape, raw.shape + raw.rank},
          {raw.codes, raw.codes + raw.count}};
}

Astype decode_astype(const castcheck_step& raw) {
  Tensor source = decode_tensor(raw.source);
  Astype cast{source.format, static_cast<Format>(raw.to), std::move(source.codes),
              decode_round(raw.round), unless_absent<bool>(raw.saturate)};
  for (std::size_t i = 0; i < kRegisterBytes; ++i) cast.mask[i] = raw.mask[i] != 0;
  cast.layout = raw.layout;
  cast.merge = static_cast<MergeMode>(raw.merging);
  return cast;
}

Vcast decode_vcast(const castcheck_step& raw) {
  return {decode_tensor(raw.source),
          static_cast<Format>(raw.to),
          {raw.shape, raw.shape + raw.rank},
          decode_round(raw.round),
          unless_absent<bool>(raw.saturate),
          static_cast<CastKind>(raw.cast),
          unless_absent<UnsignedMode>(raw.unsigned_mode),
          {raw.broadcast, raw.broadcast + raw.broadcast_count},
          {raw.transpose, raw.transpose + raw.transpose_count}};
}

Operation decode_operation(const castcheck_step& raw) {
  const auto flag = static_cast<SaturationFlag>(raw.flag);
  const auto type = static_cast<Format>(raw.type);
  switch (raw.operation) {
    case CASTCHECK_SET_SATURATION_FLAG: return SetSaturationFlag{flag, raw.x != 0};
    case CASTCHECK_GET_SATURATION_FLAG: return GetSaturationFlag{flag};
    case CASTCHECK_SET_CTRL_SPR: return SetCtrl{raw.first, raw.last, raw.x};
    case CASTCHECK_GET_CTRL_SPR: return GetCtrl{raw.first, raw.last};
    case CASTCHECK_RESET_CTRL_SPR: return ResetCtrl{raw.first, raw.last};
    case CASTCHECK_ASTYPE: return decode_astype(raw);
    case CASTCHECK_VCAST: return decode_vcast(raw);
    case CASTCHECK_ADD:
    case CASTCHECK_SUB:
    case CASTCHECK_MUL:
      return Arithmetic{static_cast<Operator>(raw.operation - CASTCHECK_ADD),
                        static_cast<Format>(raw.source.format), decode_tensor(raw.source).codes,
                        decode_tensor(raw.right).codes};
    case CASTCHECK_ALLOC_FLOAT_STATUS: return AllocFloatStatus{};
    case CASTCHECK_CLEAR_FLOAT_STATUS: return ClearFloatStatus{decode_tensor(raw.source)};
    case CASTCHECK_GET_FLOAT_STATUS: return GetFloatStatus{decode_tensor(raw.source)};
    case CASTCHECK_PEEK_STATUS: return PeekStatus{};
    case CASTCHECK_OVERFLOWS:
      return Overflows{decode_type(raw.type), raw.x, raw.y, decode_type(raw.to)};
    case CASTCHECK_IS_FLOAT_EQUAL: return IsFloatEqual{type, raw.x, raw.y};
    default:
      return Tiling{static_cast<TilingHelper>(raw.operation - CASTCHECK_FLOOR_DIV), type, raw.x,
                    raw.y};
  }
}

}  // namespace

Step decode_step(const castcheck_step& raw) { return {decode_operation(raw), raw.core}; }

int encode_outcome(const Outcome& outcome, castcheck_reply& reply) {
  if (outcome.refusal) {
    outcome.refusal->copy(reply.message, sizeof reply.message - 1);
    return CASTCHECK_REFUSED;
  }
  if (outcome.result.codes.size() > reply.capacity) return CASTCHECK_ERROR;
  reply.count = outcome.result.codes.size();
  std::copy(outcome.result.codes.begin(), outcome.result.codes.end(), reply.codes);
  std::copy(outcome.addr.begin(), outcome.addr.end(), reply.addr);
  return CASTCHECK_OK;
}

}  // namespace castcheck::catalogue
