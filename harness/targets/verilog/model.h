// A module, compiled by Verilator into a shared library. Builds are cached by their content.
#pragma once

#include "harness/targets/verilog/sources.h"

namespace castcheck {

struct Port {
  std::string name;
  int bits = 0;
  bool is_input = false;
};

struct Elaboration {
  std::string top;
  std::map<std::string, std::string> parameters;  // each value is a Verilog literal
};

struct Model {
  std::string library;
  std::vector<Port> ports;
  bool has_unknowns = false;  // it may compute an x, or read what nothing drives
  bool has_feedback = false;  // Verilator found no order in which to evaluate its logic
  std::string digest;         // of the sources and the elaboration

  // Its place among the ports. Throws std::invalid_argument if there is none.
  std::size_t port(const std::string& name) const;
};

// Throws std::runtime_error with the cause.
Model build_model(const FlatSource& source, const Elaboration& elaboration);

}  // namespace castcheck
