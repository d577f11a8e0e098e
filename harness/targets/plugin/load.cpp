#include "harness/targets/plugin/load.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/os/sanitizers.h"
#include "harness/targets/declared.h"
#include "model/cells.h"
#include "model/text.h"

namespace castcheck {
namespace {

void require_within(const char* what, int value, int last) {
  if (value < 0 || value > last) {
    throw std::invalid_argument(fmt::format("{} is {}, outside 0 to {}", what, value, last));
  }
}

// The numbers by which one plug-in knows formats, modes or profiles. What is standard has its
// constant, and the rest are numbered as it asks for them, whatever else this process has met.
template <class Named>
class PluginNumbers {
 public:
  PluginNumbers(int last_constant, int first_given)
      : last_constant_(last_constant), first_given_(first_given) {}

  int number_of(Named named) {
    if (is_standard(named)) return static_cast<int>(named);
    const auto index = std::find(given_.begin(), given_.end(), named) - given_.begin();
    if (index == std::ssize(given_)) given_.push_back(named);
    return first_given_ + static_cast<int>(index);
  }

  Named meaning_of(const char* member, int number) const {
    if (number >= first_given_ && number - first_given_ < std::ssize(given_))
      return given_[number - first_given_];
    require_within(member, number, last_constant_);
    return static_cast<Named>(number);
  }

 private:
  int last_constant_;
  int first_given_;
  std::vector<Named> given_;
};

struct PluginHost : castcheck_host {
  LoadedPlugin plugin;
  std::string first_error;
  // The ranges lie apart, so that a number in the wrong member is refused.
  PluginNumbers<Format> formats{CASTCHECK_BOOL, 1000};
  PluginNumbers<Round> rounds{CASTCHECK_HYBRID, 2000};
  PluginNumbers<Profile> profiles{CASTCHECK_ASCEND, 3000};
};

Conversion checked_cell(const PluginHost& host, const castcheck_cell& raw) {
  require_within("`saturate`", raw.saturate, CASTCHECK_SAT_ON);
  const Conversion cell{host.formats.meaning_of("`from`", raw.from),
                        host.formats.meaning_of("`to`", raw.to),
                        host.rounds.meaning_of("`round`", raw.round), raw.saturate != 0,
                        host.profiles.meaning_of("`profile`", raw.profile)};
  require_exists(cell);
  return cell;
}

// An exception must not pass through the plug-in's frames, so it is kept for later.
template <class Action>
void on_host(castcheck_host* raw, const char* error_prefix, Action action) {
  auto& host = *static_cast<PluginHost*>(raw);
  try {
    action(host.plugin);
  } catch (const std::exception& error) {
    if (host.first_error.empty()) host.first_error = error_prefix + std::string(error.what());
  }
}

void set_plugin_name(castcheck_host* host, const char* text) {
  on_host(host, "bad name: ", [&](LoadedPlugin& plugin) {
    if (text == nullptr || *text == '\0') throw std::invalid_argument("it is empty");
    plugin.name = text;
  });
}

void offer_plugin_cell(castcheck_host* host, castcheck_cell raw, int flags,
                       castcheck_convert_fn convert, void* context) {
  on_host(host, "bad offer of a cell: ", [&](LoadedPlugin& plugin) {
    const Conversion cell = checked_cell(*static_cast<PluginHost*>(host), raw);
    require_within("`flags`", flags, CASTCHECK_ELEMENT_FLAGS | CASTCHECK_ACCUMULATED_FLAGS);
    if (convert == nullptr) throw std::invalid_argument(describe(cell) + " has no function");
    const Support support{true, (flags & CASTCHECK_ELEMENT_FLAGS) != 0,
                          (flags & CASTCHECK_ACCUMULATED_FLAGS) != 0};
    if (!plugin.cells.emplace(cell, OfferedCell{raw, support, convert, context}).second) {
      throw std::invalid_argument(describe(cell) + " is offered twice");
    }
  });
}

void offer_plugin_blocks(castcheck_host* host, BlockOperation operation, int from,
                         const char* block, int to, int options, OfferedBlocks offer) {
  on_host(host, "bad offer of a block format: ", [&](LoadedPlugin& plugin) {
    const PluginNumbers<Format>& formats = static_cast<PluginHost*>(host)->formats;
    if (block == nullptr) throw std::invalid_argument("`block` is null");
    require_within("`options`", options, CASTCHECK_PACKED | CASTCHECK_WHOLE_BLOCKS);
    const BlockCell cell{operation,
                         parse_block_format(block),
                         formats.meaning_of("`from`", from),
                         formats.meaning_of("`to`", to),
                         (options & CASTCHECK_PACKED) != 0 ? Packing::nibbles : Packing::bytes,
                         (options & CASTCHECK_WHOLE_BLOCKS) != 0};
    if (offer.convert == nullptr) throw std::invalid_argument(name(cell) + " has no function");
    plugin.blocks.add(cell, offer);
  });
}

void offer_plugin_quantizer(castcheck_host* host, int from, const char* block, int options,
                            castcheck_block_fn quantize, void* context) {
  offer_plugin_blocks(host, BlockOperation::quantize, from, block, CASTCHECK_F32, options,
                      {quantize, context});
}

void offer_plugin_dequantizer(castcheck_host* host, const char* block, int to, int options,
                              castcheck_block_fn dequantize, void* context) {
  offer_plugin_blocks(host, BlockOperation::dequantize, CASTCHECK_F32, block, to, options,
                      {dequantize, context});
}

void offer_plugin_fake_quantizer(castcheck_host* host, int from, const char* block, int to,
                                 int options, castcheck_block_fn fake_quantize, void* context) {
  offer_plugin_blocks(host, BlockOperation::fake_quantize, from, block, to, options,
                      {fake_quantize, context});
}

void offer_plugin_operation(castcheck_host* host, int operation, castcheck_operation_fn execute,
                            void* context) {
  on_host(host, "bad offer of an operation: ", [&](LoadedPlugin& plugin) {
    require_within("`operation`", operation, kPluginOperationCount - 1);
    if (execute == nullptr || plugin.operations[operation].execute != nullptr) {
      throw std::invalid_argument(fmt::format(
          "number {} {}", operation, execute == nullptr ? "has no function" : "is offered twice"));
    }
    plugin.operations[operation] = {execute, context};
  });
}

void fail_plugin(castcheck_host* host, const char* reason) {
  on_host(host, "cannot start: ", [&](LoadedPlugin& /*plugin*/) {
    throw std::runtime_error(reason != nullptr ? reason : "no reason given");
  });
}

template <auto numbers, auto parse>
std::int32_t number_by_name(castcheck_host* host, const char* text) {
  std::int32_t number = -1;
  on_host(host, "cannot start: ", [&](LoadedPlugin& /*plugin*/) {
    const auto named = parse(text != nullptr ? text : "");
    number = (static_cast<PluginHost*>(host)->*numbers).number_of(named);
  });
  return number;
}

template <class Function>
Function* entry_point(void* library, const char* symbol) {
  void* const address = ::dlsym(library, symbol);
  if (address == nullptr) {
    throw std::runtime_error(
        fmt::format("it has no symbol {}; define it with CASTCHECK_PLUGIN", symbol));
  }
  return reinterpret_cast<Function*>(address);
}

void require_usable(const LoadedPlugin& plugin) {
  const auto offers = [&](int first, int end) {
    return std::any_of(plugin.operations.begin() + first, plugin.operations.begin() + end,
                       [](const OfferedOperation& offer) { return offer.execute != nullptr; });
  };
  if (plugin.cells.empty() && plugin.blocks.cells().empty() && !offers(0, kPluginOperationCount)) {
    throw std::runtime_error("it offers nothing");
  }
  if (offers(CASTCHECK_RESET + 1, CASTCHECK_OVERFLOWS) &&
      plugin.operations[CASTCHECK_RESET].execute == nullptr &&
      plugin.operations[CASTCHECK_START].execute == nullptr) {
    throw std::runtime_error(
        "it offers device operations without CASTCHECK_RESET or CASTCHECK_START");
  }
}

LoadedPlugin load_library(const std::string& path) {
  const FloatEnvironmentScope scope;
  const std::size_t slash = path.rfind('/');
  // Without a slash, dlopen would search the system's folders instead.
  const std::string located = slash == std::string::npos ? "./" + path : path;
  share_sanitizers_with(located);
  void* const library = ::dlopen(located.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::string reason = ::dlerror();
    if (reason.find("san_") != std::string::npos &&
        reason.find("symbol: __") != std::string::npos) {
      reason += "; the sanitizers' runtime lacks that, so build it with another compiler or flags";
    }
    throw std::runtime_error(reason.starts_with(located + ": ") ? reason.substr(located.size() + 2)
                                                                : reason);
  }
  const std::uint32_t version = entry_point<std::uint32_t()>(library, "castcheck_plugin_abi")();
  if (version == 0 || version > CASTCHECK_ABI_VERSION) {
    throw std::runtime_error(
        fmt::format("it needs ABI version {}, and this castcheck has version {}", version,
                    CASTCHECK_ABI_VERSION));
  }
  const auto make_offers = entry_point<void(castcheck_host*)>(library, "castcheck_plugin");
  PluginHost host{
      {CASTCHECK_ABI_VERSION, set_plugin_name, offer_plugin_cell, offer_plugin_operation,
       fail_plugin, number_by_name<&PluginHost::formats, parse_format>,
       number_by_name<&PluginHost::rounds, parse_round>,
       number_by_name<&PluginHost::profiles, parse_declared_profile>, offer_plugin_quantizer,
       offer_plugin_dequantizer, offer_plugin_fake_quantizer},
      {.name = path.substr(slash + 1)}};
  try {
    make_offers(&host);
  } catch (...) {
    throw std::runtime_error("cannot start: it " + escaped_exception());
  }
  if (!host.first_error.empty()) throw std::runtime_error(host.first_error);
  require_usable(host.plugin);
  std::fegetenv(&host.plugin.environment);
  return std::move(host.plugin);
}

template <class Action>
auto naming_plugin(const std::string& path, Action action) try {
  return action(path);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("plug-in {}: {}", path, error.what()));
}

}  // namespace

void prepare_program_for_plugin(const std::string& path) {
  naming_plugin(path, restart_with_sanitizers_of);
}

LoadedPlugin load_plugin(const std::string& path) { return naming_plugin(path, load_library); }

std::string escaped_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return "threw an exception: " + in_quotes(error.what());
  } catch (...) {
    return "threw an exception";
  }
}

}  // namespace castcheck
