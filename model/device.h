// The operations of an Ascend device and its scalar helpers, as plain data.
// An operation may hold anything; it is for a device to refuse it.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

enum class Product : std::uint8_t {
  ascend950,
  atlas_a2,
  atlas_a3,
  atlas_200i_500_a2,
  atlas_inference,
  atlas_training,
};
inline constexpr std::size_t kProductCount = 6;

// What CTRL holds at first: its reset value, what the runtime gives a kernel, or what a kernel that
// AscendNPU IR has built makes of that.
enum class Start : std::uint8_t { reset, kernel, compiled };
inline constexpr std::array kStarts = {Start::reset, Start::kernel, Start::compiled};

struct DeviceSetup {
  Product product = Product::ascend950;
  std::uint32_t cores = 64;
  Start start = Start::reset;
};

// The vendor's FLOAT, FLOAT8, INT and CAST.
enum class SaturationFlag : std::uint8_t { floating, float8, integer, cast };

// The first seven have the numbers of the vendor's IR.
enum class DeviceRound : std::uint8_t {
  rint,
  round,
  floor,
  ceil,
  trunc,
  odd,
  truncwithoverflow,
  hybrid,
};
inline constexpr std::size_t kDeviceRoundCount = 8;

// One code for each element, in row-major order. Four-bit elements are not packed.
struct Tensor {
  Format format = Format::f32;
  std::vector<std::size_t> shape;
  std::vector<std::uint64_t> codes;

  friend bool operator==(const Tensor&, const Tensor&) = default;
};

inline Tensor vector_of(Format format, std::vector<std::uint64_t> codes) {
  return {format, {codes.size()}, std::move(codes)};
}

struct SetSaturationFlag {
  SaturationFlag flag = SaturationFlag::floating;
  bool enable = false;
};

struct GetSaturationFlag {  // gives one bool
  SaturationFlag flag = SaturationFlag::floating;
};

struct SetCtrl {
  int first = 0;
  int last = 0;
  std::uint64_t value = 0;
};

struct GetCtrl {  // gives one u64
  int first = 0;
  int last = 63;
};

struct ResetCtrl {
  int first = 0;
  int last = 0;
};

inline constexpr std::size_t kRegisterBytes = 256;

enum class MergeMode : std::uint8_t { zeroing, merging };

struct Astype {  // gives a whole register of `to`
  Format from = Format::f32;
  Format to = Format::f16;
  std::vector<std::uint64_t> source;  // register_elements(from) codes; any other count is refused
  std::optional<DeviceRound> round;
  std::optional<bool> saturate;
  std::bitset<kRegisterBytes> mask = ~std::bitset<kRegisterBytes>();
  int layout = 0;
  MergeMode merge = MergeMode::zeroing;
};

enum class CastKind : std::uint8_t { cast_signed, cast_unsigned, bitcast };
enum class UnsignedMode : std::uint8_t { si2si, si2ui, ui2si, ui2ui };

inline constexpr std::size_t kLargestTensor = 1 << 20;  // in elements; more is refused
inline constexpr std::size_t kHighestRank = 8;

struct Vcast {  // gives a tensor of `shape`, in `to` as the attributes read it
  Tensor source;
  Format to = Format::f16;
  std::vector<std::size_t> shape;
  std::optional<DeviceRound> round;
  std::optional<bool> saturate;  // the IR's enable_saturate
  CastKind cast = CastKind::cast_signed;
  std::optional<UnsignedMode> unsigned_mode;
  std::vector<std::size_t> broadcast;
  std::vector<std::size_t> transpose;  // empty for none
};

enum class Operator : std::uint8_t { add, sub, mul };

struct Arithmetic {  // gives a vector; operands of different lengths are refused
  Operator op = Operator::add;
  Format format = Format::f16;
  std::vector<std::uint64_t> left;
  std::vector<std::uint64_t> right;
};

// These three give eight f32. The last two also give `addr` as they leave it.
struct AllocFloatStatus {};
struct ClearFloatStatus {
  Tensor addr;
};
struct GetFloatStatus {
  Tensor addr;
};

// Not the vendor's: reads one core's sticky status, on every product, as a model or a simulator
// can. Gives one bool.
struct PeekStatus {};

// A type of `overflows`: a format, a complex number of f32 or f64 parts, or anything else.
struct DataType {
  enum class Kind : std::uint8_t { real, complex, other };

  Kind kind = Kind::real;
  Format format = Format::f32;

  friend bool operator==(const DataType&, const DataType&) = default;
};

struct Overflows {  // gives one bool
  DataType source;
  std::uint64_t real = 0;
  std::uint64_t imaginary = 0;
  DataType target;
};

enum class TilingHelper : std::uint8_t {
  floor_div,
  ceil_div,
  floor_align,
  ceil_align,
  kernel_ceil_div,
  kernel_ceil_align,
};
inline constexpr std::size_t kTilingHelperCount = 6;

struct Tiling {  // gives one element of `format`; a format other than i8 to u64 is refused
  TilingHelper helper = TilingHelper::floor_div;
  Format format = Format::i32;
  std::uint64_t x = 0;  // codes
  std::uint64_t y = 0;
};

struct IsFloatEqual {  // gives one bool; a format other than f32 or f64 is refused
  Format format = Format::f32;
  std::uint64_t a = 0;
  std::uint64_t b = 0;
};

using Operation = std::variant<SetSaturationFlag, GetSaturationFlag, SetCtrl, GetCtrl, ResetCtrl,
                               Astype, Vcast, Arithmetic, AllocFloatStatus, ClearFloatStatus,
                               GetFloatStatus, PeekStatus, Overflows, Tiling, IsFloatEqual>;

template <class... Kinds>
bool is_one_of(const Operation& operation) {
  return (std::holds_alternative<Kinds>(operation) || ...);
}

// The scalar helpers need no device, and ignore the core.
inline bool is_scalar_helper(const Operation& operation) {
  return is_one_of<Overflows, Tiling, IsFloatEqual>(operation);
}

inline bool gives_nothing(const Operation& operation) {
  return is_one_of<SetSaturationFlag, SetCtrl, ResetCtrl>(operation);
}

// A complex type whose parts are neither f32 nor f64. No target can be told of one.
bool has_nameless_type(const Operation& operation);

// The format of the elements that the operation gives.
Format result_format(const Operation& operation);

struct Step {
  Operation operation;
  std::uint32_t core = 0;
};

// Steps from the start.
struct Scenario {
  DeviceSetup setup;
  std::vector<Step> steps;
};

// The vendor's documents and tools disagree on whether an operation exists. The models answer it,
// and another implementation may refuse it.
struct Dispute {
  std::string text;          // who refuses what
  bool by_verifier = false;  // of the vendor's IR
};

// An answer that is a value of another format, and that the target format has no code for.
struct UncodedAnswer {
  std::size_t index = 0;
  Format format = Format::f64;
  std::uint64_t code = 0;
};

struct Outcome {
  std::optional<std::string> refusal;  // the cause, and what is allowed instead
  Tensor result;                       // no shape and no codes for an operation that gives nothing
  std::vector<std::uint64_t> addr;
  std::vector<UncodedAnswer> uncoded;  // by ascending index; their codes in `result` mean nothing

  // Only the reference says what is open or disputed.
  std::vector<bool> open;       // by element of the result; empty if none is
  bool only_sign_open = false;  // of those elements
  std::string why_open;         // unless the profile leaves them open
  bool addr_open = false;
  std::vector<Dispute> disputes;
};

inline Outcome refused(std::string cause) { return {.refusal = std::move(cause)}; }

}  // namespace castcheck
