// The kernels: from memory against a copy, and in cache against peers and against each other.
#include <fmt/format.h>

#include "harness/benchmarks/loops.h"

namespace castcheck {
namespace {

using enum Format;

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

Goal against_copies(Loops& loops) {
  Goal goal{"`f32` to `f16`, `bf16`, `e4m3fn`, `e5m2`, `e2m1`, `i8`, and the floats back; 64 M",
            "a bare copy with the same sizes", 0.8};
  for (const Format narrow : {f16, bf16, e4m3fn, e5m2, e2m1, i8}) {
    for (const Conversion& cell : {Conversion{f32, narrow}, Conversion{narrow, f32}}) {
      if (cell.from != i8)
        goal.comparisons.push_back({loops.cast(cell, kInMemory), loops.copy(cell)});
    }
  }
  return goal;
}

Goal against_peers(Loops& loops, Format to, const std::string& names,
                   const std::vector<std::string>& peers) {
  Goal goal{fmt::format("`f32` to `{}`, in cache", name(to)), names, 1};
  for (const std::string& peer : peers)
    goal.comparisons.push_back({loops.cast({f32, to}), loops.peer(peer, {f32, to})});
  return goal;
}

std::vector<Goal> against_each_other(Loops& loops) {
  Goal slowest{fmt::format("the slowest of {} named cells, in cache", std::size(kNamedCells)),
               "our `f32` to `e4m3fn`", 0.15};
  Goal random{"each of those on random bits", "the same cell on normal values", 0.9};
  for (const Conversion& cell : kNamedCells) {
    slowest.comparisons.push_back({loops.cast(cell), loops.cast({f32, e4m3fn})});
    random.comparisons.push_back({loops.cast_of_random_bits(cell), loops.cast(cell)});
  }
  Goal scales{"`f32` to `e8m0`, in cache", "our `f32` to `e4m3fn`", 1};
  scales.comparisons.push_back({loops.cast({f32, e8m0}), loops.cast({f32, e4m3fn})});
  return {scales, slowest, random};
}

Goal user_floats(Loops& loops, std::size_t count) {
  Goal goal{fmt::format("`f32` to user floats; {}", count == kInCache ? "in cache" : "64 M"),
            "`f32` to the nearest standard float", 0.5};
  for (const auto& [user, nearest] : kUserFloats) {
    goal.comparisons.push_back(
        {loops.cast({f32, parse_format(user)}, count), loops.cast({f32, nearest}, count)});
  }
  return goal;
}

}  // namespace

std::vector<Goal> add_kernel_workloads(Loops& loops) {
  std::vector<Goal> goals = {against_copies(loops),
                             against_peers(loops, f16, "the fastest of Eigen, FP16 and Imath",
                                           {"eigen_f16", "fp16_f16", "imath_f16"}),
                             against_peers(loops, bf16, "Eigen", {"eigen_bf16"}),
                             user_floats(loops, kInMemory), user_floats(loops, kInCache)};
  for (Goal& goal : against_each_other(loops)) goals.push_back(std::move(goal));
  return goals;
}

}  // namespace castcheck
