// On every product, what real kernels meet: their starts, and the paths and ranks of the compiler.
#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "castcheck/reference.h"
#include "harness/cases/curated.h"
#include "harness/cases/scenarios/product_checks.h"
#include "model/device_names.h"
#include "model/paths.h"

namespace castcheck {
namespace {

class KernelChecks : public ProductChecks {
 public:
  using ProductChecks::ProductChecks;

  void run_all() {
    for (const Start start : {Start::kernel, Start::compiled}) first_steps(start);
    paths_and_readings();
    ranks();
    for (const Start start : kStarts) {
      begin(fmt::format("random sequences from {}", name(start)));
      run_sequences(options_.level == Level::quick ? 25 : 250, start, Repertoire::whole);
    }
  }

 private:
  // CTRL is read first, so that a wrong start shows as such, whatever casts a target lacks.
  void first_steps(Start start) {
    // As f32: 1.5, 1e6, -40000, infinity and NaN.
    const Codes inputs = {0x3FC00000, 0x49742400, 0xC71C4000, 0x7F800000, 0x7FC00000};
    Codes whole_register = inputs;
    whole_register.resize(register_elements(Format::f32));
    const Arithmetic square{Operator::mul, Format::f16, {0x7BFF, 0x7E00}, {0x7BFF, 0x3C00}};
    begin(fmt::format("start {}", name(start)));
    for (const Format to : {Format::f16, Format::i16, Format::e4m3fn}) {
      for (const auto argument : {std::optional<bool>(), {false}, {true}}) {
        Vcast vcast = cast_of(Format::f32, to, inputs);
        vcast.saturate = argument;
        const Astype astype{Format::f32, to, whole_register, std::nullopt, argument};
        for (const Operation& cast : {Operation(vcast), Operation(astype)}) {
          run({GetCtrl{}, cast}, start);
          run({ResetCtrl{48, 48}, GetCtrl{}, cast}, start);
          run({ResetCtrl{60, 60}, GetCtrl{}, cast}, start);
        }
      }
    }
    Scenario every_core{{.product = product_, .start = start}};
    for (std::uint32_t core = 0; core < every_core.setup.cores; ++core)
      every_core.steps.push_back({GetCtrl{}, core});
    every_core.steps.push_back({square, every_core.setup.cores - 1});
    sink_.run(every_core);
  }

  // The matrix has the boundaries. These tell modes, signs and saturations apart.
  Codes telling_codes(Format format) {
    Codes codes = random_codes(format, 4);
    for (const float value :
         {0.0F, -0.25F, 1.5F, 2.5F, -2.5F, 200.0F, -200.0F, 70000.0F, -3e38F, 3e38F}) {
      const Conversion nearest{Format::f32, format, Round::rint, true};
      const auto bits = std::bit_cast<std::uint32_t>(value);
      codes.push_back(format == Format::f32 ? bits : reference::convert(nearest, bits).bits);
    }
    codes.push_back(code_mask(format));  // a NaN, or -1
    return codes;
  }

  // Each pair that some product has, in every mode, and named with either sign on each side.
  void paths_and_readings() {
    begin("vcast paths of the compiler");
    std::set<std::pair<Format, Format>> named;
    for (const Path& path : vcast_paths()) {
      for (const auto& [from, to] : vcast_readings(path)) {
        if (!named.emplace(from, to).second) continue;
        Vcast cast = cast_of(from, to, telling_codes(from));
        for (std::size_t mode = 0; mode + 1 < kDeviceRoundCount; ++mode) {
          cast.round = static_cast<DeviceRound>(mode);
          Vcast as_unsigned = cast;
          as_unsigned.cast = CastKind::cast_unsigned;
          run({cast, as_unsigned});
        }
      }
      Vcast cast = cast_of(path.from, path.to, telling_codes(path.from));
      cast.round = path.modes.back();
      for (int sides = 0; sides < 4; ++sides) {
        cast.unsigned_mode = static_cast<UnsignedMode>(sides);
        run({cast, SetCtrl{59, 59, 1}, cast});
      }
    }
  }

  void ranks() {
    begin("vcast ranks");
    for (std::size_t rank = 0; rank <= kHighestRank + 1; ++rank) {
      for (int i = 0; i < 8; ++i) {
        std::vector<std::size_t> shape(rank);
        std::size_t count = 1;
        for (std::size_t& size : shape) {
          size = 1 + random_.below(count < 32 ? 3 : 2);
          count *= size;
        }
        const Vcast plain{
            {Format::f16, shape, random_codes(Format::f16, count)}, Format::f32, shape};
        run({plain, broadcast(plain), transposed(plain, i % 2 == 0)});
      }
    }
  }

  static Vcast broadcast(Vcast cast) {
    for (std::size_t i = 0; i < cast.shape.size() && cast.broadcast.size() < 3; ++i) {
      if (cast.shape[i] != 1) continue;
      cast.broadcast.push_back(i);
      cast.shape[i] = 2;
    }
    return cast;
  }

  Vcast transposed(Vcast cast, bool keeps_last) {
    const std::size_t rank = cast.shape.size();
    cast.transpose.resize(rank);
    std::iota(cast.transpose.begin(), cast.transpose.end(), 0);
    for (std::size_t i = 1; i + (keeps_last ? 1 : 0) < rank; ++i)
      std::swap(cast.transpose[i], cast.transpose[random_.below(i + 1)]);
    for (std::size_t i = 0; i < rank; ++i) cast.shape[i] = cast.source.shape[cast.transpose[i]];
    return cast;
  }
};

}  // namespace

void add_kernel_groups(std::vector<CheckGroup>& groups) {
  for (std::size_t product = 0; product < kProductCount; ++product) {
    groups.push_back(
        {Suite::device, [product](ScenarioSink& sink, const SuiteOptions& options) {
           const Random random{options.seed, product, 1};
           KernelChecks(sink, options, static_cast<Product>(product), random).run_all();
         }});
  }
  groups.push_back({Suite::device, [](ScenarioSink& sink, const SuiteOptions& /*options*/) {
                      sink.begin("board measurements from Huawei PyPTO");
                      sink.run(scenario_of(board_measurements()));
                    }});
}

}  // namespace castcheck
