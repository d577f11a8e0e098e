// A whole device behind the plug-in interface, and wrong devices and scalar helpers.
#include <cmath>
#include <limits>

#include "harness/tests/catalogue/parts.h"
#include "harness/tests/catalogue/step_decode.h"
#include "impl/device/device.h"
#include "model/format.h"

namespace castcheck::catalogue {
namespace {

DeviceSetup setup;
impl::Device device;

int reset(const castcheck_step* step, castcheck_reply*) {
  setup = {static_cast<Product>(step->product), step->cores, static_cast<Start>(step->start)};
  device = impl::Device(setup);
  return CASTCHECK_OK;
}

int reset_ascend950(const castcheck_step* step, castcheck_reply* reply) {
  return step->product == CASTCHECK_ASCEND950 ? reset(step, reply) : CASTCHECK_UNSUPPORTED;
}

int execute(const castcheck_step* step, castcheck_reply* reply) {
  return encode_outcome(device.execute(decode_step(*step)), *reply);
}

// The register reads back as written, but the operation sees `seen_as[b]` where the bit is b.
int execute_misreading(int bit, std::array<std::uint64_t, 2> seen_as, const castcheck_step* step,
                       castcheck_reply* reply) {
  const Outcome read = device.execute({GetCtrl{bit, bit}, step->core});
  if (read.refusal) return execute(step, reply);
  const std::uint64_t written = read.result.codes[0];
  device.execute({SetCtrl{bit, bit, seen_as[written]}, step->core});
  const int status = execute(step, reply);
  device.execute({SetCtrl{bit, bit, written}, step->core});
  return status;
}

int int_polarity_inverted(const castcheck_step* step, castcheck_reply* reply) {
  return execute_misreading(53, {1, 0}, step, reply);
}

int always_global_mode(const castcheck_step* step, castcheck_reply* reply) {
  return execute_misreading(60, {1, 1}, step, reply);
}

int clear_misses_last_core(const castcheck_step* step, castcheck_reply* reply) {
  const std::uint32_t last = setup.cores - 1;
  const bool was_set = last > 0 && device.execute({PeekStatus{}, last}).result.codes[0] != 0;
  const int status = execute(step, reply);
  if (was_set) device.execute({Arithmetic{Operator::mul, Format::f16, {0x7BFF}, {0x7BFF}}, last});
  return status;
}

int answer(castcheck_reply* reply, std::uint64_t code) {
  reply->codes[reply->count++] = code;
  return CASTCHECK_OK;
}

bool is_wide_unsigned(int type) {
  return type == CASTCHECK_U8 || type == CASTCHECK_U16 || type == CASTCHECK_U32 ||
         type == CASTCHECK_U64;
}

float float_of(std::uint64_t code) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(code));
}

int no_lower_limit(const castcheck_step* step, castcheck_reply* reply) {
  if (step->type != CASTCHECK_I32 || !is_wide_unsigned(step->to)) return CASTCHECK_UNSUPPORTED;
  const auto value = static_cast<std::int32_t>(step->x);
  return answer(reply, value > 0 && step->x > code_mask(static_cast<Format>(step->to)));
}

int limit_as_float(const castcheck_step* step, castcheck_reply* reply) {
  if (step->type != CASTCHECK_F32 || step->to != CASTCHECK_I32) return CASTCHECK_UNSUPPORTED;
  using Limits = std::numeric_limits<std::int32_t>;
  const float value = float_of(step->x);
  return answer(reply, std::isnan(value) || value < static_cast<float>(Limits::min()) ||
                           value > static_cast<float>(Limits::max()));
}

int ceil_div_by_sum(const castcheck_step* step, castcheck_reply* reply) {
  if (step->type != CASTCHECK_U32) return CASTCHECK_UNSUPPORTED;
  const auto x = static_cast<std::uint32_t>(step->x);
  const auto y = static_cast<std::uint32_t>(step->y);
  return answer(reply, y == 0 ? x : (x + y - 1) / y);
}

int infinity_by_sign(const castcheck_step* step, castcheck_reply* reply) {
  if (step->type != CASTCHECK_F32) return CASTCHECK_UNSUPPORTED;
  const float a = float_of(step->x);
  const float b = float_of(step->y);
  if (std::isnan(a) || std::isnan(b)) return answer(reply, 0);
  if (std::isinf(a) || std::isinf(b)) return answer(reply, std::signbit(a) == std::signbit(b));
  return answer(reply, std::fabs(a - b) <= std::numeric_limits<float>::epsilon());
}

using Operations = std::map<int, castcheck_operation_fn>;

// The CTRL operations and peek_status, and the given ones.
Operations device_with(Operations operations) {
  operations.emplace(CASTCHECK_RESET, reset);
  operations.emplace(CASTCHECK_PEEK_STATUS, execute);
  for (int i = CASTCHECK_SET_SATURATION_FLAG; i <= CASTCHECK_RESET_CTRL_SPR; ++i) {
    operations.emplace(i, execute);
  }
  return operations;
}

Operations full_device() {
  Operations operations = device_with({});
  operations.emplace(CASTCHECK_START, reset);
  for (int i = CASTCHECK_ASTYPE; i <= CASTCHECK_IS_FLOAT_EQUAL; ++i) operations.emplace(i, execute);
  return operations;
}

}  // namespace

bool offer_operations(castcheck_host* host, std::string_view name) {
  const std::map<std::string_view, Operations> targets = {
      {"full_device", full_device()},
      {"int_polarity_inverted",
       device_with({{CASTCHECK_RESET, reset_ascend950}, {CASTCHECK_ADD, int_polarity_inverted}})},
      {"always_global_mode",
       device_with({{CASTCHECK_RESET, reset_ascend950}, {CASTCHECK_VCAST, always_global_mode}})},
      {"clear_misses_last_core",
       device_with({{CASTCHECK_CLEAR_FLOAT_STATUS, clear_misses_last_core},
                    {CASTCHECK_GET_FLOAT_STATUS, execute},
                    {CASTCHECK_ALLOC_FLOAT_STATUS, execute},
                    {CASTCHECK_VCAST, execute},
                    {CASTCHECK_ADD, execute},
                    {CASTCHECK_MUL, execute}})},
      {"no_lower_limit", {{CASTCHECK_OVERFLOWS, no_lower_limit}}},
      {"limit_as_float", {{CASTCHECK_OVERFLOWS, limit_as_float}}},
      {"ceil_div_by_sum", {{CASTCHECK_CEIL_DIV, ceil_div_by_sum}}},
      {"infinity_by_sign", {{CASTCHECK_IS_FLOAT_EQUAL, infinity_by_sign}}},
  };
  const auto target = targets.find(name);
  if (target == targets.end()) return false;
  for (const auto& [operation, function] : target->second) {
    host->offer_operation(host, operation, function, nullptr);
  }
  return true;
}

}  // namespace castcheck::catalogue
