#include "harness/targets/verilog/design.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <nlohmann/json.hpp>
#include <set>

#include "model/digest.h"
#include "model/format.h"
#include "model/stochastic.h"
#include "model/text.h"

namespace castcheck {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Port, name, bits, is_input)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Elaboration, top, parameters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Model, library, ports, has_unknowns, digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wiring, ports, ties, round_codes, latency)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Design, elaboration, wiring, model)

namespace {

constexpr std::array<std::string_view, 8> kPortRoleNames = {"in",     "out",   "flags", "round",
                                                            "random", "clock", "reset", "reset_n"};

// The least and the most bits of each.
constexpr std::array<std::pair<int, int>, 8> kPortWidths = {
    {{1, 64}, {1, 64}, {5, 8}, {1, 32}, {1, 32}, {1, 1}, {1, 1}, {1, 1}}};

void require_suits_role(PortRole role, const Port& port) {
  const bool needs_input = role != PortRole::out && role != PortRole::flags;
  if (port.is_input != needs_input) {
    throw std::invalid_argument(fmt::format("port {} is an {}, so it cannot be `{}`", port.name,
                                            port.is_input ? "input" : "output", name(role)));
  }
  const auto [least, most] = kPortWidths[static_cast<std::size_t>(role)];
  if (port.bits >= least && port.bits <= most) return;
  throw std::invalid_argument(fmt::format(
      "port {} has a width of {}, and `{}` takes {}", port.name, counted(port.bits, "bit"),
      name(role), least == most ? std::to_string(least) : fmt::format("{} to {}", least, most)));
}

void require_holds(const Port& port, std::uint64_t value, const std::string& what) {
  if (static_cast<int>(std::bit_width(value)) <= port.bits) return;
  throw std::invalid_argument(fmt::format("port {} has a width of {}, too narrow for {} {}",
                                          port.name, counted(port.bits, "bit"), what, value));
}

void require_wired(const Model& model, const Wiring& wiring) {
  std::set<std::string> used;
  const auto use = [&](const std::string& name) -> const Port& {
    const Port& port = model.ports[model.port(name)];
    if (!used.insert(name).second) throw std::invalid_argument("port " + name + " is wired twice");
    return port;
  };
  for (const auto& [role, name] : wiring.ports) require_suits_role(role, use(name));
  for (const auto& [name, value] : wiring.ties) {
    const Port& port = use(name);
    if (!port.is_input)
      throw std::invalid_argument("port " + name + " is an output, and cannot be tied");
    require_holds(port, value, "the value");
  }
  std::vector<std::string> loose;
  for (const Port& port : model.ports) {
    if (port.is_input && !used.contains(port.name)) loose.push_back(port.name);
  }
  if (loose.empty()) return;
  throw std::invalid_argument(
      fmt::format("untied {}: {}; give a role with --port, or a value, as in --tie {}=0",
                  loose.size() == 1 ? "input" : "inputs", fmt::join(loose, ", "), loose.front()));
}

}  // namespace

std::string_view name(PortRole role) { return kPortRoleNames[static_cast<std::size_t>(role)]; }

PortRole parse_port_role(std::string_view text) {
  return static_cast<PortRole>(parse_choice("role of a port", text, kPortRoleNames));
}

int Design::bits(PortRole role) const {
  return has(role) ? model.ports[model.port(wiring.ports.at(role))].bits : 0;
}

int Design::missing_padding(PortRole role, Format format) const {
  return info(format).bits - bits(role);
}

std::string Design::misfit(const Conversion& cell) const {
  for (const auto& [role, format] :
       {std::pair(PortRole::in, cell.from), {PortRole::out, cell.to}}) {
    const int missing = missing_padding(role, format);
    if (missing == 0 || missing == info(format).padding_bits) continue;
    return fmt::format("port {} has a width of {}, and {} has {}", wiring.ports.at(role),
                       counted(bits(role), "bit"), name(format), info(format).bits);
  }
  if (takes_random_bits(cell.round) && bits(PortRole::random) < random_bits(cell.round)) {
    return fmt::format("{} needs --port random=NAME, with a width of {}", name(cell.round),
                       counted(random_bits(cell.round), "bit"));
  }
  if (!has(PortRole::round)) return "";
  const auto code = wiring.round_codes.find(cell.round);
  if (code == wiring.round_codes.end())
    return fmt::format("the mode {} has no code; give --round-codes", name(cell.round));
  if (static_cast<int>(std::bit_width(code->second)) <= bits(PortRole::round)) return "";
  return fmt::format("port {} has a width of {}, too narrow for {}'s code {}; see --round-codes",
                     wiring.ports.at(PortRole::round), counted(bits(PortRole::round), "bit"),
                     name(cell.round), code->second);
}

void Design::require_fit(const Conversion& cell) const {
  if (const std::string reason = misfit(cell); !reason.empty()) throw std::invalid_argument(reason);
}

Design build_design(const VerilogFiles& files, Elaboration elaboration, Wiring wiring) {
  Design design{std::move(elaboration), std::move(wiring), {}, flatten(files)};
  design.model = build_model(design.source, design.elaboration);
  require_wired(design.model, design.wiring);
  return design;
}

std::string design_to_text(const Design& design) {
  std::string bytes;  // CBOR, since a path may hold any
  nlohmann::json::to_cbor(nlohmann::json(design), bytes);
  return bytes;
}

Design design_from_text(const std::string& text) { return nlohmann::json::from_cbor(text); }

std::uint64_t design_digest(const Design& design) {
  return digest(nlohmann::json(design.wiring).dump(), digest(design.model.digest));
}

}  // namespace castcheck
