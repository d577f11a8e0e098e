// On every product: each range of CTRL, each refusal, the status of each core, and random
// sequences.
#include <algorithm>

#include "harness/cases/scenarios/product_checks.h"
#include "model/paths.h"
#include "model/standard.h"

namespace castcheck {
namespace {

constexpr std::uint64_t kOverflowsHalf = 0x49742400;  // 1e6 in f32

class OperationChecks : public ProductChecks {
 public:
  using ProductChecks::ProductChecks;

  void run_all() {
    ctrl_ranges();
    saturation_flags();
    paths_and_modes();
    astype_lanes();
    vcast_attributes();
    vcast_shapes();
    arithmetic_types();
    float_status();
    begin("random sequences");
    run_sequences(options_.level == Level::quick ? 100 : 1000, Start::reset, Repertoire::first);
  }

 private:
  void ctrl_ranges() {
    begin("CTRL ranges");
    for (int first = -1; first <= 64; ++first) {
      for (int last = std::max(first - 1, -1); last <= 64; ++last) {
        const std::uint64_t ones = ~std::uint64_t{0} >> (63 - std::clamp(last - first, 0, 63));
        run({SetCtrl{first, last, ones}, GetCtrl{first, last}, SetCtrl{first, last, ones + 1},
             GetCtrl{}, ResetCtrl{first, last}, GetCtrl{}, SetCtrl{first, last, 0}, GetCtrl{},
             ResetCtrl{first, last}});
      }
    }
  }

  void saturation_flags() {
    begin("saturation flags");
    for (const SaturationFlag flag : {SaturationFlag::floating, SaturationFlag::float8,
                                      SaturationFlag::integer, SaturationFlag::cast}) {
      for (const bool enable : {false, true}) {
        run({GetSaturationFlag{flag}, SetSaturationFlag{flag, enable}, GetSaturationFlag{flag}});
      }
    }
  }

  // Every pair of formats, and every mode of each pair that is a documented path.
  void paths_and_modes() {
    for (const bool is_astype : {true, false}) {
      begin(is_astype ? "astype paths and refusals" : "vcast paths and refusals");
      for (const FormatInfo& from : kStandardFormats) {
        for (const FormatInfo& to : kStandardFormats) try_pair(is_astype, from.format, to.format);
      }
    }
  }

  void try_pair(bool is_astype, Format from, Format to) {
    const bool listed =
        find_path(is_astype ? astype_paths() : documented_vcast_paths(), from, to) != nullptr;
    for (std::size_t i = 0; i <= (listed ? kDeviceRoundCount : 0); ++i) {
      const auto mode = i == 0 ? std::nullopt : std::optional(static_cast<DeviceRound>(i - 1));
      if (is_astype) {
        run({Astype{from, to, random_codes(from, register_elements(from)), mode}});
      } else {
        Vcast cast = cast_of(from, to, random_codes(from, 8));
        cast.round = mode;
        run({cast});
      }
    }
  }

  void astype_lanes() {
    begin("astype masks and layouts");
    for (const Path& path : astype_paths()) {
      Astype cast{path.from, path.to, random_codes(path.from, register_elements(path.from))};
      for (cast.layout = -1; cast.layout <= 4; ++cast.layout) {
        for (std::size_t byte = 0; byte < kRegisterBytes; ++byte)
          cast.mask[byte] = random_.below(2) != 0;
        run({cast});
      }
      cast.layout = 0;
      cast.mask.reset();
      run({cast});
      cast.merge = MergeMode::merging;
      run({cast});
    }
  }

  // They are the same on every product, and take longer to find than to check.
  const Codes& inputs_of(const Path& path) const {
    static std::map<std::tuple<Format, Format, std::uint64_t>, Codes> kept;
    Codes& inputs = kept[{path.from, path.to, options_.seed}];
    if (inputs.empty()) inputs = thinned_inputs(path.from, path.to, 32, options_.seed);
    return inputs;
  }

  void vcast_attributes() {
    begin("vcast attributes");
    for (const Path& path : documented_vcast_paths()) {
      Vcast cast = cast_of(path.from, path.to, inputs_of(path));
      for (const CastKind kind :
           {CastKind::cast_signed, CastKind::cast_unsigned, CastKind::bitcast}) {
        cast.cast = kind;
        for (int i = -1; i < 4; ++i) {
          cast.unsigned_mode = i < 0 ? std::nullopt : std::optional(static_cast<UnsignedMode>(i));
          run({cast, SetCtrl{59, 59, 1}, cast});
        }
      }
    }
    begin("bitcast");
    for (const FormatInfo& from : kStandardFormats) {
      for (const FormatInfo& to : kStandardFormats) {
        Vcast cast = cast_of(from.format, to.format, random_codes(from.format, 4));
        cast.cast = CastKind::bitcast;
        run({cast});
      }
    }
  }

  void vcast_shapes() {
    using Lists = std::vector<std::vector<std::size_t>>;
    const Lists shapes = {{},     {0},    {1},    {3},    {1, 1},   {1, 3},
                          {2, 1}, {2, 3}, {3, 2}, {0, 3}, {1, 2, 3}};
    const Lists dimensions = {{}, {0}, {1}, {0, 1}, {1, 0}, {0, 0}, {2}};
    begin("vcast shapes");
    for (const auto& source_shape : shapes) {
      std::size_t count = 1;
      for (const std::size_t size : source_shape) count *= size;
      Vcast cast{{Format::f16, source_shape, random_codes(Format::f16, count)}, Format::f32};
      for (const auto& shape : shapes) {
        cast.shape = shape;
        for (const auto& listed : dimensions) {
          std::array<Vcast, 3> casts = {cast, cast, cast};
          casts[0].broadcast = casts[1].transpose = casts[2].broadcast = casts[2].transpose =
              listed;
          run({casts[0], casts[1], casts[2]});
        }
      }
    }
  }

  void arithmetic_types() {
    begin("arithmetic types and refusals");
    for (const FormatInfo& row : kStandardFormats) {
      const Codes codes = random_codes(row.format, 4);
      run({Arithmetic{Operator::add, row.format, codes, codes},
           Arithmetic{Operator::mul, row.format, codes, {1}}});
    }
  }

  void float_status() {
    const Tensor addr = vector_of(Format::f32, Codes(8, 0x40000000));
    const Vcast overflowing = cast_of(Format::f32, Format::f16, {kOverflowsHalf});
    const Vcast harmless = cast_of(Format::f32, Format::f16, {0x3F800001, 0x7F800000, 1});
    const DeviceSetup setup{product_};
    begin("float status");
    for (std::uint32_t core = 0; core <= setup.cores; ++core) {
      sink_.run({setup,
                 {{AllocFloatStatus{}, core},
                  {harmless, core},
                  {PeekStatus{}, core},
                  {GetFloatStatus{addr}},
                  {overflowing, core},
                  {harmless, core},
                  {PeekStatus{}, core},
                  {PeekStatus{}, (core + 1) % setup.cores},
                  {GetFloatStatus{addr}},
                  {GetFloatStatus{addr}},
                  {ClearFloatStatus{addr}},
                  {PeekStatus{}, core},
                  {GetFloatStatus{addr}}}});
    }
    for (const Tensor& wrong :
         {vector_of(Format::f32, Codes(7)), vector_of(Format::f32, Codes(9)),
          vector_of(Format::f16, Codes(8)), vector_of(Format::i32, Codes(8))}) {
      run({overflowing, ClearFloatStatus{wrong}, GetFloatStatus{wrong}});
    }
    run({SetCtrl{48, 48, 1}, overflowing, ClearFloatStatus{addr}});
  }
};

}  // namespace

void add_product_groups(std::vector<CheckGroup>& groups) {
  for (std::size_t product = 0; product < kProductCount; ++product) {
    groups.push_back(
        {Suite::device, [product](ScenarioSink& sink, const SuiteOptions& options) {
           const Random random{options.seed, product};
           OperationChecks(sink, options, static_cast<Product>(product), random).run_all();
         }});
  }
}

}  // namespace castcheck
