// The kernels: from memory against a copy, and in cache against peers and against each other.
#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/benchmarks/suite.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/hash.h"

namespace castcheck {
namespace {

using enum Format;

constexpr std::size_t kInCache = 1 << 16;
constexpr std::size_t kInMemory = 1 << 26;

// Every kernel in each lane width that it has, every shortcut, and every kind of second step.
// clang-format off
constexpr Conversion kNamedCells[] = {
    // Shortcuts.
    {f32, e4m3fn}, {f32, e5m2}, {f32, e2m1}, {f32, f16}, {f32, bf16}, {f32, i8}, {f64, f32},
    {f16, f32}, {bf16, f32}, {e4m3fn, f32}, {i32, f64}, {f32, bf16, Round::floor}, {f32, i64},
    // Widening and narrowing.
    {e5m2, f32, Round::rint, true}, {f32, f64}, {e5m2, f64}, {e8m0, f32}, {f32, f16, Round::odd},
    {f32, e4m3fnuz, Round::floor, true}, {f64, bf16, Round::ceil}, {bf16, e2m1, Round::round},
    // To an integral value, to hif8 and to e8m0.
    {f32, f32, Round::floor}, {f64, f64}, {f32, hif8, Round::round}, {f64, hif8}, {i32, hif8},
    {i64, hif8}, {f32, hif8, Round::hybrid, false, Profile::ascend},
    {f16, hif8, Round::hybrid, false, Profile::ascend}, {f32, e8m0}, {f64, e8m0},
    // Two steps, and tables.
    {f16, bf16}, {bf16, e8m0, Round::trunc}, {hif8, f32}, {e8m0, bf16}, {e4m3fn, i64},
    // Integers and bool.
    {f32, i32, Round::trunc, true}, {f16, i4}, {f16, i64}, {f64, u64, Round::ceil, true},
    {i32, f32}, {i8, f16}, {u64, f64}, {i32, i16, Round::rint, true}, {i64, i32}, {f32, boolean},
    {f64, boolean}};
// clang-format on

// Each with the standard float that is nearest in size, and then in exponent bits.
constexpr std::pair<std::string_view, Format> kUserFloats[] = {{"tf32", bf16},
                                                               {"dlfloat16", f16},
                                                               {"e3m4", e4m3fn},
                                                               {"e4m3b11fnuz", e4m3fnuz},
                                                               {"ue5m3", e5m2},
                                                               {"e1m6:nan=none", e2m3},
                                                               {"e4m3:nan=ones:low=zero", e4m3fn},
                                                               {"e6m9:nan=ieee", f16},
                                                               {"e7m8:nan=ieee", bf16},
                                                               {"e8m15:nan=ieee", bf16},
                                                               {"e9m6:nan=ieee", bf16}};

using Loop = std::function<void(const void* input, void* output, std::size_t count)>;

enum class Data : std::uint8_t { normal, random };

// Magnitudes from 1 to 6, which are normal and in range in every named cell.
Bytes normal_values(const Conversion& cell) {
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

class KernelWorkloads {
 public:
  explicit KernelWorkloads(InstructionSet set)
      : set_(set),
        baselines_(dlopen(fmt::format("{}/baselines_{}.so", CASTCHECK_MODULES, name(set)).c_str(),
                          RTLD_NOW)) {
    if (baselines_ == nullptr) throw std::runtime_error(dlerror());
  }

  Goal against_copies() {
    Goal goal{"`f32` to `f16`, `bf16`, `e4m3fn`, `e5m2`, `e2m1`, `i8`, and the floats back; 64 M",
              "a bare copy with the same sizes", 0.75};
    for (const Format narrow : {f16, bf16, e4m3fn, e5m2, e2m1, i8}) {
      for (const Conversion& cell : {Conversion{f32, narrow}, Conversion{narrow, f32}}) {
        if (cell.from == i8) continue;
        const std::string copy =
            fmt::format("copy_{}_to_{}", element_size(cell.from), element_size(cell.to));
        goal.comparisons.push_back(
            {add("memory/" + short_name(cell), kernel(cell), cell, Data::normal, kInMemory),
             add("memory/" + copy, baseline(copy), cell, Data::normal, kInMemory)});
      }
    }
    return goal;
  }

  Goal against_peers(Format to, const std::string& names, const std::vector<std::string>& loops) {
    Goal goal{fmt::format("`f32` to `{}`, in cache", name(to)), names, 1};
    for (const std::string& loop : loops) {
      goal.comparisons.push_back({in_cache({f32, to}, Data::normal),
                                  add("peer/" + loop, baseline(loop), {f32, to}, Data::normal)});
    }
    return goal;
  }

  std::vector<Goal> against_each_other() {
    Goal slowest{fmt::format("the slowest of {} named cells, in cache", std::size(kNamedCells)),
                 "our `f32` to `e4m3fn`", 0.15};
    Goal random{"each of those on random bits", "the same cell on normal values", 0.9};
    for (const Conversion& cell : kNamedCells) {
      const std::string normal = in_cache(cell, Data::normal);
      slowest.comparisons.push_back({normal, in_cache({f32, e4m3fn}, Data::normal)});
      random.comparisons.push_back({in_cache(cell, Data::random), normal});
    }
    return {slowest, random};
  }

  Goal user_floats(std::size_t count) {
    Goal goal{fmt::format("`f32` to user floats; {}", count == kInCache ? "in cache" : "64 M"),
              "`f32` to the nearest standard float", 0.5};
    const auto timed = [&](Format to) {
      const Conversion cell{f32, to};
      return count == kInCache
                 ? in_cache(cell, Data::normal)
                 : add("memory/" + short_name(cell), kernel(cell), cell, Data::normal, count);
    };
    for (const auto& [user, nearest] : kUserFloats)
      goal.comparisons.push_back({timed(parse_format(user)), timed(nearest)});
    return goal;
  }

 private:
  Loop kernel(const Conversion& cell) const {
    return [cell, set = set_](const void* input, void* output, std::size_t count) {
      convert(cell, input, output, count, set);
    };
  }

  Loop baseline(const std::string& function) const {
    void* const address = dlsym(baselines_, function.c_str());
    if (address == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<void (*)(const void*, void*, std::size_t)>(address);
  }

  std::string in_cache(const Conversion& cell, Data data) {
    return add((data == Data::normal ? "cache/" : "random/") + short_name(cell), kernel(cell), cell,
               data);
  }

  // Registers a workload, unless another goal has, and returns its name.
  std::string add(const std::string& workload, const Loop& loop, const Conversion& cell, Data data,
                  std::size_t count = kInCache) {
    if (std::find(added_.begin(), added_.end(), workload) != added_.end()) return workload;
    added_.push_back(workload);
    auto* const added = add_workload(workload, set_, [=](benchmark::State& state) {
      time_loop(state, loop, data == Data::normal ? normal_values(cell) : random_bits(cell.from),
                count);
    });
    // Many short repetitions, so that some of them meet a quiet moment.
    if (count == kInCache) {
      added->Iterations(16)->Repetitions(40);
    } else {
      added->Iterations(1)->Repetitions(4);
    }
    return workload;
  }

  InstructionSet set_;
  void* baselines_;
  std::vector<std::string> added_;
};

}  // namespace

std::vector<Goal> add_kernel_workloads(InstructionSet set) {
  KernelWorkloads workloads(set);
  std::vector<Goal> goals = {workloads.against_copies(),
                             workloads.against_peers(f16, "the fastest of Eigen, FP16 and Imath",
                                                     {"eigen_f16", "fp16_f16", "imath_f16"}),
                             workloads.against_peers(bf16, "Eigen", {"eigen_bf16"}),
                             workloads.user_floats(kInMemory), workloads.user_floats(kInCache)};
  for (Goal& goal : workloads.against_each_other()) goals.push_back(std::move(goal));
  return goals;
}

}  // namespace castcheck
