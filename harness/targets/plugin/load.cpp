#include "harness/targets/plugin/load.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/os/sanitizers.h"
#include "model/cells.h"
#include "model/text.h"

namespace castcheck {
namespace {

void require_within(const char* what, int value, int last) {
  if (value < 0 || value > last) {
    throw std::invalid_argument(fmt::format("{} is {}, outside 0 to {}", what, value, last));
  }
}

Conversion checked_cell(const castcheck_cell& raw) {
  require_within("`from`", raw.from, CASTCHECK_BOOL);
  require_within("`to`", raw.to, CASTCHECK_BOOL);
  require_within("`round`", raw.round, CASTCHECK_HYBRID);
  require_within("`saturate`", raw.saturate, CASTCHECK_SAT_ON);
  require_within("`profile`", raw.profile, CASTCHECK_ASCEND);
  const Conversion cell{static_cast<Format>(raw.from), static_cast<Format>(raw.to),
                        static_cast<Round>(raw.round), raw.saturate != 0,
                        static_cast<Profile>(raw.profile)};
  require_exists(cell);
  return cell;
}

struct PluginHost : castcheck_host {
  LoadedPlugin plugin;
  std::string first_error;
};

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
    const Conversion cell = checked_cell(raw);
    require_within("`flags`", flags, CASTCHECK_ELEMENT_FLAGS | CASTCHECK_ACCUMULATED_FLAGS);
    if (convert == nullptr) throw std::invalid_argument(describe(cell) + " has no function");
    const Support support{true, (flags & CASTCHECK_ELEMENT_FLAGS) != 0,
                          (flags & CASTCHECK_ACCUMULATED_FLAGS) != 0};
    if (!plugin.cells.emplace(cell, OfferedCell{support, convert, context}).second) {
      throw std::invalid_argument(describe(cell) + " is offered twice");
    }
  });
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
  if (plugin.cells.empty() && !offers(0, kPluginOperationCount)) {
    throw std::runtime_error("it offers nothing");
  }
  if (offers(CASTCHECK_RESET + 1, CASTCHECK_OVERFLOWS) &&
      plugin.operations[CASTCHECK_RESET].execute == nullptr) {
    throw std::runtime_error("it offers device operations without CASTCHECK_RESET");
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
  PluginHost host{{CASTCHECK_ABI_VERSION, set_plugin_name, offer_plugin_cell,
                   offer_plugin_operation, fail_plugin},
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
