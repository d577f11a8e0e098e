#include <gmock/gmock.h>

#include "castcheck/profiles.h"
#include "model/cells.h"
#include "model/definitions.h"
#include "model/format.h"
#include "model/profiles.h"
#include "model/rules.h"

namespace castcheck {
namespace {

TEST(Descriptors, HaveOneNameHoweverTheyAreSpelled) {
  const TemporaryFormats forgotten;
  EXPECT_EQ(parse_format("e5m6:bias=15:low=subnormal:nan=ieee"), parse_format("e5m6:nan=ieee"));
  EXPECT_EQ(name(parse_format("e5m6:pad=2:bias=12:nan=ieee")), "e5m6:nan=ieee:bias=12:pad=2");
  EXPECT_EQ(parse_format("e8m10:nan=ieee:pad=13"), Format::tf32);
  EXPECT_EQ(parse_format("uint12"), parse_format("u12"));
  EXPECT_EQ(parse_format("i1"), Format::boolean);
  EXPECT_TRUE(is_signed_integer(parse_format("int1")));
  EXPECT_NE(parse_format("e8m23:nan=ieee"), Format::f32);
  EXPECT_EQ(element_size(parse_format("e5m3:nan=none")), 2U);
  EXPECT_EQ(element_size(parse_format("i33")), 8U);
}

TEST(Descriptors, AreRefusedWithTheCause) {
  for (const auto& [text, cause] :
       std::vector<std::pair<const char*, const char*>>{{"e0m3:nan=none", "exponent"},
                                                        {"e12m3:nan=none", "exponent"},
                                                        {"e5m53:nan=none", "52"},
                                                        {"e11m52:nan=ieee:pad=1", "64"},
                                                        {"e5m0:nan=ieee", "mantissa"},
                                                        {"ue4m3:nan=negzero", "negzero"},
                                                        {"e4m3:nan=ones:low=normal", "low=normal"},
                                                        {"e1m2:nan=ieee", "normal"},
                                                        {"e11m3:nan=none", "f64"},
                                                        {"e5m2:nan=ieee:bias=1100", "f64"},
                                                        {"e5m6", "nan"},
                                                        {"e5m6:nan=ieee:colour=red", "colour"},
                                                        {"int65", "64"},
                                                        {"u0", "64"}}) {
    EXPECT_THAT([&text = text] { parse_format(text); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause)))
        << text;
  }
}

TEST(Descriptors, HaveKeysThatDoNotDependOnWhatCameBefore) {
  const auto key_after = [](const char* earlier) {
    const TemporaryFormats forgotten;
    parse_format(earlier);
    return stable_key(parse_format("e5m6:nan=ones"));
  };
  EXPECT_EQ(key_after("f32"), key_after("e2m2:nan=none"));
}

TEST(Profiles, ResolveBaseThenFieldsThenRulesInOrder) {
  const TemporaryProfiles forgotten;
  const Profile chip =
      define_profile({"chip",
                      {{"base", "x86"}, {"nan_to_int", "zero"}},
                      {{{"to", "signed"}, {"round", "trunc floor"}, {"nan_to_int", "max"}},
                       {{"from", "f16"}, {"nan_to_int", "msb"}},
                       {{"option", "quiet"}, {"sat", "true"}, {"flags", "false"}}}});
  using enum Format;
  EXPECT_EQ(rules_of({f32, u8, Round::trunc, false, chip}).nan_to_int, NanToInt::zero);
  EXPECT_EQ(rules_of({f32, i8, Round::rint, false, chip}).nan_to_int, NanToInt::zero);
  EXPECT_EQ(rules_of({f32, i8, Round::floor, false, chip}).nan_to_int, NanToInt::max);
  EXPECT_EQ(rules_of({f16, i8, Round::floor, false, chip}).nan_to_int, NanToInt::msb);
  EXPECT_EQ(rules_of({f32, i8, Round::rint, false, chip}).int_overflow, IntOverflow::indefinite);
  const Profile with_options = parse_profile("chip+quiet+daz");
  EXPECT_EQ(with_options, parse_profile("chip+daz+quiet"));
  EXPECT_TRUE(rules_of({f32, i8, Round::rint, true, with_options}).flush_in);
  EXPECT_FALSE(rules_of({f32, i8, Round::rint, true, with_options}).flags);
  EXPECT_TRUE(rules_of({f32, i8, Round::rint, false, with_options}).flags);
  EXPECT_TRUE(rules_of({f32, i8, Round::rint, true, chip}).flags);
}

TEST(Profiles, AStoredDefinitionMustBeTheOneInUse) {
  const TemporaryProfiles forgotten;
  const ProfileDefinition chip{"chip", {{"nan", "ones"}}};
  adopt_profile(chip);
  EXPECT_NO_THROW(adopt_profile(chip));
  EXPECT_THROW(adopt_profile({"chip", {{"nan", "zero"}}}), ForeignProfile);
  EXPECT_THROW(adopt_profile({"riscv", {{"nan", "zero"}}}), ForeignProfile);
}

}  // namespace
}  // namespace castcheck
