#include "harness/benchmarks/loops.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "model/format.h"
#include "model/hash.h"

namespace castcheck {
namespace {

using enum Format;

Bytes make_normal_values(const Conversion& cell) {
  Random random{1};
  std::vector<double> values(kInCache);
  for (double& value : values) {
    value = 1 + 5 * std::ldexp(random.next() >> 11, -53);
    if (random.below(2) == 0 && cell.from != u64 && cell.to != u64) value = -value;
  }
  Bytes codes(kInCache * element_size(cell.from));
  if (cell.from == f64) {
    std::memcpy(codes.data(), values.data(), codes.size());
  } else {
    convert({f64, cell.from}, values.data(), codes.data(), kInCache);
  }
  return codes;
}

Bytes random_bits(Format format) {
  Random random{1};
  std::vector<std::uint64_t> codes(kInCache);
  for (std::uint64_t& code : codes) code = random.next() & code_mask(format);
  return to_bytes(format, codes);
}

// Kept from the worker processes of other workloads, whose start and size it would distort.
std::uint8_t* large_buffer() {
  constexpr std::size_t kSize = kInMemory * sizeof(float);
  void* buffer = mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (buffer == MAP_FAILED) throw std::bad_alloc();
  madvise(buffer, kSize, MADV_DONTFORK);
  return static_cast<std::uint8_t*>(buffer);
}

// One huge page fills the cache's sets evenly. Small ones land anywhere, and evict each other.
std::uint8_t* cached_buffer() {
  constexpr std::size_t kHugePage = 1 << 21;
  void* buffer = std::aligned_alloc(kHugePage, kHugePage);
  if (buffer == nullptr) throw std::bad_alloc();
  madvise(buffer, kHugePage, MADV_HUGEPAGE);
  madvise(buffer, kHugePage, MADV_DONTFORK);
  return static_cast<std::uint8_t*>(buffer);
}

void time_loop(benchmark::State& state, const Loop& loop, const Bytes& block, std::size_t count) {
  static std::uint8_t* const cached = cached_buffer();
  static std::uint8_t* const large[] = {large_buffer(), large_buffer()};
  std::uint8_t* const input = count == kInCache ? cached : large[0];
  std::uint8_t* const output = count == kInCache ? cached + block.size() : large[1];
  for (std::size_t i = 0; i < count / kInCache; ++i) {
    std::copy(block.begin(), block.end(), input + i * block.size());
  }
  if (count == kInCache) loop(input, output, count);
  while (state.KeepRunning()) loop(input, output, count);
  state.SetItemsProcessed(state.iterations() * count);
}

}  // namespace

Input normal_values(const Conversion& cell) {
  return [cell] { return make_normal_values(cell); };
}

void* function_in(const std::string& library, const std::string& function) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW);
  void* const address = handle == nullptr ? nullptr : dlsym(handle, function.c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

std::string Loops::add(const std::string& workload, const Loop& loop, const Input& input,
                       std::size_t count) {
  if (!added_.insert(workload).second) return workload;
  auto* const added = add_workload(
      workload, set_, [=](benchmark::State& state) { time_loop(state, loop, input(), count); });
  // Many short repetitions, so that some of them meet a quiet moment.
  if (count == kInCache) {
    added->Iterations(16)->Repetitions(40);
  } else {
    added->Iterations(1)->Repetitions(4);
  }
  return workload;
}

std::string Loops::cast(const Conversion& cell, std::size_t count) {
  return add((count == kInCache ? "cache/" : "memory/") + short_name(cell), kernel(cell),
             normal_values(cell), count);
}

std::string Loops::cast_of_random_bits(const Conversion& cell) {
  return add("random/" + short_name(cell), kernel(cell), [cell] { return random_bits(cell.from); });
}

std::string Loops::copy(const Conversion& cell) {
  const std::string function =
      fmt::format("copy_{}_to_{}", element_size(cell.from), element_size(cell.to));
  return add("memory/" + function, baseline(function), normal_values(cell), kInMemory);
}

std::string Loops::peer(const std::string& function, const Conversion& cell) {
  return add("peer/" + function, baseline(function), normal_values(cell));
}

Loop Loops::kernel(const Conversion& cell) const {
  return [cell, set = set_](const void* input, void* output, std::size_t count) {
    convert(cell, input, output, count, set);
  };
}

Loop Loops::baseline(const std::string& function) const {
  return reinterpret_cast<void (*)(const void*, void*, std::size_t)>(
      function_in(fmt::format("{}/baselines_{}.so", CASTCHECK_MODULES, name(set_)), function));
}

}  // namespace castcheck
