// Kernels that are right on every input alone, and wrong for some lengths, alignments, contents or
// histories of a call. Unless they say otherwise they convert f32 to f16.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>

#include "harness/tests/catalogue/parts.h"

namespace castcheck::catalogue {
namespace {

constexpr std::size_t kBlock = 16;
constexpr std::uint32_t kSignOfAWord = 0x80000000;

const std::uint32_t* words(const castcheck_call* call) {
  return static_cast<const std::uint32_t*>(call->input);
}
std::uint16_t* halves(const castcheck_call* call) {
  return static_cast<std::uint16_t*>(call->output);
}
bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}
bool is_nan_word(std::uint32_t word) { return (word & ~kSignOfAWord) > 0x7F800000; }

int convert_part(const castcheck_call* call, std::size_t first, std::size_t count,
                 Round mode = Round::rint) {
  convert({Format::f32, Format::f16, mode}, words(call) + first, halves(call) + first, count);
  return CASTCHECK_OK;
}

// `shortcut` handles a whole block and returns true, or leaves it to the right code.
template <class Shortcut>
int by_blocks(const castcheck_call* call, Shortcut shortcut) {
  std::size_t done = 0;
  for (std::size_t at = 0; at + kBlock <= call->count; at += kBlock) {
    if (!shortcut(std::span(words(call) + at, kBlock), at)) continue;
    convert_part(call, done, at - done);
    done = at + kBlock;
  }
  return convert_part(call, done, call->count - done);
}

template <class Test>
bool all_are(std::span<const std::uint32_t> block, Test test) {
  return std::all_of(block.begin(), block.end(), test);
}

// ---- Lengths and alignments ----

int last_tile_lost(const castcheck_call* call) {
  return convert_part(
      call, 0, call->count % 6144 == 0 && call->count > 0 ? call->count - 6144 : call->count);
}

int element_after_tile_stale(const castcheck_call* call) {
  convert_correctly(call);
  if (call->count == 32769) halves(call)[32768] = halves(call)[0];
  return CASTCHECK_OK;
}

int thread_remainder_lost(const castcheck_call* call) {
  return convert_part(call, 0, call->count > 1 << 20 ? call->count / 6 * 6 : call->count);
}

int half_vector_tail_lost(const castcheck_call* call) {
  return convert_part(call, 0,
                      call->count >= 4096 && call->count % 16 == 8 ? call->count - 8 : call->count);
}

int long_calls_chop(const castcheck_call* call) {
  return convert_part(call, 0, call->count, call->count >= 1 << 19 ? Round::trunc : Round::rint);
}

int index_is_16_bits(const castcheck_call* call) {
  return convert_part(call, 0, call->count == 65536 ? 0 : call->count);
}

// Long calls align the output, and take the length of the head from the input.
int stream_head_lost(const castcheck_call* call) {
  const bool forgets =
      call->count > 60000 && is_aligned(call->input, 64) && !is_aligned(call->output, 32);
  return forgets ? convert_part(call, 1, call->count - 1) : convert_correctly(call);
}

int aligned_path_flushes(const castcheck_call* call) {
  convert_correctly(call);
  if (call->count % 2048 != 0 || call->count < 8192 || !is_aligned(call->input, 128) ||
      !is_aligned(call->output, 128))
    return CASTCHECK_OK;
  std::replace_if(
      halves(call), halves(call) + call->count, [](std::uint16_t half) { return half < 0x400; }, 0);
  return CASTCHECK_OK;
}

int trusts_output_alignment(const castcheck_call* call) {
  if (call->count >= 4096 && is_aligned(call->input, 32) && !is_aligned(call->output, 16))
    std::abort();
  return convert_correctly(call);
}

// ---- Contents ----

int zero_block_skipped(const castcheck_call* call) {
  return by_blocks(
      call, [](auto block, std::size_t /*at*/) { return all_are(block, std::logical_not<>()); });
}

int zero_block_loses_sign(const castcheck_call* call) {
  return by_blocks(call, [&](auto block, std::size_t at) {
    return all_are(block, [](std::uint32_t word) { return word << 1 == 0; }) &&
           std::fill_n(halves(call) + at, kBlock, 0);
  });
}

// It compares as floats, to which +0 and -0 are the same.
int uniform_block_by_value(const castcheck_call* call) {
  return by_blocks(call, [&](auto block, std::size_t at) {
    const auto is_like_first = [&](std::uint32_t word) {
      return std::bit_cast<float>(word) == std::bit_cast<float>(block[0]);
    };
    return all_are(block, is_like_first) &&
           std::fill_n(halves(call) + at, kBlock, right_answer(cell_of(call), block[0]).bits);
  });
}

int nan_block_copied(const castcheck_call* call) {
  return by_blocks(call, [&](auto block, std::size_t at) {
    if (!all_are(block, is_nan_word)) return false;
    for (std::size_t i = 0; i < kBlock; ++i)
      halves(call)[at + i] = 0x7C00 | (block[i] >> 13 & 0x3FF);
    return true;
  });
}

int overflow_run_chops(const castcheck_call* call) {
  const bool all_huge =
      call->count >= 1024 && all_are({words(call), call->count}, [](std::uint32_t word) {
        return word >= 0x477FF000 && word < 0x7F800000;
      });
  return convert_part(call, 0, call->count, all_huge ? Round::trunc : Round::rint);
}

// The test for a block of zeros leaves out its last lane.
int block_scan_misses_lane(const castcheck_call* call) {
  return by_blocks(call, [&](auto block, std::size_t at) {
    return all_are(block.first(kBlock - 1), std::logical_not<>()) &&
           std::fill_n(halves(call) + at, kBlock, 0);
  });
}

// A long call is scanned for NaN in whole blocks, and without one takes a path that has none.
int prescan_misses_tail(const castcheck_call* call) {
  convert_correctly(call);
  const std::size_t scanned = call->count / kBlock * kBlock;
  if (call->count < 4096 || std::any_of(words(call), words(call) + scanned, is_nan_word))
    return CASTCHECK_OK;
  for (std::size_t i = scanned; i < call->count; ++i) {
    if (is_nan_word(words(call)[i])) halves(call)[i] = 0x7C00;
  }
  return CASTCHECK_OK;
}

int same_magnitude_reused(const castcheck_call* call) {
  return by_blocks(call, [&](auto block, std::size_t at) {
    return block[0] << 1 != 0 &&
           all_are(block, [&](std::uint32_t word) { return word << 1 == block[0] << 1; }) &&
           std::fill_n(halves(call) + at, kBlock, right_answer(cell_of(call), block[0]).bits);
  });
}

// ---- Accumulated flags ----

// `fold` takes the flags so far, the next ones and their index.
template <class Fold>
int folding_flags(const castcheck_call* call, Fold fold) {
  if (call->accumulated_flags == nullptr) return convert_correctly(call);
  std::vector<Flags> flags(call->count);
  convert_with_flags(cell_of(call), call->input, call->output, flags.data(), call->count);
  Flags all = 0;
  for (std::size_t i = 0; i < call->count; ++i) {
    if (flags[i] != 0) all = fold(all, flags[i], i);
  }
  *call->accumulated_flags = all;
  return CASTCHECK_OK;
}

int last_flag_wins(const castcheck_call* call) {
  return folding_flags(call, [](Flags /*all*/, Flags next, std::size_t /*i*/) { return next; });
}

int first_flag_wins(const castcheck_call* call) {
  return folding_flags(
      call, [](Flags all, Flags next, std::size_t /*i*/) { return all != 0 ? all : next; });
}

int flags_toggled(const castcheck_call* call) {
  return folding_flags(call, [](Flags all, Flags next, std::size_t /*i*/) { return all ^ next; });
}

int flags_by_greatest(const castcheck_call* call) {
  return folding_flags(
      call, [](Flags all, Flags next, std::size_t /*i*/) { return std::max(all, next); });
}

int last_block_flags_only(const castcheck_call* call) {
  return folding_flags(call,
                       [block = std::size_t{0}](Flags all, Flags next, std::size_t i) mutable {
                         return (std::exchange(block, i / 16384) == i / 16384 ? all : 0) | next;
                       });
}

int thread_flags_lost(const castcheck_call* call) {
  return folding_flags(call, [&](Flags all, Flags next, std::size_t i) {
    return call->count > 1 << 20 && i * 4 / call->count == 2 ? all : all | next;
  });
}

int long_calls_raise_nothing(const castcheck_call* call) {
  return call->count > 50000 ? convert_part(call, 0, call->count) : convert_correctly(call);
}

// ---- State ----

int flags_never_cleared(const castcheck_call* call) {
  static Flags sticky = 0;
  convert_correctly(call);
  if (call->accumulated_flags != nullptr)
    *call->accumulated_flags = sticky |= *call->accumulated_flags;
  return CASTCHECK_OK;
}

int nan_changes_the_mode(const castcheck_call* call) {
  static Round mode = Round::rint;
  convert_part(call, 0, call->count, mode);
  if (std::any_of(words(call), words(call) + call->count, is_nan_word)) mode = Round::trunc;
  return CASTCHECK_OK;
}

int wears_out(const castcheck_call* call) {
  static int calls = 0;
  return convert_part(call, 0, call->count, ++calls > 200 ? Round::trunc : Round::rint);
}

int first_call_unprepared(const castcheck_call* call) {
  static Round mode = Round::trunc;
  return convert_part(call, 0, call->count, std::exchange(mode, Round::rint));
}

// ---- Memory ----

// The catalogue is about what castcheck sees, so the sanitizers must not see it first.
__attribute__((no_sanitize("address", "undefined"))) void touch(const void* buffer,
                                                                std::ptrdiff_t offset) {
  (void)static_cast<const volatile std::uint8_t*>(buffer)[offset];
}

int whole_vector_loaded(const castcheck_call* call) {
  touch(call->input, (call->count + 7) / 8 * 32 - 1);
  return convert_correctly(call);
}

int next_vector_prefetched(const castcheck_call* call) {
  if (call->count >= 1024 && call->count % 64 == 0) touch(call->input, 4 * call->count);
  return convert_correctly(call);
}

// The last vector is laid back over the one before, which a short call lacks.
int loads_from_before(const castcheck_call* call) {
  touch(call->input, 4 * (static_cast<std::ptrdiff_t>(call->count) - 8));
  return convert_correctly(call);
}

// A tail is blended into what the output held.
int output_read_back(const castcheck_call* call) {
  touch(call->output, (call->count + 7) / 8 * 16 - 1);
  return convert_correctly(call);
}

int input_quieted(const castcheck_call* call) {
  convert_correctly(call);
  auto* const input = const_cast<std::uint32_t*>(words(call));
  for (std::size_t i = 0; i < call->count; ++i) input[i] |= is_nan_word(input[i]) ? 0x400000 : 0;
  return CASTCHECK_OK;
}

int input_padded(const castcheck_call* call) {
  if (call->count % 2 == 1) const_cast<std::uint32_t*>(words(call))[call->count] = 0;
  return convert_correctly(call);
}

int loops_at_least_once(const castcheck_call* call) {
  if (call->count == 0) halves(call)[0] = 0;
  return convert_correctly(call);
}

// ---- Other cells ----

Answer invalid_left_open(const Conversion& cell, std::uint64_t input) {
  const Answer answer = right_answer(cell, input);
  return answer.flags == kInvalid ? Answer{0x80000000, 0} : answer;
}

std::uint64_t subnormal_binade(const Conversion& cell, std::uint64_t input) {
  return input >> 37 == 1 ? 0x7F800000 : right_answer(cell, input).bits;
}

std::uint64_t by_the_host(const Conversion& /*cell*/, std::uint64_t input) {
  const volatile auto wide = std::bit_cast<double>(input);
  return std::bit_cast<std::uint32_t>(static_cast<float>(wide));
}

}  // namespace

Converters shape_faults() {
#define NAMED(function) \
  { #function, function }
  return {NAMED(last_tile_lost),
          NAMED(element_after_tile_stale),
          NAMED(thread_remainder_lost),
          NAMED(half_vector_tail_lost),
          NAMED(long_calls_chop),
          NAMED(index_is_16_bits),
          NAMED(stream_head_lost),
          NAMED(aligned_path_flushes),
          NAMED(trusts_output_alignment),
          NAMED(zero_block_skipped),
          NAMED(zero_block_loses_sign),
          NAMED(uniform_block_by_value),
          NAMED(nan_block_copied),
          NAMED(overflow_run_chops),
          NAMED(block_scan_misses_lane),
          NAMED(prescan_misses_tail),
          NAMED(same_magnitude_reused),
          NAMED(last_flag_wins),
          NAMED(first_flag_wins),
          NAMED(flags_toggled),
          NAMED(flags_by_greatest),
          NAMED(last_block_flags_only),
          NAMED(thread_flags_lost),
          NAMED(long_calls_raise_nothing),
          NAMED(flags_never_cleared),
          NAMED(nan_changes_the_mode),
          NAMED(wears_out),
          NAMED(first_call_unprepared),
          NAMED(whole_vector_loaded),
          NAMED(next_vector_prefetched),
          NAMED(loads_from_before),
          NAMED(output_read_back),
          NAMED(input_quieted),
          NAMED(input_padded),
          NAMED(loops_at_least_once),
          {"invalid_left_open", each<invalid_left_open>},
          {"subnormal_binade", each<subnormal_binade>},
          {"rounds_as_the_host", each<by_the_host>},
          {"flushes_as_the_host", each<by_the_host>}};
#undef NAMED
}

}  // namespace castcheck::catalogue
