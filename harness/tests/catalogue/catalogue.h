// Targets that are wrong on purpose, and some that are right in unusual ways. They are all in the
// plug-in castcheck_catalogue, which plays the one named by the variable CASTCHECK_FAULT, or two
// conversions named as "first+second".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cells.h"
#include "reports/results.h"

namespace castcheck::catalogue {

enum class Kind : std::uint8_t { value, flag, device, scalar, crash, hang };

struct WrongTarget {
  std::string_view name;
  Kind kind;
  Conversion cell;         // the only one that it offers; unused for device and scalar
  std::string_view cause;  // the id that diagnosis must name; empty if it must name none
  std::optional<Fault> fault = Fault::value;  // none if it shows as several
  std::string_view curated_kind;  // the fault_kind whose seen_wrong it gives, in that cell
  std::string_view also;          // the calls that it needs on request
};

// The flags of `castcheck run` that show the fault.
inline std::string selection(const WrongTarget& target) {
  if (target.kind == Kind::device) return "--suite device";
  if (target.kind == Kind::scalar) return "--suite scalar";
  return command_line_flags(target.cell) + (target.also.empty() ? "" : " --also ") +
         std::string(target.also);
}

inline const std::vector<WrongTarget>& wrong_targets() {
  using enum Format;
  constexpr Kind value = Kind::value;
  constexpr Fault wrong = Fault::value;
  constexpr Round rne = Round::rint;
  constexpr Conversion kHalf = {f32, f16};
  constexpr Fault place = Fault::position;
  constexpr Conversion kHif8 = {f32, hif8, Round::round, false, Profile::ascend};
  // clang-format off
  static const std::vector<WrongTarget> targets = {
    {"double_through_float", value, {f64, bf16}, "through:f32", wrong, "double rounding"},
    {"integer_through_float", value, {i64, bf16}, "through:f32", wrong, "double rounding"},
    {"float_through_half", value, {f32, e4m3fn}, "through:f16", wrong, "double rounding"},
    {"high_word_only", value, {f64, f16}, "low-word-ignored", wrong, "lost sticky bit"},
    {"add_half_and_shift", value, {f16, e5m2}, "round:round", wrong, "tie direction"},
    {"midpoint_table", value, {f32, e2m1}, "round:round", wrong, "tie direction"},
    {"golden_script", value, {f32, bf16, rne, true, Profile::ascend}, "round:round", wrong, "tie direction"},
    {"integer_chopped", value, {i32, bf16}, "round:trunc", wrong, "mode ignored"},
    {"fields_rounded_apart", value, {f32, e4m3fn}, "lost-carry", wrong, "lost mantissa carry"},
    {"range_test_first", value, {f32, e5m2}, "range-test-before-rounding", wrong, "range test before rounding"},
    {"top_binade_clamped", value, {f32, e4m3fn, rne, true}, "early-saturation", wrong, "early saturation"},
    {"subnormals_chopped", value, {f32, e2m1, rne, true}, "subnormals-truncated", wrong, "subnormal result truncated"},
    {"denormals_are_zero", value, {f32, bf16}, "inputs-flushed", wrong, "subnormal flushed"},
    {"narrow_exponent", value, kHif8, "constant:signed:inf", wrong, "tiny input misread"},
    {"early_underflow", value, kHif8, "underflow-threshold", wrong, "underflow threshold"},
    {"nan_chopped", value, {f32, bf16}, "nan-to-infinity", wrong, "NaN becomes infinity"},
    {"nan_decoded", value, {e4m3fn, f32}, "nan-to-number", wrong, "NaN becomes a number"},
    {"sign_copied", value, {f32, e4m3fnuz}, "zero-sign-kept", wrong, "sign of zero"},
    {"exponent_field_only", value, {f32, e8m0, Round::ceil, true}, "round:trunc", wrong, "e8m0 mantissa bits ignored"},
    {"scale_shifted", value, {e8m0, f32}, "e8m0-zero", wrong, "e8m0 code 0 read as zero"},
    {"clamp_then_round", value, {f32, i8, rne, true}, "wraps-after-rounding", wrong, "wrap after rounding"},
    {"negation_overflows", value, {i8, f16}, "least-integer", wrong, "least integer"},
    {"underflow_by_result", Kind::flag, {f64, f32}, "flag-missing:underflow", Fault::flags, "wrong flag"},

    {"always_saturates", value, {f32, f16}, "sat:on"},
    {"never_saturates", value, {f32, e5m2, rne, true}, "sat:off"},
    {"nan_saturates_to_zero", value, {f32, f16, rne, true}, "profile:ascend"},
    {"plain_narrowing", value, {i32, i8, rne, true}, "wraps"},
    {"chopped_to_float_first", value, {f64, f16}, "truncated-through:f32"},
    {"flush_to_zero", value, {f32, f16}, "results-flushed"},
    {"zero_shortcut", value, {f32, e5m2}, "zero-sign-lost"},
    {"bias_without_parity", value, {f32, bf16}, "ties-toward-zero"},
    {"floor_of_plus_half", value, {f32, i32, rne, true}, "ties-up"},
    {"bad_table_rows", value, {f32, f16}, "mantissa-shifted:right"},
    {"scalar_tail_chops", value, {f32, bf16}, "round:trunc", Fault::position},
    {"nan_spreads", value, {f32, f16}, "position", Fault::position},

    {"tiny_before_rounding", Kind::flag, {f32, f16}, "tininess:before", Fault::flags},
    {"never_inexact", Kind::flag, {f32, i32, rne, true}, "flag-missing:inexact", Fault::flags},
    {"every_nan_signals", Kind::flag, {f32, f16}, "flag-spurious:invalid", Fault::flags},
    {"tail_flags_dropped", Kind::flag, {f32, f16}, "flags-none", Fault::position},
    {"overflow_not_sticky", Kind::flag, {f16, e5m2}, "flag-missing:overflow", Fault::accumulated_flags},

    {"last_tile_lost", value, kHalf, "position", place},
    {"element_after_tile_stale", value, kHalf, "position", place},
    {"thread_remainder_lost", value, kHalf, "position", place},
    {"half_vector_tail_lost", value, kHalf, "position", place},
    {"long_calls_chop", value, kHalf, "position", place},
    {"index_is_16_bits", value, kHalf, "position", place},
    {"stream_head_lost", value, kHalf, "position", place},
    {"aligned_path_flushes", value, kHalf, "position", place},
    {"zero_block_skipped", value, kHalf, "position", place},
    {"zero_block_loses_sign", value, kHalf, "position", place},
    {"uniform_block_by_value", value, kHalf, "position", place},
    {"nan_block_copied", value, kHalf, "position", place},
    {"overflow_run_chops", value, kHalf, "position", place},
    {"block_scan_misses_lane", value, kHalf, "position", place},
    {"prescan_misses_tail", value, kHalf, "position", place},
    {"same_magnitude_reused", value, kHalf, "position", place},
    {"last_flag_wins", Kind::flag, kHalf, "position", place},
    {"first_flag_wins", Kind::flag, kHalf, "position", place},
    {"flags_toggled", Kind::flag, kHalf, "position", place},
    {"flags_by_greatest", Kind::flag, kHalf, "position", place},
    {"last_block_flags_only", Kind::flag, kHalf, "position", place},
    {"thread_flags_lost", Kind::flag, kHalf, "position", place},
    {"long_calls_raise_nothing", Kind::flag, kHalf, "position", place},
    {"invalid_left_open", Kind::flag, {f32, i32}, "flag-missing:invalid", Fault::flags},
    {"subnormal_binade", value, {f64, f32}, "constant:inf"},
    {"rounds_as_the_host", value, {f64, f32}, "host-mode", place, "", "host-rounding"},
    {"flushes_as_the_host", value, {f64, f32}, "host-mode", place, "", "host-flushing"},

    {"flags_never_cleared", Kind::flag, kHalf, "earlier-calls", std::nullopt},
    {"nan_changes_the_mode", value, kHalf, "earlier-calls", std::nullopt},
    {"wears_out", value, kHalf, "earlier-calls", std::nullopt},
    {"first_call_unprepared", value, kHalf, "unrepeatable", place},

    {"whole_vector_loaded", Kind::crash, kHalf, "", Fault::overrun},
    {"next_vector_prefetched", Kind::crash, kHalf, "", Fault::overrun},
    {"loads_from_before", Kind::crash, kHalf, "", Fault::overrun},
    {"output_read_back", Kind::crash, kHalf, "", Fault::overrun},
    {"input_quieted", Kind::crash, kHalf, "", Fault::overrun},
    {"input_padded", Kind::crash, kHalf, "", Fault::overrun},
    {"trusts_output_alignment", Kind::crash, kHalf, "", Fault::crash},
    {"loops_at_least_once", Kind::crash, kHalf, "", Fault::overrun, "", "empty"},
    {"whole_vector_stored", Kind::crash, {f32, f16}, "", Fault::overrun},
    {"aborts_on_nan", Kind::crash, {f16, e5m2}, "", Fault::crash},
    {"exits_on_infinity", Kind::crash, {f16, e5m2}, "", Fault::crash},
    {"throws_on_nan", Kind::crash, {f16, e5m2}, "", Fault::crash},
    {"error_on_odd_count", Kind::crash, {f16, e5m2}, "", Fault::bad_reply},
    {"normalises_zero", Kind::hang, {e5m2, f16}, "", Fault::hang},

    {"int_polarity_inverted", Kind::device, {}, "ctrl-inverted:53"},
    {"always_global_mode", Kind::device, {}, "ctrl-stuck:60=1"},
    {"clear_misses_last_core", Kind::device, {}, "clear-misses-cores"},

    {"no_lower_limit", Kind::scalar, {}, "negatives-fit-unsigned"},
    {"limit_as_float", Kind::scalar, {}, "rounded-limit"},
    {"ceil_div_by_sum", Kind::scalar, {}, "sum-wraps"},
    {"infinity_by_sign", Kind::scalar, {}, "infinity-equals-finite"},
  };
  // clang-format on
  return targets;
}

struct CorrectTarget {
  std::string_view name;
  std::string_view flags;  // of `castcheck run`, under which it conforms
};

inline constexpr std::array<CorrectTarget, 8> kCorrectTargets = {{
    {"values_only", "--suite conversion --strict"},
    {"element_flags", "--suite conversion --strict"},
    {"accumulated_flags", "--suite conversion --strict"},
    {"other_open_answers", "--suite conversion"},
    {"tiny_before_rounding", "--suite conversion --tininess before"},
    {"sign_extended_i4", "--suite conversion --strict"},
    {"leaves_rounding_mode", "--suite conversion --strict"},
    {"full_device", "--suite device,scalar --strict"},
}};

}  // namespace castcheck::catalogue
