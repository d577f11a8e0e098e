// A module, and how it is wired to be a converter.
#pragma once

#include "castcheck/types.h"
#include "harness/targets/verilog/model.h"

namespace castcheck {

enum class PortRole : std::uint8_t { in, out, flags, round, random, clock, reset, reset_n };

std::string_view name(PortRole role);
PortRole parse_port_role(std::string_view text);

struct Wiring {
  std::map<PortRole, std::string> ports;
  std::map<std::string, std::uint64_t> ties;
  std::map<Round, std::uint64_t> round_codes;  // empty without a round port
  unsigned latency = 0;                        // rising edges from an input to its answer
};

struct Design {
  Elaboration elaboration;
  Wiring wiring;
  Model model;
  FlatSource source;

  bool has(PortRole role) const { return wiring.ports.contains(role); }
  // 0 if it has no such port.
  int bits(PortRole role) const;
  // The bits of padding that this port leaves out of a code, as a tf32 of 19 bits does.
  int missing_padding(PortRole role, Format format) const;
  // Why the ports cannot carry this cell; empty if they can.
  std::string misfit(const Conversion& cell) const;
  // Throws std::invalid_argument with that reason.
  void require_fit(const Conversion& cell) const;
};

// Throws unless it builds, every input is driven once, and each port suits its role.
Design build_design(const VerilogFiles& files, Elaboration elaboration, Wiring wiring);

// For another program of this build. It leaves the source out.
std::string design_to_text(const Design& design);
Design design_from_text(const std::string& text);

// Changes with the sources and the wiring.
std::uint64_t design_digest(const Design& design);

}  // namespace castcheck
