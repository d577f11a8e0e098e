// One running copy of a model.
#pragma once

#include <memory>

#include "harness/targets/verilog/model.h"
#include "model/elements.h"

namespace castcheck {

// The low 64 bits of a port.
struct Pin {
  void* address = nullptr;
  std::size_t size = 0;

  explicit operator bool() const { return address != nullptr; }
  void set(std::uint64_t value) const { store_element(address, size, 0, value); }
  std::uint64_t get() const { return load_element(address, size, 0); }
};

class Simulation {
 public:
  // Verilator has no x, so each stands for 0 or for 1. Every input starts at 0. It runs the
  // module's code, so it is for workers only.
  Simulation(const Model& model, bool unknowns_are_ones);

  Pin pin(std::size_t port) const { return pins_.at(port); }
  void evaluate() const { evaluate_(instance_.get()); }

 private:
  std::shared_ptr<void> instance_;
  void (*evaluate_)(void*) = nullptr;
  std::vector<Pin> pins_;
};

}  // namespace castcheck
