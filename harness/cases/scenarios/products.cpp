// On every product: each range of CTRL, each refusal, the status of each core, and random
// sequences.
#include <fmt/format.h>

#include <algorithm>

#include "harness/cases/scenarios/groups.h"
#include "harness/cases/scenarios/random_steps.h"
#include "model/device_names.h"
#include "model/hash.h"
#include "model/paths.h"
#include "model/standard.h"

namespace castcheck {
namespace {

constexpr std::uint64_t kOverflowsHalf = 0x49742400;  // 1e6 in f32

class ProductChecks {
 public:
  ProductChecks(ScenarioSink& sink, const SuiteOptions& options, Product product)
      : sink_(sink),
        options_(options),
        product_(product),
        random_{options.seed, static_cast<std::uint64_t>(product)} {}

  void run_all() {
    ctrl_ranges();
    saturation_flags();
    paths_and_modes();
    astype_lanes();
    vcast_attributes();
    vcast_shapes();
    arithmetic_types();
    float_status();
    sequences();
  }

 private:
  void begin(std::string_view what) { sink_.begin(fmt::format("{} on {}", what, name(product_))); }

  // The state is read afterwards, since a refusal must change nothing.
  void run(std::initializer_list<Operation> operations) {
    Scenario scenario{{product_, 2}};
    for (const Operation& operation : operations) scenario.steps.push_back({operation, 1});
    scenario.steps.insert(scenario.steps.end(),
                          {{GetCtrl{}, 1}, {GetCtrl{}, 0}, {PeekStatus{}, 1}});
    sink_.run(scenario);
  }

  Codes random_codes(Format format, std::size_t count) {
    Codes codes(count);
    for (std::uint64_t& code : codes) code = random_.next() & code_mask(format);
    return codes;
  }

  static Vcast cast_of(Format from, Format to, const Codes& codes) {
    return {vector_of(from, codes), to, {codes.size()}};
  }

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

  // Every pair of formats, and every mode of each pair that is a path.
  void paths_and_modes() {
    for (const bool is_astype : {true, false}) {
      begin(is_astype ? "astype paths and refusals" : "vcast paths and refusals");
      for (const FormatInfo& from : kStandardFormats) {
        for (const FormatInfo& to : kStandardFormats) try_pair(is_astype, from.format, to.format);
      }
    }
  }

  void try_pair(bool is_astype, Format from, Format to) {
    const bool listed = find_path(is_astype ? astype_paths() : vcast_paths(), from, to) != nullptr;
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

  void vcast_attributes() {
    begin("vcast attributes");
    for (const Path& path : vcast_paths()) {
      Vcast cast =
          cast_of(path.from, path.to, thinned_inputs(path.from, path.to, 32, options_.seed));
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

  void sequences() {
    constexpr int kSteps = 12;
    const Choose choose = choices_from(random_);
    begin("random sequences");
    for (int i = 0; i < (options_.level == Level::quick ? 100 : 1000); ++i) {
      Scenario scenario{{product_, 3}};
      for (int step = 0; step < kSteps; ++step) {
        scenario.steps.push_back(choose_device_step(scenario.setup, choose));
        for (std::uint32_t core = 0; core < scenario.setup.cores; ++core) {
          scenario.steps.insert(scenario.steps.end(), {{GetCtrl{}, core}, {PeekStatus{}, core}});
        }
      }
      sink_.run(scenario);
    }
  }

  ScenarioSink& sink_;
  const SuiteOptions& options_;
  Product product_;
  Random random_;
};

}  // namespace

void add_product_groups(std::vector<CheckGroup>& groups) {
  for (std::size_t product = 0; product < kProductCount; ++product) {
    groups.push_back({Suite::device, [product](ScenarioSink& sink, const SuiteOptions& options) {
                        ProductChecks(sink, options, static_cast<Product>(product)).run_all();
                      }});
  }
}

}  // namespace castcheck
