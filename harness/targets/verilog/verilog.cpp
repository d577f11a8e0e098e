#include "harness/targets/verilog/verilog.h"

#include "harness/targets/guard.h"
#include "harness/targets/verilog/simulation.h"
#include "model/format.h"

namespace castcheck {
namespace {

// A simulation with its ports by their roles. A pipeline takes an input in every cycle.
class Bench {
 public:
  Bench(const Design& design, bool unknowns_are_ones)
      : design_(design), simulation_(design.model, unknowns_are_ones) {
    for (const auto& [role, name] : design.wiring.ports)
      pins_[static_cast<std::size_t>(role)] = simulation_.pin(design.model.port(name));
    for (const auto& [name, value] : design.wiring.ties)
      simulation_.pin(design.model.port(name)).set(value);
    if (pin(PortRole::clock)) reset();
  }

  void convert(const Call& call) const {
    const Conversion& cell = call.cell;
    const std::size_t input_size = element_size(cell.from);
    const std::size_t output_size = element_size(cell.to);
    const std::uint64_t input_mask = code_mask(cell.from);
    const int input_shift = design_.missing_padding(PortRole::in, cell.from);
    const int output_shift = design_.missing_padding(PortRole::out, cell.to);
    const std::size_t latency = design_.wiring.latency;
    if (pin(PortRole::round)) pin(PortRole::round).set(design_.wiring.round_codes.at(cell.round));
    drive(PortRole::random, 0);
    for (std::size_t cycle = 0; cycle < call.count + latency; ++cycle) {
      if (cycle < call.count) {
        pin(PortRole::in)
            .set((load_element(call.input, input_size, cycle) & input_mask) >> input_shift);
        if (takes_random_bits(cell.round))
          drive(PortRole::random, call.random[cycle] & random_mask(cell.round));
      } else if (cycle == call.count) {
        // Another mode follows, so that a stage shows if it reads the port and not its own copy.
        pin(PortRole::in).set(0);
        drive(PortRole::round, code_of_another_mode(cell));
      }
      simulation_.evaluate();
      if (cycle >= latency) {
        store_element(call.output, output_size, cycle - latency,
                      pin(PortRole::out).get() << output_shift);
        if (call.flags_mode == FlagsMode::per_element)
          call.flags[cycle - latency] = pin(PortRole::flags).get();
      }
      if (pin(PortRole::clock)) tick();
    }
  }

 private:
  const Pin& pin(PortRole role) const { return pins_[static_cast<std::size_t>(role)]; }

  void drive(PortRole role, std::uint64_t value) const {
    if (pin(role)) pin(role).set(value);
  }

  // The next evaluation sees the falling edge.
  void tick() const {
    pin(PortRole::clock).set(1);
    simulation_.evaluate();
    pin(PortRole::clock).set(0);
  }

  // It is released first, so that an asynchronous reset sees an edge.
  void reset() const {
    const unsigned cycles = design_.wiring.latency + 8;
    for (const bool is_held : {false, true, false}) {
      drive(PortRole::reset, is_held ? 1 : 0);
      drive(PortRole::reset_n, is_held ? 0 : 1);
      for (unsigned cycle = 0; cycle < cycles; ++cycle) {
        simulation_.evaluate();
        tick();
      }
    }
  }

  std::uint64_t code_of_another_mode(Conversion cell) const {
    const Round own = cell.round;
    std::uint64_t chosen = 0;
    for (const auto& [mode, code] : design_.wiring.round_codes) {
      cell.round = mode;
      if (!design_.misfit(cell).empty()) continue;
      chosen = code;
      if (mode != own) break;
    }
    return chosen;
  }

  const Design& design_;
  Simulation simulation_;
  std::array<Pin, 8> pins_;
};

class VerilogTarget : public Target {
 public:
  explicit VerilogTarget(std::shared_ptr<const Design> design) : design_(std::move(design)) {
    benches_.emplace_back(*design_, false);
    if (design_->model.has_unknowns) benches_.emplace_back(*design_, true);
  }

  std::string name() const override { return design_->elaboration.top; }

  std::vector<std::string> variants_in(const Conversion& /*cell*/) const override {
    if (benches_.size() == 1) return {};
    return {"x=0", "x=1"};
  }

  Support support(const Conversion& cell) const override {
    if (!design_->misfit(cell).empty()) return {};
    return {.values = true,
            .element_flags = design_->has(PortRole::flags),
            .functions = benches_.size()};
  }

  void convert(const Call& call) override {
    allow_time(patience_.begin(call));
    benches_.at(call.variant).convert(call);
    patience_.finish();
  }

  bool shares_our_memory() const override { return false; }

 private:
  std::shared_ptr<const Design> design_;
  std::vector<Bench> benches_;
  Patience patience_;
};

}  // namespace

std::unique_ptr<Target> open_verilog(std::shared_ptr<const Design> design) {
  return std::make_unique<VerilogTarget>(std::move(design));
}

}  // namespace castcheck
