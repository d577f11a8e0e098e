#include "harness/targets/plugin/step.h"

#include <algorithm>

#include "model/device_names.h"

namespace castcheck {
namespace {

// The model's enumerators are passed by number.
template <class Enum>
constexpr std::int32_t abi_number(Enum value) {
  return static_cast<std::int32_t>(value);
}

static_assert(abi_number(Format::boolean) == CASTCHECK_BOOL);
static_assert(abi_number(Round::hybrid) == CASTCHECK_HYBRID);
static_assert(abi_number(Profile::ascend) == CASTCHECK_ASCEND);
static_assert(abi_number(Product::atlas_training) == CASTCHECK_ATLAS_TRAINING);
static_assert(abi_number(Start::compiled) == CASTCHECK_AT_COMPILED);
static_assert(abi_number(SaturationFlag::cast) == CASTCHECK_FLAG_CAST);
static_assert(abi_number(CastKind::bitcast) == CASTCHECK_BITCAST);
static_assert(abi_number(UnsignedMode::ui2ui) == CASTCHECK_UI2UI);
static_assert(CASTCHECK_ADD + abi_number(Operator::mul) == CASTCHECK_MUL);
static_assert(CASTCHECK_FLOOR_DIV + abi_number(TilingHelper::kernel_ceil_align) ==
              CASTCHECK_KERNEL_CEIL_ALIGN);

template <class Value>
std::int32_t abi_optional(const std::optional<Value>& value) {
  return value ? abi_number(*value) : CASTCHECK_ABSENT;
}

std::int32_t abi_round(const std::optional<DeviceRound>& round) {
  if (round == DeviceRound::truncwithoverflow) return CASTCHECK_TRUNCWITHOVERFLOW;
  return round == DeviceRound::hybrid ? CASTCHECK_HYBRID : abi_optional(round);
}

std::int32_t abi_type(const DataType& type) {
  if (type.kind == DataType::Kind::real) return abi_number(type.format);
  if (type.kind == DataType::Kind::complex && type.format == Format::f32)
    return CASTCHECK_COMPLEX64;
  if (type.kind == DataType::Kind::complex && type.format == Format::f64)
    return CASTCHECK_COMPLEX128;
  return CASTCHECK_OTHER_TYPE;
}

void point_at(castcheck_tensor& raw, const Tensor& tensor) {
  raw = {abi_number(tensor.format), tensor.codes.data(), tensor.codes.size(), tensor.shape.data(),
         tensor.shape.size()};
}

void point_at(castcheck_tensor& raw, Format format, const std::vector<std::uint64_t>& codes) {
  raw = {abi_number(format), codes.data(), codes.size(), &raw.count, 1};
}

// Each call fills in the operands and returns the operation's number.
struct StepEncoder {
  PluginStep& step;
  castcheck_step& raw = step.raw;

  template <class Range>
  int ctrl(int operation, const Range& range) {
    raw.first = range.first;
    raw.last = range.last;
    return operation;
  }

  int scalar(int operation, std::int32_t type, std::uint64_t x, std::uint64_t y) {
    raw.type = type;
    raw.x = x;
    raw.y = y;
    return operation;
  }

  template <class Cast>
  int cast(int operation, const Cast& arguments) {
    raw.to = abi_number(arguments.to);
    raw.round = abi_round(arguments.round);
    raw.saturate = abi_optional(arguments.saturate);
    return operation;
  }

  int operator()(const SetSaturationFlag& set) {
    raw.flag = abi_number(set.flag);
    raw.x = set.enable ? 1 : 0;
    return CASTCHECK_SET_SATURATION_FLAG;
  }

  int operator()(const GetSaturationFlag& get) {
    raw.flag = abi_number(get.flag);
    return CASTCHECK_GET_SATURATION_FLAG;
  }

  int operator()(const SetCtrl& set) {
    raw.x = set.value;
    return ctrl(CASTCHECK_SET_CTRL_SPR, set);
  }

  int operator()(const GetCtrl& get) { return ctrl(CASTCHECK_GET_CTRL_SPR, get); }
  int operator()(const ResetCtrl& reset) { return ctrl(CASTCHECK_RESET_CTRL_SPR, reset); }

  int operator()(const Astype& astype) {
    point_at(raw.source, astype.from, astype.source);
    for (std::size_t i = 0; i < kRegisterBytes; ++i) step.mask[i] = astype.mask[i] ? 1 : 0;
    raw.mask = step.mask.data();
    raw.layout = astype.layout;
    raw.merging = abi_number(astype.merge);
    step.result_capacity = 2 * kRegisterBytes;
    return cast(CASTCHECK_ASTYPE, astype);
  }

  int operator()(const Vcast& vcast) {
    point_at(raw.source, vcast.source);
    raw.cast = abi_number(vcast.cast);
    raw.unsigned_mode = abi_optional(vcast.unsigned_mode);
    raw.shape = vcast.shape.data();
    raw.rank = vcast.shape.size();
    raw.broadcast = vcast.broadcast.data();
    raw.broadcast_count = vcast.broadcast.size();
    raw.transpose = vcast.transpose.data();
    raw.transpose_count = vcast.transpose.size();
    std::size_t elements = 1;
    for (const std::size_t size : vcast.shape) {
      elements = std::min(elements * std::min(size, kLargestTensor), kLargestTensor);
    }
    step.result_capacity = std::max(elements, vcast.source.codes.size());
    return cast(CASTCHECK_VCAST, vcast);
  }

  int operator()(const Arithmetic& math) {
    point_at(raw.source, math.format, math.left);
    point_at(raw.right, math.format, math.right);
    step.result_capacity = std::max(math.left.size(), math.right.size());
    return CASTCHECK_ADD + abi_number(math.op);
  }

  int operator()(const AllocFloatStatus&) { return CASTCHECK_ALLOC_FLOAT_STATUS; }

  int operator()(const ClearFloatStatus& clear) {
    point_at(raw.source, clear.addr);
    return CASTCHECK_CLEAR_FLOAT_STATUS;
  }

  int operator()(const GetFloatStatus& get) {
    point_at(raw.source, get.addr);
    return CASTCHECK_GET_FLOAT_STATUS;
  }

  int operator()(const PeekStatus&) { return CASTCHECK_PEEK_STATUS; }

  int operator()(const Overflows& query) {
    raw.to = abi_type(query.target);
    return scalar(CASTCHECK_OVERFLOWS, abi_type(query.source), query.real, query.imaginary);
  }

  int operator()(const Tiling& tiling) {
    return scalar(CASTCHECK_FLOOR_DIV + abi_number(tiling.helper), abi_number(tiling.format),
                  tiling.x, tiling.y);
  }

  int operator()(const IsFloatEqual& query) {
    return scalar(CASTCHECK_IS_FLOAT_EQUAL, abi_number(query.format), query.a, query.b);
  }
};

}  // namespace

PluginStep::PluginStep(const Step& step) {
  raw.core = step.core;
  raw.operation = std::visit(StepEncoder{*this}, step.operation);
}

}  // namespace castcheck
