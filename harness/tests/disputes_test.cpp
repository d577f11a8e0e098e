// What a device may refuse or leave open, where it may start, and wrong devices that abuse that.
#include <gmock/gmock.h>

#include "harness/checks/device/checker.h"
#include "harness/judge/play.h"
#include "harness/targets/builtin.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

// Of the script's last line.
Outcome last_outcome(const std::string& script) {
  return expected_outcomes(scenario_of(parse_script(script))).back();
}

Comparison last_comparison(const std::string& script, bool strict = false) {
  return compare_log({strict}, parse_script(script)).back();
}

TEST(Disputes, SayWhoRefuses) {
  for (const auto& [script, who] : std::initializer_list<std::pair<const char*, const char*>>{
           {"reset_ctrl_spr 45 45", "documents"},
           {"set_ctrl_spr 59 60 1", "Ascend C"},
           {"reset_ctrl_spr 59 60", "Ascend C"},
           {"set_ctrl_spr 6 7 3\nset_ctrl_spr 8 8 1", "PyPTO"},
           {"set_ctrl_spr 6 10 24", "PyPTO"},
           {"product atlas-a2\nset_saturation_flag CAST off", "PyPTO"},
           {"product atlas-a3\nget_saturation_flag FLOAT", "PyPTO"},
           {"astype f16 i32 1 saturate=off", "documents"},
           {"vcast f32 f16 1 saturate=on", "documents"},
           {"vcast f32 i8 1", "documents"},
           {"product atlas-a2\nvcast f32 i16 1 round=truncwithoverflow", "verifier"},
           {"vcast i32 i16 1 cast=cast_unsigned", "verifier"},
           {"vcast bf16 u16 1 cast=bitcast", "verifier"},
           {"vcast i8 f16 1 unsigned_mode=si2si", "documents"},
           {"vcast i8 f16 1 unsigned_mode=si2si cast=cast_unsigned", "documents"},
           {"vcast f32 f16 1 shape=[1 1 1]", "documents"},
           {"vcast f32 f16 1 shape=[]", "documents"},
           {"vcast f32 f16 1 shape=[1 1] transpose=[1 0]", "verifier"}}) {
    const Outcome outcome = last_outcome(script);
    ASSERT_FALSE(outcome.refusal || outcome.disputes.empty()) << script;
    EXPECT_THAT(outcome.disputes[0].text, testing::HasSubstr(who)) << script;
    EXPECT_FALSE(last_comparison(script + std::string(" => refused"), true).fault) << script;
  }
  for (const std::string agreed :
       {"set_ctrl_spr 45 45 1", "set_ctrl_spr 6 10 22", "set_ctrl_spr 6 8 7\nset_ctrl_spr 9 10 1",
        "set_ctrl_spr 9 10 3\nset_ctrl_spr 6 8 1", "set_ctrl_spr 6 10 31\nset_ctrl_spr 48 48 1",
        "vcast f32 i16 1 round=truncwithoverflow", "vcast i8 f16 1 cast=cast_unsigned",
        "vcast f32 i32 1 cast=bitcast", "vcast i32 i16 1 unsigned_mode=ui2ui",
        "vcast f32 f16 1 shape=[1 1] transpose=[0 1]"})
    EXPECT_TRUE(last_comparison(agreed + " => refused").fault) << agreed;
  for (const std::string refused :
       {"astype f16 i32 1 saturate=on", "product atlas-a2\nget_saturation_flag INT",
        "product atlas-a2\nvcast f32 e5m2 1", "vcast f32 i32 1 cast=bitcast unsigned_mode=si2si"})
    EXPECT_TRUE(last_comparison(refused + " => ok").fault) << refused;
}

TEST(Disputes, ARefusalChangesNothingAndAnAnswerIsJudged) {
  EXPECT_FALSE(last_comparison("set_ctrl_spr 59 60 1 => refused\nget_ctrl_spr 59 60 => 2").fault);
  EXPECT_TRUE(last_comparison("set_ctrl_spr 59 60 1 => refused\nget_ctrl_spr 59 60 => 1").fault);
  EXPECT_TRUE(last_comparison("set_ctrl_spr 59 60 1 => ok\nget_ctrl_spr 59 60 => 2").fault);
  EXPECT_FALSE(last_comparison("vcast f32 e5m2 1e6 => refused\npeek_status => 0").fault);
  EXPECT_TRUE(last_comparison("vcast f32 i8 3 => 4").fault);
}

TEST(OpenDeviceResults, AreOpenNoFurtherThanTheRulesSay) {
  const std::string a2 = "product atlas-a2\n";
  for (const std::string& open : std::initializer_list<std::string>{
           "astype bf16 e8m0 -inf => 0xFE", "astype e8m0 bf16 0x00 => 0x0040",
           "vcast f32 i8 1.5 => 1", "vcast i64 f16 2049 round=trunc => 2050",
           "vcast i32 bf16 257 cast=cast_unsigned => 258", a2 + "vcast f32 f32 -0.25 => 0",
           a2 + "vcast f32 f32 0 => -0.0", "kernel_ceil_align u8 250 16 => 255",
           "kernel_ceil_div u64 18446744073709551615 2 => 9223372036854775808",
           "kernel_ceil_div i32 -8 3 => -2"}) {
    EXPECT_EQ(last_comparison(open).counts, Counts{.open = 1}) << open;
    EXPECT_TRUE(last_comparison(open, true).fault) << open;
  }
  for (const std::string& wrong : std::initializer_list<std::string>{
           "astype bf16 e8m0 -2 => 0x00", "astype bf16 e8m0 nan => 0xFE", "vcast f32 i8 2 => 1",
           "vcast f32 i8 300 => 0", "vcast f32 i16 1.5 => 1", "vcast f32 f32 -0.25 => 0",
           a2 + "vcast f32 f32 -0.25 => -1", a2 + "vcast f32 f32 1 => -1",
           a2 + "vcast f32 f32 0 => raw:0x100000000", a2 + "vcast f32 f32 0 cast=bitcast => -0.0",
           "kernel_ceil_div u32 7 2 => 3", "kernel_ceil_align u8 240 16 => 255"})
    EXPECT_TRUE(last_comparison(wrong).fault) << wrong;
}

// A right device that refuses whatever it may, until a test spoils it.
struct Simulator : BuiltinTarget {
  std::function<std::optional<Start>(Start)> begins_at = [](Start start) { return start; };
  bool may_refuse = true;
  bool refusal_takes_effect = false;
  reference::Device device;

  std::vector<std::string> variants() const override { return {}; }
  bool may_refuse_disputed() const override { return may_refuse; }

  bool start_device(const DeviceSetup& setup, std::size_t /*variant*/) override {
    const std::optional<Start> start = begins_at(setup.start);
    if (start) device = reference::Device({setup.product, setup.cores, *start});
    return start.has_value();
  }

  std::optional<Outcome> execute(const Step& step) override {
    device.refuse_disputed(!refusal_takes_effect);
    const Outcome outcome = device.execute(step);
    return outcome.disputes.empty() ? outcome : refused("disputed");
  }

  // By the kernel checks on ascend950, and the board's.
  Results judged() {
    std::vector<CheckGroup> groups;
    add_kernel_groups(groups);
    return check_scenarios(*this, {.strict = true}, Suite::device, [&](ScenarioSink& sink) {
      for (const CheckGroup& group : {groups.front(), groups.back()})
        group.run(sink, {Level::quick});
    });
  }
};

std::vector<std::string> causes_in(const Results& results) {
  std::vector<std::string> causes;
  for (const auto& entry : results.findings)
    causes.push_back(entry.second.cause.fits() ? entry.second.cause.id : "unknown");
  return causes;
}

TEST(Simulators, MayRefuseWhatIsDisputedButTheBuiltInMayNot) {
  Simulator simulator;
  const Results results = simulator.judged();
  EXPECT_THAT(causes_in(results), IsEmpty());
  EXPECT_EQ(results.checks.at({Suite::device, "board measurements from Huawei PyPTO"}).counts,
            Counts{.passed = 6 * 128 + 14});
  simulator.may_refuse = false;
  EXPECT_THAT(causes_in(simulator.judged()), Contains("refuses"));
}

TEST(Simulators, FailIfARefusalTakesEffect) {
  Simulator simulator;
  simulator.refusal_takes_effect = true;
  EXPECT_THAT(causes_in(simulator.judged()), testing::Not(IsEmpty()));
}

TEST(Simulators, WithOneStartAreBroughtToTheOthers) {
  for (const Start own : {Start::reset, Start::kernel}) {
    Simulator simulator;
    simulator.begins_at = [own](Start start) {
      return start == own ? std::optional(own) : std::nullopt;
    };
    const Results results = simulator.judged();
    EXPECT_THAT(causes_in(results), IsEmpty());
    EXPECT_EQ(suite_totals(results, Suite::device).counts.unchecked, 0U);
  }
}

TEST(Simulators, ThatResetToTheirStartFailWithoutAnyCast) {
  struct : Simulator {
    std::optional<Outcome> execute(const Step& step) override {
      if (is_one_of<Astype, Vcast, Arithmetic>(step.operation)) return std::nullopt;
      const auto* reset = std::get_if<ResetCtrl>(&step.operation);
      const Outcome outcome = device.execute(step);
      if (reset != nullptr && !outcome.refusal && reset->first == 48 &&
          device.setup().start != Start::reset)
        device.execute({SetCtrl{48, 48, 1}, step.core});
      return outcome;
    }
  } simulator;
  EXPECT_THAT(causes_in(simulator.judged()), Contains("ctrl-resets-to-start"));
}

TEST(Simulators, WithAWrongStartAreToldWhich) {
  Simulator simulator;
  simulator.begins_at = [](Start start) {
    return start == Start::compiled ? Start::kernel : start;
  };
  EXPECT_THAT(causes_in(simulator.judged()),
              ElementsAre("start:compiled=kernel", "start:compiled=kernel"));
}

}  // namespace
}  // namespace castcheck
