#include "harness/os/sanitizers.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "harness/os/library.h"
#include "harness/os/plain_path.h"
#include "harness/os/program.h"

namespace castcheck {
namespace {

// Marks the second start, and holds the LD_PRELOAD of the first.
constexpr const char* kRestartedVariable = "CASTCHECK_EARLIER_PRELOAD";

struct Sanitizer {
  const char* short_name;  // as in libasan and __asan_init
  const char* clang_name;  // of its runtime
  const char* symbol;      // that its runtime has
};

// ASan comes first, since its runtime must, and since clang's has UBSan's in it.
constexpr std::array<Sanitizer, 2> kSanitizers = {
    {{"asan", "asan", "__asan_init"},
     {"ubsan", "ubsan_standalone", "__ubsan_handle_add_overflow"}}};

bool is_runtime_of(const Sanitizer& sanitizer, const std::string& library) {
  const std::string name = std::filesystem::path(library).filename();
  return name.starts_with(fmt::format("lib{}.so", sanitizer.short_name)) ||
         name.starts_with(fmt::format("libclang_rt.{}", sanitizer.clang_name));
}

bool is_in_this_process(const Sanitizer& sanitizer) {
  return ::dlsym(RTLD_DEFAULT, sanitizer.symbol) != nullptr;
}

// Of a library and all that it links, the runtimes left out.
struct SanitizerUse {
  std::set<std::string> required;  // symbols
  std::set<std::string> runtime_names;
  std::vector<std::string> runtime_paths;
  bool has_runtime_inside = false;
  bool links_leak_sanitizer = false;  // which leaves no other trace

  explicit SanitizerUse(const std::string& library) {
    add(library);
    for (const std::string& path : dependencies_of(library)) add(path);
  }

  void add(const std::string& path) {
    const auto is_runtime = [](const std::string& file) {
      return std::any_of(kSanitizers.begin(), kSanitizers.end(),
                         [&](const Sanitizer& each) { return is_runtime_of(each, file); });
    };
    if (is_runtime(path)) return runtime_paths.push_back(path);
    const Linkage linkage = read_linkage(path);
    required.insert(linkage.required.begin(), linkage.required.end());
    for (const std::string& name : linkage.libraries) {
      if (is_runtime(name)) runtime_names.insert(name);
      if (name.starts_with("liblsan.so")) links_leak_sanitizer = true;
    }
    if (std::count(linkage.defined.begin(), linkage.defined.end(), kSanitizers[1].symbol) > 0)
      has_runtime_inside = true;
  }

  bool calls(std::string_view short_name) const {
    const std::string prefix = fmt::format("__{}_", short_name);
    const auto first = required.lower_bound(prefix);
    return first != required.end() && first->starts_with(prefix);
  }
};

std::string variable_or_empty(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Unlike gcc, clang links no runtime into a library. Its files have one of two forms of name.
std::string clang_runtime(const Sanitizer& sanitizer) {
  constexpr const char* kSearch = R"sh(
    for clang in clang $(seq -f clang-%g 40 -1 10); do
      for name in "libclang_rt.$0.so" "libclang_rt.$0-$(uname -m).so"; do
        command -v "$clang" >/dev/null || continue 2
        path=$("$clang" -print-file-name="$name")
        case $path in /*) printf %s "$path" && exit ;; esac
      done
    done)sh";
  return output_of({"/bin/sh", "-c", kSearch, sanitizer.clang_name});
}

// Empty if nothing has to come before the library.
std::string runtime_to_preload(const SanitizerUse& use) {
  for (const Sanitizer& sanitizer : kSanitizers) {
    if (!use.calls(sanitizer.short_name) || is_in_this_process(sanitizer)) continue;
    for (const std::string& path : use.runtime_paths) {
      if (is_runtime_of(sanitizer, path)) return path;
    }
    std::string path = clang_runtime(sanitizer);
    if (!path.empty()) return path;
    throw std::runtime_error(fmt::format(
        "it needs the runtime lib{}.so or libclang_rt.{}; put the clang that built it on PATH, or "
        "the folder of gcc's runtime on LD_LIBRARY_PATH",
        sanitizer.short_name, sanitizer.clang_name));
  }
  return "";
}

void require_known_sanitizers(const SanitizerUse& use) {
  constexpr std::string_view kAdvice = "; only -fsanitize=address and -fsanitize=undefined work";
  for (const std::string_view other : {"tsan", "msan", "hwasan", "dfsan"}) {
    if (use.calls(other))
      throw std::runtime_error(fmt::format("it is built with {}{}", other, kAdvice));
  }
  if (use.links_leak_sanitizer)
    throw std::runtime_error(fmt::format("it is built with lsan{}", kAdvice));
  for (const std::string& symbol : use.required) {
    if (symbol.starts_with("__ubsan_") && symbol.find("_minimal") != std::string::npos)
      throw std::runtime_error("UBSan's minimal runtime does not work; build it with the full one");
  }
}

}  // namespace

Environment sanitizer_settings(bool own_code) {
  return {
      {"ASAN_OPTIONS", fmt::format("quarantine_size_mb=16:malloc_context_size=4:detect_leaks={:d}:"
                                   "allocator_may_return_null={:d}:{}:halt_on_error=1",
                                   own_code, !own_code, variable_or_empty("ASAN_OPTIONS"))},
      {"UBSAN_OPTIONS",
       fmt::format("report_error_type=1:{}:halt_on_error=1", variable_or_empty("UBSAN_OPTIONS"))}};
}

void restart_with_sanitizers_of(const std::string& library) {
  if (const char* const earlier = std::getenv(kRestartedVariable)) {
    // The programs that we start, such as the fuzzers, must not get this runtime.
    ::setenv("LD_PRELOAD", earlier, 1);
    ::unsetenv(kRestartedVariable);
    return;
  }
  const SanitizerUse use(library);
  require_known_sanitizers(use);
  if (!use.calls("asan") && !use.calls("ubsan") && !use.has_runtime_inside) return;

  Environment environment = sanitizer_settings(false);
  const std::string earlier = variable_or_empty("LD_PRELOAD");
  environment[kRestartedVariable] = earlier;
  const PlainPath runtime(runtime_to_preload(use));
  runtime.keep_across_restart();
  environment["LD_PRELOAD"] = runtime.text() + ' ' + earlier;
  restart_program(environment);
}

void share_sanitizers_with(const std::string& library) {
  if (std::none_of(kSanitizers.begin(), kSanitizers.end(), is_in_this_process)) return;
  const SanitizerUse use(library);
  for (const std::string& name : use.runtime_names) {
    for (const Sanitizer& sanitizer : kSanitizers) {
      if (is_runtime_of(sanitizer, name) && is_in_this_process(sanitizer)) load_empty_library(name);
    }
  }
}

}  // namespace castcheck
