#include "harness/targets/verilog/simulation.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace castcheck {
namespace {

template <class Function>
Function* model_function(const Model& model, const char* symbol) {
  void* const library = ::dlopen(model.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const address = library == nullptr ? nullptr : ::dlsym(library, symbol);
  if (address != nullptr) return reinterpret_cast<Function*>(address);
  throw std::runtime_error(
      fmt::format("the module's cached build does not load, so remove it: {}", ::dlerror()));
}

}  // namespace

Simulation::Simulation(const Model& model, bool unknowns_are_ones)
    : evaluate_(model_function<void(void*)>(model, "castcheck_evaluate")) {
  const auto open = model_function<void*(int, void**)>(model, "castcheck_open_model");
  std::vector<void*> addresses(model.ports.size());
  instance_ = {open(unknowns_are_ones ? 1 : 0, addresses.data()),
               model_function<void(void*)>(model, "castcheck_close_model")};
  for (const Port& port : model.ports) {
    const auto bits = static_cast<std::size_t>(port.bits);
    // Past 64 bits, Verilator keeps a port in words of 32.
    const std::size_t size = bits > 64 ? (bits + 31) / 32 * 4 : std::bit_ceil((bits + 7) / 8);
    pins_.push_back({addresses[pins_.size()], std::min(size, sizeof(std::uint64_t))});
    if (port.is_input) std::memset(pins_.back().address, 0, size);
  }
}

}  // namespace castcheck
