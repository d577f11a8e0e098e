#include "harness/cases/scenarios/random_steps.h"

#include <algorithm>

#include "castcheck/reference.h"
#include "model/device_names.h"
#include "model/paths.h"
#include "model/standard.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

// Draws are made in statements or braced lists, never as two arguments of one call, whose order
// differs between compilers.
class StepMaker {
 public:
  explicit StepMaker(const Choose& choose, Repertoire repertoire = Repertoire::first)
      : choose_(choose), whole_(repertoire == Repertoire::whole) {}

  Operation device_operation() {
    const std::uint64_t kind = choose_(31);
    if (kind < 1) return GetCtrl{};
    if (kind < 5) return SetSaturationFlag{any<SaturationFlag>(4), one_in(2)};
    if (kind < 6) return GetSaturationFlag{any<SaturationFlag>(4)};
    if (kind < 10) return set_ctrl();
    if (kind < 11) return ranged<GetCtrl>();
    if (kind < 12) return ranged<ResetCtrl>();
    if (kind < 18) return astype();
    if (kind < 23) return vcast();
    if (kind < 26) return arithmetic();
    if (kind < 27) return AllocFloatStatus{};
    if (kind < 29) return ClearFloatStatus{addr()};
    if (kind < 31) return GetFloatStatus{addr()};
    return PeekStatus{};
  }

  Operation scalar_operation() {
    const std::uint64_t kind = choose_(4);
    if (kind < 2) return overflows();
    if (kind == 4) return is_float_equal();
    const Format format = rarely() ? any_format() : integer_format();
    return Tiling{any<TilingHelper>(kTilingHelperCount), format, operand(format), code(format)};
  }

 private:
  using CodeList = std::vector<std::uint64_t>;
  using Sizes = std::vector<std::size_t>;

  bool one_in(std::uint64_t count) { return choose_(count - 1) == count - 1; }
  bool rarely() { return one_in(32); }
  int between(int least, int most) { return least + static_cast<int>(choose_(most - least)); }

  template <class Enum>
  Enum any(std::size_t count) {
    return static_cast<Enum>(choose_(count - 1));
  }

  template <class List>
  typename List::value_type pick(const List& list) {
    return list[choose_(list.size() - 1)];
  }

  Format any_format() { return any<Format>(kStandardFormats.size()); }

  Format integer_format() {
    return pick(std::array{Format::i8, Format::u8, Format::i16, Format::u16, Format::i32,
                           Format::u32, Format::i64, Format::u64});
  }

  // Near a power of two at which some format begins or ends, or at the ends of its own range.
  std::uint64_t float_edge(const FormatInfo& format) {
    static constexpr std::array kExponents = {0,  -1, 1,  2,   3,   4,   6,   7,   8,    9,    14,
                                              15, 16, 30, 31,  32,  62,  63,  64,  127,  1023, 1024,
                                              -3, -6, -9, -14, -22, -23, -25, -52, -127, -1023};
    const std::uint64_t field =
        std::clamp(pick(kExponents) + format.bias, 0, (1 << format.exponent_bits) - 1);
    const std::uint64_t ones = (std::uint64_t{1} << format.mantissa_bits) - 1;
    const std::uint64_t leading_ones = ones & ~(ones >> choose_(format.mantissa_bits));
    return near((field << format.mantissa_bits) | leading_ones);
  }

  std::uint64_t near(std::uint64_t centre) {
    static constexpr std::array<std::uint64_t, 4> kSteps = {0, ~std::uint64_t{0}, 1, 2};
    return centre + pick(kSteps);
  }

  std::uint64_t code(Format format) {
    const FormatInfo& about = info(format);
    const std::uint64_t kind = choose_(7);
    if (kind == 0) return 0;
    if (kind == 7 || (is_float(format) && about.bits <= 8)) return choose_(code_mask(format));
    const bool negative = kind > 4;
    if (is_float(format)) {
      const std::uint64_t sign = std::uint64_t{negative} << (about.bits - 1);
      return (float_edge(about) ^ sign) & code_mask(format);
    }
    const std::uint64_t magnitude = near(std::uint64_t{1} << choose_(about.bits - 1));
    return (negative ? 0 - magnitude : magnitude) & code_mask(format);
  }

  // Now and then with a bit beyond the format.
  std::uint64_t operand(Format format) {
    const std::uint64_t valid = code(format);
    return rarely() ? valid | (code_mask(format) + 1) : valid;
  }

  // A few chosen elements among zeros, or every element from one chosen seed.
  CodeList codes(Format format, std::size_t count) {
    CodeList list(count);
    if (count == 0) return list;
    const std::uint64_t kind = choose_(3);
    if (kind == 3) {
      Random random{choose_(0xFFFF)};
      const Choose seeded = choices_from(random);
      StepMaker filler(seeded);
      for (std::uint64_t& element : list) element = filler.code(format);
      return list;
    }
    for (std::size_t i = 0; i <= kind && i < count; ++i) list[i] = code(format);
    return list;
  }

  template <class Ranged>
  Ranged ranged() {
    static constexpr std::array kWritable = {60, 48, 59, 50, 53, 45, 6, 60};
    const std::uint64_t kind = choose_(7);
    if (kind == 7) return {between(-1, 64), between(-1, 64)};
    if (kind == 6) return {between(5, 8), between(8, 11)};
    if (kind == 5) return {59, 60};
    const int bit = pick(kWritable);
    return {bit, bit};
  }

  SetCtrl set_ctrl() {
    auto write = ranged<SetCtrl>();
    const int width = std::clamp(write.last - write.first + 1, 1, 8);
    write.value = choose_((1U << width) - 1);
    if (rarely()) write.value |= std::uint64_t{1} << choose_(63);
    return write;
  }

  // Few paths can overflow a float, and the status needs them.
  const Path& path_of(const std::vector<Path>& paths) {
    return paths[one_in(4) ? 0 : choose_(paths.size() - 1)];
  }

  std::optional<DeviceRound> mode_of(const Path& path) {
    const std::uint64_t index = choose_(path.modes.size());
    if (index == 0) return std::nullopt;
    return path.modes[index - 1];
  }

  std::bitset<kRegisterBytes> mask() {
    const std::uint64_t period = choose_(0xFFFF);
    std::bitset<kRegisterBytes> bits;
    // An odd period gives every lane of every width both values.
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = (period >> (i % 15) & 1) != 0;
    return bits;
  }

  Astype astype() {
    const Path& path = path_of(astype_paths());
    Astype cast{.from = path.from, .to = path.to, .round = mode_of(path)};
    const auto [narrow, wide] = std::minmax(info(path.from).bits, info(path.to).bits);
    cast.source = codes(path.from, register_elements(path.from));
    cast.layout = between(0, wide / narrow - 1);
    if (path.takes_saturate && one_in(2)) cast.saturate = one_in(2);
    if (whole_ && !path.takes_saturate && one_in(4)) cast.saturate = false;
    if (one_in(4)) cast.mask = mask();
    if (one_in(8)) spoil(cast);
    return cast;
  }

  void spoil(Astype& cast) {
    switch (choose_(7)) {
      case 0: cast.to = any_format(); break;
      case 1: cast.round = any<DeviceRound>(kDeviceRoundCount); break;
      case 2: cast.saturate = one_in(2); break;
      case 3: cast.layout = between(-1, 4); break;
      case 4: cast.merge = MergeMode::merging; break;
      case 5: cast.source.resize(choose_(cast.source.size() + 1)); break;
      case 6: cast.source[0] = code_mask(cast.from) + 1; break;
      default:
        cast.from = any_format();
        cast.source = codes(cast.from, register_elements(cast.from));
    }
  }

  Sizes shape(std::size_t rank) {
    static constexpr std::array<std::size_t, 8> kSizes = {1, 2, 3, 1, 2, 5, 17, 0};
    Sizes sizes(rank);
    // A high rank gets short dimensions.
    for (std::size_t i = 0; i < rank; ++i)
      sizes[i] = rank <= 3 ? pick(kSizes) : 1 + choose_(i < 2 ? 2 : 1);
    return sizes;
  }

  Tensor tensor(Format format, const Sizes& sizes) {
    std::size_t count = 1;
    for (const std::size_t size : sizes) count *= size;
    return {format, sizes, codes(format, count)};
  }

  Format of_width(int bits) {
    std::vector<Format> formats;
    for (const FormatInfo& format : kStandardFormats) {
      if (format.bits == bits) formats.push_back(format.format);
    }
    return pick(formats);
  }

  Sizes permutation(std::size_t rank) {
    if (rank == 2) return one_in(4) ? Sizes{0, 1} : Sizes{1, 0};
    Sizes order(rank);
    for (std::size_t i = 1; i < rank; ++i) {
      order[i] = i;
      std::swap(order[i], order[i - choose_(i)]);
    }
    return order;
  }

  Vcast vcast() {
    const Path& path = path_of(whole_ ? vcast_paths() : documented_vcast_paths());
    const std::size_t rank = whole_ && one_in(3) ? choose_(kHighestRank + 1) : 1 + choose_(1);
    Vcast cast{.to = path.to, .shape = shape(rank), .round = mode_of(path)};
    Format from = path.from;
    const std::uint64_t reading = choose_(7);
    if (reading == 7) {
      from = any_format();
      cast.cast = CastKind::bitcast;
      cast.to = of_width(info(from).bits);
    } else if (reading == 6) {
      cast.cast = CastKind::cast_unsigned;
    } else if (reading > 1 && is_integer(from) && is_integer(cast.to)) {
      cast.unsigned_mode = static_cast<UnsignedMode>(reading - 2);
    }
    if (whole_ && one_in(4)) cast.unsigned_mode = any<UnsignedMode>(4);
    if (whole_ && one_in(2)) cast.saturate = one_in(2);

    Sizes source_shape = cast.shape;
    const std::uint64_t movement = rank == 0 ? 0 : choose_(3);
    if (movement == 2) {
      const std::uint64_t dimensions = 1 + choose_((1U << rank) - 2);
      for (std::size_t i = 0; i < rank; ++i) {
        if ((dimensions >> i & 1) == 0) continue;
        cast.broadcast.push_back(i);
        source_shape[i] = 1;
      }
    } else if (movement == 3) {
      cast.transpose = permutation(rank);
      for (std::size_t i = 0; i < rank; ++i) source_shape[cast.transpose[i]] = cast.shape[i];
    }
    cast.source = tensor(from, source_shape);
    if (one_in(6)) spoil(cast);
    return cast;
  }

  void spoil(Vcast& cast) {
    switch (choose_(11)) {
      case 0: cast.to = any_format(); break;
      case 1: cast.round = any<DeviceRound>(kDeviceRoundCount); break;
      case 2: cast.saturate = one_in(2); break;
      case 3: cast.unsigned_mode = any<UnsignedMode>(4); break;
      case 4: cast.cast = any<CastKind>(3); break;
      case 5: cast.shape = shape(choose_(3)); break;
      case 6: cast.broadcast.push_back(choose_(2)); break;
      case 7: cast.transpose.push_back(choose_(2)); break;
      case 8: cast.source.codes.push_back(0); break;
      case 9:
        if (!cast.shape.empty()) cast.shape[0] = (kLargestTensor + 1) << choose_(43);
        break;
      case 10:
        if (!cast.source.codes.empty()) cast.source.codes[0] = code_mask(cast.source.format) + 1;
        break;
      default:
        cast.shape = one_in(2) ? Sizes{1, 1, 2} : Sizes{};
        cast.source = tensor(cast.source.format, cast.shape);
    }
  }

  Arithmetic arithmetic() {
    static constexpr std::array kFloats = {Format::f16, Format::bf16, Format::f32};
    const Format format = rarely() ? any_format() : one_in(3) ? integer_format() : pick(kFloats);
    const std::size_t count = shape(1)[0];
    Arithmetic sum{any<Operator>(3), format, codes(format, count), codes(format, count)};
    if (rarely()) sum.right.push_back(0);
    if (count > 0 && rarely()) sum.left[0] = code_mask(format) + 1;
    return sum;
  }

  Tensor addr() {
    if (!one_in(8)) return tensor(Format::f32, {8});
    switch (choose_(3)) {
      case 0: return tensor(any_format(), {8});
      case 1: return tensor(Format::f32, {choose_(9)});
      case 2: return {Format::f32, {choose_(4), 2}, CodeList(8)};
      default: return vector_of(Format::f32, CodeList(8, code_mask(Format::f32) + 1));
    }
  }

  DataType data_type() {
    const std::vector<DataType>& types = numeric_data_types();
    const std::uint64_t index = choose_(types.size() + 1);
    if (index > types.size()) return {DataType::Kind::complex, any_format()};
    return index < types.size() ? types[index] : DataType{DataType::Kind::other};
  }

  // The code of `source` at or beside the least or the greatest value of `target`.
  std::uint64_t near_limit(Format target, Format source) {
    const std::uint64_t limit = reference::largest_code(target, one_in(2));
    return near(reference::convert({target, source, Round::rint, true}, limit).bits) &
           code_mask(source);
  }

  Overflows overflows() {
    Overflows check{.source = data_type(), .target = data_type()};
    check.real = one_in(2) ? near_limit(check.target.format, check.source.format)
                           : operand(check.source.format);
    if (check.source.kind == DataType::Kind::complex) check.imaginary = code(check.source.format);
    return check;
  }

  IsFloatEqual is_float_equal() {
    const Format format = rarely() ? any_format() : one_in(2) ? Format::f64 : Format::f32;
    const std::uint64_t a = operand(format);
    return {format, a, one_in(2) ? near(a) & code_mask(format) : code(format)};
  }

  const Choose& choose_;
  bool whole_;
};

}  // namespace

DeviceSetup choose_setup(const Choose& choose, Repertoire repertoire) {
  const std::uint64_t product = choose(2 * kProductCount - 1);
  return {
      product > kProductCount ? static_cast<Product>(product - kProductCount) : Product::ascend950,
      static_cast<std::uint32_t>(1 + choose(3)),
      repertoire == Repertoire::whole ? kStarts[choose(kStarts.size() - 1)] : Start::reset};
}

Step choose_device_step(const DeviceSetup& setup, const Choose& choose, Repertoire repertoire) {
  StepMaker maker(choose, repertoire);
  Step step{maker.device_operation()};
  const std::uint64_t core = choose(63);
  const bool missing = core == 63 || setup.cores == 0;
  step.core = missing ? setup.cores : static_cast<std::uint32_t>(core % setup.cores);
  return step;
}

Step choose_scalar_step(const Choose& choose) { return {StepMaker(choose).scalar_operation()}; }

}  // namespace castcheck
