// The device's rules as literals, on both models, so that the two cannot be wrong together.
#include "harness/tests/device_rules.h"
#include "model/standard.h"

#include <cfenv>

namespace castcheck::device_rules {
namespace {

INSTANTIATE_TEST_SUITE_P(Both, DeviceRules, testing::Values("reference", "impl"),
                         [](const auto& model) { return model.param; });

TEST_P(DeviceRules, EachFlagHasItsBitAndPolarity) {
  struct Row {
    Flag flag;
    bool at_reset;
    std::uint64_t flipped;
  };
  for (const Row& row :
       {Row{Flag::floating, true, 0x1001000000000008}, Row{Flag::float8, true, 0x1004000000000008},
        Row{Flag::integer, false, 0x1020000000000008}, Row{Flag::cast, true, 0x1800000000000008}}) {
    EXPECT_EQ(ctrl(), kReset);
    EXPECT_EQ(first(GetSaturationFlag{row.flag}), row.at_reset);
    run(SetSaturationFlag{row.flag, !row.at_reset});
    EXPECT_EQ(ctrl(), row.flipped);
    EXPECT_EQ(ctrl(63), kReset);
    EXPECT_EQ(first(GetSaturationFlag{row.flag}), !row.at_reset);
    run(SetSaturationFlag{row.flag, row.at_reset});
  }
}

TEST_P(DeviceRules, CtrlRangesAreInclusive) {
  run(SetCtrl{6, 10, 0x15});
  run(SetCtrl{59, 60, 1});
  set_bit(45, true);
  EXPECT_EQ(ctrl(), 0x0800200000000548U);
  EXPECT_EQ(first(GetCtrl{3, 8}), 0x29U);
  for (const Operation& operation : std::vector<Operation>{
           SetCtrl{6, 10, 32}, SetCtrl{6, 11, 0}, SetCtrl{48, 50, 0}, SetCtrl{10, 6, 0},
           GetCtrl{-1, 3}, GetCtrl{0, 64}, GetCtrl{4, 3}, ResetCtrl{0, 63}}) {
    EXPECT_TRUE(refuses(operation));
  }
  run(ResetCtrl{59, 60});
  run(ResetCtrl{6, 8});
  run(ResetCtrl{45, 45});
  EXPECT_EQ(ctrl(), 0x1000000000000408U);
}

TEST_P(DeviceRules, EachProductHasItsOperations) {
  struct Row {
    Product product;
    bool register_api;
    std::vector<int> writable;
    bool status_operators;
  };
  using enum Product;
  for (const Row& row :
       {Row{ascend950, true, {6, 7, 8, 9, 10, 45, 48, 50, 53, 59, 60}, true},
        Row{atlas_a2, false, {48, 59}, false}, Row{atlas_a3, false, {48, 59}, false},
        Row{atlas_200i_500_a2, false, {}, true}, Row{atlas_inference, false, {}, true},
        Row{atlas_training, false, {}, true}}) {
    SCOPED_TRACE(name(row.product));
    restart({row.product});
    EXPECT_EQ(ctrl(), kReset);
    for (const Operation& operation :
         std::vector<Operation>{SetSaturationFlag{Flag::integer}, GetSaturationFlag{Flag::float8},
                                ResetCtrl{48, 48}, astype_of(f32, f16)}) {
      EXPECT_EQ(!refuses(operation), row.register_api);
    }
    EXPECT_EQ(refuses(SetSaturationFlag{Flag::cast, true}), row.writable.empty());
    EXPECT_EQ(refuses(GetSaturationFlag{Flag::floating}), row.writable.empty());
    EXPECT_EQ(!refuses(ClearFloatStatus{addr_of(0)}), row.status_operators);
    EXPECT_EQ(!refuses(GetFloatStatus{addr_of(0)}), row.status_operators);
    EXPECT_EQ(run(AllocFloatStatus{}), Codes(8));
    EXPECT_EQ(first(vcast_of(f32, f16, {k65536})), 0x7BFFU);
    std::vector<int> writable;
    for (int bit = 0; bit < 64; ++bit) {
      if (!refuses(SetCtrl{bit, bit, 1})) writable.push_back(bit);
    }
    EXPECT_EQ(writable, row.writable);
  }
}

TEST_P(DeviceRules, OnlyScalarHelpersIgnoreTheCore) {
  EXPECT_TRUE(refuses(GetCtrl{}, 64));
  restart({.cores = 2});
  EXPECT_TRUE(refuses(AllocFloatStatus{}, 2));
  EXPECT_TRUE(refuses(ClearFloatStatus{addr_of(0)}, 2));
  EXPECT_EQ(first(Tiling{TilingHelper::ceil_div, i32, 7, 2}, 2), 4U);
}

TEST_P(DeviceRules, GlobalModeFollowsTheFlagsAndIgnoresTheArgument) {
  EXPECT_EQ(cast(f32, f16, k65536, false), 0x7BFFU);
  EXPECT_EQ(cast(f32, i16, k65536 + 0x80, false), 0x7FFFU);  // 65537
  EXPECT_EQ(cast(f16, bf16, 0x7C00), 0x7F7FU);
  EXPECT_EQ(cast(f32, f16, kNan), 0U);
  EXPECT_EQ(ctrl(), kReset);
  set_bit(48, true);
  EXPECT_EQ(cast(f32, f16, k65536, true), 0x7C00U);
  EXPECT_EQ(cast(f32, i16, k65536 + 0x80), 0x7FFFU);
  set_bit(48, false);
  set_bit(59, true);
  EXPECT_EQ(cast(f32, f16, k65536), 0x7BFFU);
  EXPECT_EQ(cast(f32, i16, k65536 + 0x80, true), 1U);
}

TEST_P(DeviceRules, PerInstructionModeFollowsTheArgumentAlone) {
  set_bit(60, false);
  for (const bool flags_off : {false, true}) {
    set_bit(48, flags_off);
    set_bit(59, flags_off);
    EXPECT_EQ(cast(f32, f16, k65536, true), 0x7BFFU);
    EXPECT_EQ(cast(f32, f16, k65536, false), 0x7C00U);
    EXPECT_EQ(cast(f32, f16, k65536), 0x7C00U);
    EXPECT_EQ(cast(i32, u8, 257, true), 255U);
    EXPECT_EQ(first(vcast_of(i32, i16, {65537})), 1U);
  }
}

TEST_P(DeviceRules, SomeConversionsIgnoreCtrl) {
  EXPECT_EQ(cast(f16, f32, 0x7C00), kInfinity);
  EXPECT_EQ(first(vcast_of(f32, f32, {kNan})), kNan);
  EXPECT_EQ(first(with(vcast_of(i32, i16, {65537}), &Vcast::round, Mode::truncwithoverflow)), 1U);
  set_bit(48, true);
  set_bit(59, true);
  // 65535 rounds to 65536.
  EXPECT_EQ(first(with(vcast_of(i16, f16, {0xFFFF}), &Vcast::cast, CastKind::cast_unsigned)),
            0x7BFFU);
  EXPECT_EQ(cast(i16, u32, 0xFFFF), 0U);
  EXPECT_EQ(cast(i16, u8, 0xFFFF), 0xFFU);
}

TEST_P(DeviceRules, Bit50KeepsNanInTheTwoFloat8Formats) {
  EXPECT_EQ(cast(f32, e4m3fn, kNan), 0U);
  EXPECT_EQ(cast(f32, e5m2, kNan), 0U);
  set_bit(50, true);
  EXPECT_EQ(cast(f32, e4m3fn, kNan), 0x7FU);
  EXPECT_EQ(cast(f32, e5m2, kNan), 0x7EU);
  EXPECT_EQ(cast(f32, e5m2, kInfinity), 0x7BU);
  EXPECT_EQ(cast(f32, hif8, kNan), 0U);
  EXPECT_EQ(cast(f32, f16, kNan), 0U);
  set_bit(60, false);
  EXPECT_EQ(cast(f32, e4m3fn, kNan, true), 0x7FU);
}

TEST_P(DeviceRules, PathTables) {
  int astypes = 0;
  int with_argument = 0;
  int vcasts = 0;
  for (const FormatInfo& from : kStandardFormats) {
    for (const FormatInfo& to : kStandardFormats) {
      const Astype plain = astype_of(from.format, to.format);
      astypes += !execute(plain).refusal;
      with_argument += !execute(with(plain, &Astype::saturate, true)).refusal;
      vcasts += !execute(vcast_of(from.format, to.format, {0})).refusal;
    }
  }
  EXPECT_EQ(astypes, 56);
  EXPECT_EQ(with_argument, 25);
  EXPECT_EQ(vcasts, 57);

  EXPECT_EQ(cast(f32, hif8, 0x3F880000), 0x09U);  // 1.0625 is a tie, and the default is `round`
  EXPECT_EQ(cast(bf16, e8m0, 0x3FFF), 0x7FU);     // the default is `trunc`
  EXPECT_EQ(first(with(astype_of(f32, hif8, 0x41800000), &Astype::round, Mode::hybrid)), 0x41U);
  EXPECT_EQ(first(with(astype_of(f32, f16, kOne + 1), &Astype::round, Mode::odd)), 0x3C01U);
  EXPECT_EQ(first(with(vcast_of(f32, f32, {0x3F000000}), &Vcast::round, Mode::ceil)), kOne);
  EXPECT_EQ(run(vcast_of(i8, boolean, {0, 0x80})), (Codes{0, 1}));
  EXPECT_TRUE(refuses(with(astype_of(f32, bf16), &Astype::round, Mode::odd)));
  EXPECT_TRUE(refuses(with(astype_of(f32, i16), &Astype::round, Mode::truncwithoverflow)));
  EXPECT_TRUE(refuses(with(astype_of(f16, i32), &Astype::saturate, true)));
  EXPECT_TRUE(refuses(with(vcast_of(f32, i64, {0}), &Vcast::round, Mode::truncwithoverflow)));
  EXPECT_THAT(execute(astype_of(u8, f32)).refusal.value_or(""), HasSubstr("f16 u16 u32"));
  EXPECT_THAT(execute(with(astype_of(f32, hif8), &Astype::round, Mode::rint)).refusal.value_or(""),
              HasSubstr("round hybrid"));
}

TEST_P(DeviceRules, MasksSelectSourceElementsAndLayoutsPlaceThem) {
  Astype narrow{i32, u8, register_of(i32, {{0, 10}, {1, 11}, {2, 12}, {63, 13}})};
  narrow.layout = 2;
  narrow.mask.reset(4).reset(9);  // element 1's lowest byte, and a higher byte of element 2
  EXPECT_EQ(run(narrow), register_of(u8, {{2, 10}, {10, 12}, {254, 13}}));

  Astype wide{u8, u32, register_of(u8, {{0, 9}, {1, 10}, {5, 11}, {9, 12}, {253, 13}})};
  wide.layout = 1;
  wide.mask.reset(5).reset(8);
  EXPECT_EQ(run(wide), register_of(u32, {{0, 10}, {2, 12}, {63, 13}}));

  Astype masked = astype_of(f32, f16, k65536);
  masked.mask.reset(0);
  EXPECT_EQ(run(masked), Codes(128));
  EXPECT_FALSE(status());

  EXPECT_TRUE(refuses(with(narrow, &Astype::layout, 4)));
  EXPECT_TRUE(refuses(with(narrow, &Astype::layout, -1)));
  EXPECT_TRUE(refuses(with(astype_of(f32, f16, k65536), &Astype::layout, 2)));
  EXPECT_TRUE(refuses(with(astype_of(f32, i32), &Astype::layout, 1)));
  EXPECT_TRUE(refuses(with(narrow, &Astype::merge, MergeMode::merging)));
  EXPECT_TRUE(refuses(with(narrow, &Astype::source, Codes(63))));
}

TEST_P(DeviceRules, FourBitElementsMoveInPairs) {
  Astype narrow{i16, i4, register_of(i16, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0xFFFF}})};
  narrow.layout = 3;
  narrow.mask.reset(2).reset(4);  // the bit of element 1 does not count; that of 2 drops 2 and 3
  EXPECT_EQ(run(narrow), register_of(i4, {{6, 1}, {7, 2}, {22, 5}, {23, 0xF}}));

  Astype wide{i4, i16, register_of(i4, {{0, 7}, {2, 1}, {3, 0xF}, {10, 2}, {11, 3}, {19, 4}})};
  wide.layout = 1;
  wide.mask.reset(0).reset(5);
  EXPECT_EQ(run(wide), register_of(i16, {{0, 1}, {1, 0xFFFF}, {5, 4}}));
}

TEST_P(DeviceRules, VcastAttributesChangeHowBitsAreRead) {
  const Vcast narrow = vcast_of(i32, i16, {0xFFFFFFFF, 40000});
  const auto read_as = [&](UnsignedMode mode) {
    return execute(with(narrow, &Vcast::unsigned_mode, mode)).result;
  };
  EXPECT_EQ(read_as(UnsignedMode::si2si), vector_of(i16, {0xFFFF, 0x7FFF}));
  EXPECT_EQ(read_as(UnsignedMode::si2ui), vector_of(u16, {0, 40000}));
  EXPECT_EQ(read_as(UnsignedMode::ui2si), vector_of(i16, {0x7FFF, 0x7FFF}));
  EXPECT_EQ(read_as(UnsignedMode::ui2ui), vector_of(u16, {0xFFFF, 40000}));
  const Vcast both = with(narrow, &Vcast::cast, CastKind::cast_unsigned);
  EXPECT_EQ(execute(both).result, vector_of(u16, {0xFFFF, 40000}));
  EXPECT_TRUE(refuses(with(vcast_of(u32, u16, {0}), &Vcast::cast, CastKind::cast_unsigned)));

  const Vcast copy = with(vcast_of(bf16, u16, {0x7F81, 0x10001}), &Vcast::cast, CastKind::bitcast);
  EXPECT_EQ(execute(copy).result, vector_of(u16, {0x7F81, 1}));
  EXPECT_FALSE(refuses(with(copy, &Vcast::round, Mode::odd)));
  EXPECT_TRUE(refuses(with(copy, &Vcast::round, Mode::hybrid)));
  EXPECT_TRUE(refuses(with(copy, &Vcast::to, f32)));
}

TEST_P(DeviceRules, VcastShapes) {
  using Sizes = std::vector<std::size_t>;
  const auto shaped = [](const Sizes& from, const Codes& codes, const Sizes& to,
                         const Sizes& broadcast = {}, const Sizes& transpose = {}) {
    return Vcast{.source = {i32, from, codes},
                 .to = i64,
                 .shape = to,
                 .broadcast = broadcast,
                 .transpose = transpose};
  };
  const Codes six = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(execute(shaped({2, 3}, six, {3, 2}, {}, {1, 0})).result,
            (Tensor{i64, {3, 2}, {1, 4, 2, 5, 3, 6}}));
  EXPECT_EQ(run(shaped({2, 3}, six, {2, 3}, {}, {0, 1})), six);
  EXPECT_EQ(run(shaped({1, 2}, {1, 2}, {2, 2}, {0})), (Codes{1, 2, 1, 2}));
  EXPECT_EQ(run(shaped({2, 1}, {1, 2}, {2, 2}, {1})), (Codes{1, 1, 2, 2}));
  EXPECT_EQ(run(shaped({1}, {7}, {3}, {0})), (Codes{7, 7, 7}));
  EXPECT_EQ(run(shaped({0, 3}, {}, {0, 3})), Codes{});
  EXPECT_EQ(run(Vcast{.source = vector_of(f32, {k65536}), .shape = {0}, .broadcast = {0}}),
            Codes{});
  EXPECT_FALSE(status());
  const std::size_t huge = std::size_t{1} << 32;  // its square wraps to 0
  for (const Vcast& cast :
       {shaped({}, {}, {}), shaped({6}, six, {1, 6}), shaped({2, 3}, six, {3, 2}),
        shaped({5}, six, {5}), shaped({2}, {1, 2}, {2}, {0}), shaped({1}, {1}, {2}, {1}),
        shaped({1, 1}, {1}, {2, 1}, {0, 0}), shaped({1, 1}, {1}, {1, 1}, {}, {0, 0}),
        shaped({1, 1}, {1}, {1, 1}, {}, {0}), shaped({1, 1}, {1}, {2, 1}, {0}, {0, 1}),
        shaped({1, 1}, {1}, {huge, huge}, {0, 1})}) {
    EXPECT_TRUE(refuses(cast)) << testing::PrintToString(cast.shape);
  }
}

TEST_P(DeviceRules, FloatArithmeticRoundsOnceInAnyHostMode) {
  using enum Operator;
  for (const int host_mode : {FE_DOWNWARD, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(host_mode);
    EXPECT_EQ(calculate(add, f32, kOne, 0x33800000), kOne);  // a tie
    EXPECT_EQ(calculate(add, f32, kOne, 0x33800001), kOne + 1);
    EXPECT_EQ(calculate(sub, f32, kOne, 1), kOne);
    EXPECT_EQ(calculate(sub, f32, kOne, kOne), 0U);
    EXPECT_EQ(calculate(sub, f16, 0x8000, 0), 0x8000U);
    EXPECT_EQ(calculate(mul, f16, 0x8001, 0x3800), 0x8000U);
    EXPECT_EQ(calculate(mul, f32, 3, 0x3F000000), 2U);
    EXPECT_EQ(calculate(mul, bf16, 0x3FC0, 0xC000), 0xC040U);
    EXPECT_EQ(calculate(add, f32, 0xFFC00001, kOne), kNan);
    EXPECT_EQ(calculate(mul, f32, kInfinity, 0x80000000), kNan);
  }
  EXPECT_TRUE(refuses(Arithmetic{add, f64, {0}, {0}}));
  EXPECT_TRUE(refuses(Arithmetic{add, i4, {0}, {0}}));
  EXPECT_TRUE(refuses(Arithmetic{add, f16, {0x7BFF, 0}, {0x7BFF}}));
}

TEST_P(DeviceRules, FloatGovernsHalfArithmeticInGlobalMode) {
  using enum Operator;
  EXPECT_EQ(calculate(sub, f16, 0, 0x7C00), 0xFBFFU);
  EXPECT_EQ(calculate(sub, f16, 0x7C00, 0x7C00), 0U);
  EXPECT_EQ(calculate(add, f16, 0x7BFF, 0x4BFF), 0x7BFFU);  // just under the midpoint
  EXPECT_FALSE(status());
  EXPECT_EQ(calculate(add, f16, 0x7BFF, 0x4C00), 0x7BFFU);
  EXPECT_TRUE(status());
  EXPECT_EQ(calculate(add, bf16, 0x7F7F, 0x7F7F), 0x7F80U);
  EXPECT_EQ(calculate(add, f32, 0x7F7FFFFF, 0x7F7FFFFF), kInfinity);
  for (const SetCtrl& off : {SetCtrl{48, 48, 1}, SetCtrl{60, 60, 0}}) {
    restart();
    run(off);
    EXPECT_EQ(calculate(add, f16, 0x7BFF, 0x7BFF), 0x7C00U);
    EXPECT_EQ(calculate(sub, f16, 0x7C00, 0x7C00), 0x7E00U);
  }
  for (const Product product : {Product::atlas_a2, Product::atlas_a3}) {
    restart({product});
    EXPECT_EQ(calculate(add, bf16, 0x7F7F, 0x7F7F), 0x7F7FU);
  }
}

TEST_P(DeviceRules, IntGovernsIntegerArithmeticInEitherMode) {
  using enum Operator;
  for (const bool global : {true, false}) {
    set_bit(60, global);
    for (const bool on : {false, true}) {
      set_bit(53, on);
      EXPECT_EQ(calculate(add, i8, 127, 1), on ? 0x7FU : 0x80U);
      EXPECT_EQ(calculate(sub, u16, 0, 1), on ? 0U : 0xFFFFU);
      EXPECT_EQ(calculate(mul, i32, 0x10000, 0xFFFF0000), on ? 0x80000000U : 0U);
      EXPECT_EQ(calculate(mul, i64, kLeastI64, kAll), on ? kLeastI64 - 1 : kLeastI64);
      EXPECT_EQ(calculate(mul, u64, kAll, kAll), on ? kAll : 1U);
    }
  }
  EXPECT_FALSE(status());
}

TEST_P(DeviceRules, StatusIsStickyForEachCoreAndClearedForAll) {
  restart({Product::atlas_training});
  run(vcast_of(f32, i16, {k65536}));     // invalid, not overflow
  run(vcast_of(f32, f16, {kInfinity}));  // likewise
  EXPECT_EQ(execute(GetFloatStatus{addr_of(5)}).addr, Codes(8, 5));
  run(vcast_of(f32, f16, {k65536}), 3);
  run(vcast_of(f32, f16, {kOne}), 3);
  EXPECT_FALSE(status(0));
  const Outcome got = execute(GetFloatStatus{addr_of(5)});
  EXPECT_EQ(got.result, addr_of(0));
  EXPECT_EQ(got.addr, Codes(8, kOne));
  EXPECT_TRUE(refuses(ClearFloatStatus{vector_of(f32, Codes(7))}));
  EXPECT_TRUE(refuses(ClearFloatStatus{vector_of(i32, Codes(8))}));
  EXPECT_TRUE(refuses(GetFloatStatus{{f32, {7}, Codes(8)}}));
  EXPECT_TRUE(status(3));
  const Outcome cleared = execute(ClearFloatStatus{{f32, {2, 4}, Codes(8, kOne)}}, 1);
  EXPECT_EQ(cleared.result, addr_of(0));
  EXPECT_EQ(cleared.addr, Codes(8, kOne));
  EXPECT_FALSE(status(3));

  restart();
  set_bit(48, true);
  cast(f32, f16, k65536);
  EXPECT_EQ(execute(GetFloatStatus{addr_of(0)}).addr, Codes(8, kOne));
  run(ClearFloatStatus{addr_of(0)});
  EXPECT_EQ(ctrl(), 0x1001000000000008U);
}

}  // namespace
}  // namespace castcheck::device_rules
