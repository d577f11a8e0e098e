#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "harness/cases/scenarios/random_steps.h"
#include "harness/checks/device/transcript.h"
#include "harness/tests/support.h"
#include "model/hash.h"
#include "model/paths.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Field by field, so that the round trip is not judged by the writer that it tests.
auto fields(const SetSaturationFlag& o) { return std::tie(o.flag, o.enable); }
auto fields(const GetSaturationFlag& o) { return std::tie(o.flag); }
auto fields(const SetCtrl& o) { return std::tie(o.first, o.last, o.value); }
auto fields(const GetCtrl& o) { return std::tie(o.first, o.last); }
auto fields(const ResetCtrl& o) { return std::tie(o.first, o.last); }
auto fields(const Astype& o) {
  return std::tie(o.from, o.to, o.source, o.round, o.saturate, o.mask, o.layout, o.merge);
}
auto fields(const Vcast& o) {
  return std::tie(o.source, o.to, o.shape, o.round, o.saturate, o.cast, o.unsigned_mode,
                  o.broadcast, o.transpose);
}
auto fields(const Arithmetic& o) { return std::tie(o.op, o.format, o.left, o.right); }
auto fields(const AllocFloatStatus&) { return std::tie(); }
auto fields(const ClearFloatStatus& o) { return std::tie(o.addr); }
auto fields(const GetFloatStatus& o) { return std::tie(o.addr); }
auto fields(const PeekStatus&) { return std::tie(); }
auto fields(const Overflows& o) { return std::tie(o.source, o.real, o.imaginary, o.target); }
auto fields(const Tiling& o) { return std::tie(o.helper, o.format, o.x, o.y); }
auto fields(const IsFloatEqual& o) { return std::tie(o.format, o.a, o.b); }

bool same_step(const Step& a, const Step& b) {
  const auto same_as_b = [&b]<class Kind>(const Kind& operation) {
    const Kind* other = std::get_if<Kind>(&b.operation);
    return other != nullptr && fields(operation) == fields(*other);
  };
  return a.core == b.core && std::visit(same_as_b, a.operation);
}

Scenario seeded_scenario(std::uint64_t seed) {
  Random random{seed};
  const Choose choose = choices_from(random);
  Scenario scenario{choose_setup(choose)};
  for (int i = 0; i < 40; ++i) {
    scenario.steps.push_back(i % 5 == 4 ? choose_scalar_step(choose)
                                        : choose_device_step(scenario.setup, choose));
  }
  return scenario;
}

void expect_round_trip(const Scenario& scenario) {
  reference::Device device(scenario.setup);
  std::vector<Outcome> answers;
  for (const Step& step : scenario.steps) answers.push_back(device.execute(step));
  const Script script = parse_script(write_script(scenario, answers));
  EXPECT_EQ(script.setup.product, scenario.setup.product);
  EXPECT_EQ(script.setup.cores, scenario.setup.cores);
  EXPECT_EQ(script.setup.start, scenario.setup.start);
  ASSERT_EQ(script.lines.size(), scenario.steps.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    SCOPED_TRACE(step_text(scenario.steps[i]));
    ASSERT_TRUE(same_step(script.lines[i].step, scenario.steps[i]));
    const Observed& observed = script.lines[i].observed.value();
    EXPECT_EQ(observed.refused, answers[i].refusal.has_value());
    EXPECT_EQ(observed.result.value_or(std::vector<std::uint64_t>{}), answers[i].result.codes);
    EXPECT_EQ(observed.addr.value_or(std::vector<std::uint64_t>{}), answers[i].addr);
  }
}

std::string script_error(std::string_view text) {
  try {
    parse_script(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "no error";
}

std::size_t mismatched_lines(std::string_view text, bool strict = false) {
  return run_script(parse_script(text), {strict}, nullptr, [](const std::string&) {})
      .mismatched_lines;
}

TEST(RandomSteps, ReachEveryOperationPathAndProduct) {
  std::set<std::pair<std::size_t, bool>> accepted_and_refused;
  std::set<std::tuple<bool, Format, Format>> paths;
  std::set<Product> products;
  int clears_that_matter = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Scenario scenario = seeded_scenario(seed);
    products.insert(scenario.setup.product);
    reference::Device device(scenario.setup);
    for (const Step& step : scenario.steps) {
      const reference::Status before = device.cores()[0].status;
      const bool is_refused = device.execute(step).refusal.has_value();
      if (device.cores()[0].status < before) ++clears_that_matter;
      accepted_and_refused.emplace(step.operation.index(), is_refused);
      if (is_refused) continue;
      if (const auto* cast = std::get_if<Astype>(&step.operation)) {
        paths.emplace(true, cast->from, cast->to);
      }
      const auto* cast = std::get_if<Vcast>(&step.operation);
      if (cast != nullptr && cast->cast == CastKind::cast_signed) {
        paths.emplace(false, cast->source.format, cast->to);
      }
    }
  }
  EXPECT_EQ(accepted_and_refused.size(), 2 * std::variant_size_v<Operation>);
  EXPECT_EQ(paths.size(), astype_paths().size() + vcast_paths().size());
  EXPECT_EQ(products.size(), kProductCount);
  EXPECT_GT(clears_that_matter, 40);
}

TEST(RandomSteps, TakeTheLeastAndTheGreatestChoices) {
  const Choose zeros = [](std::uint64_t) { return 0; };
  const Choose greatest = [](std::uint64_t most) { return most; };
  EXPECT_EQ(write_script({choose_setup(zeros), {choose_device_step({}, zeros)}}),
            "version 1\nproduct ascend950 cores=1\nget_ctrl_spr 0 63\n");
  EXPECT_EQ(step_text(choose_device_step(choose_setup(greatest), greatest)), "peek_status core=4");
}

TEST(DeviceScript, GeneratedStepsAndAnswersReadBack) {
  for (std::uint64_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    expect_round_trip(seeded_scenario(seed));
  }
}

TEST(DeviceScript, NonsenseReadsBack) {
  const std::uint64_t all = ~std::uint64_t{0};
  const Tensor odd{Format::boolean, {all, 0, 3}, {2, all}};
  expect_round_trip(
      {{},
       {{SetCtrl{INT_MIN, INT_MAX, all}, UINT32_MAX},
        {Astype{.from = Format::e3m2, .mask = {}, .layout = -7}},
        {Astype{.source = std::vector<std::uint64_t>(65, 0x7F800001)}},
        {Vcast{.source = odd, .broadcast = {9, 9}, .transpose = {1, 0}}},
        {Vcast{}},
        {ClearFloatStatus{}},
        {GetFloatStatus{odd}},
        {Overflows{
            {DataType::Kind::complex, Format::i4}, all, 3, {DataType::Kind::other, Format::u8}}},
        {Overflows{.imaginary = 1}},
        {Tiling{.format = Format::hif8, .x = 0x80, .y = 0x100}}}});
}

TEST(DeviceScript, ReadsWhatPeopleType) {
  const Script script = parse_script(
      "\xEF\xBB\xBF# title\r\n\r\nPRODUCT Atlas-A2 CORES = 2\r\n"
      "\tSet_Ctrl_Spr(48, 48, 0b1)  // pasted\r"
      "ASTYPE half DT_INT8 [1.5, 0x1p1, 0x7C00*2, 0.1] Round=CAST_FLOOR layout=one core=1=>[0 1]");
  EXPECT_EQ(script.setup.product, Product::atlas_a2);
  ASSERT_EQ(script.lines.size(), 2U);
  EXPECT_TRUE(same_step(script.lines[0].step, {SetCtrl{48, 48, 1}}));
  Astype cast{
      Format::f16, Format::i8, {0x3E00, 0x4000, 0x7C00, 0x7C00, 0x2E66}, DeviceRound::floor};
  cast.source.resize(128);
  cast.layout = 1;
  EXPECT_TRUE(same_step(script.lines[1].step, {cast, 1}));
  EXPECT_EQ(script.lines[1].number, 5U);
  EXPECT_THAT(script.lines[1].notes, ElementsAre(HasSubstr("read as 0x2E66")));
  EXPECT_THAT(script.lines[1].observed.value().result.value(), ElementsAre(0, 1));
}

TEST(DeviceScript, NumbersWithOneReadingAreRead) {
  const Script script =
      parse_script("vcast f32 f16 [1e5,2,-2E3, 1E+2, 3.0E00, -0x1p0, 0X3F800000] core=01");
  EXPECT_THAT(std::get<Vcast>(script.lines.at(0).step.operation).source.codes,
              ElementsAre(0x47C35000, 0x40000000, 0xC4FA0000, 0x42C80000, 0x40400000, 0xBF800000,
                          0x3F800000));
  EXPECT_EQ(script.lines[0].step.core, 1U);
}

TEST(DeviceScript, ErrorsNameTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"asstype f32 f16 1", "astype"},
      {"astype f32 f16", "list of values is missing"},
      {"astype f32 f16 1 2", "unexpected '2'"},
      {"astype f32 f16 [1 2", "no closing ]"},
      {"astype f32 f16 [1*65]", "do not fit a register"},
      {"astype f32 f16 1 rounding=rint", "unknown attribute"},
      {"astype f32 f16 1 round=rint round=odd", "twice"},
      {"astype f32 f16 1 mask=12", "64 hex digits"},
      {"vcast f32 f16 [[1] [2]]", "do not nest"},
      {"vcast f32 f16 [40,000]", "leading zero"},
      {"vcast f16 f32 3E00", "write 0x3E00 for bits, or 3.0E00 for the number"},
      {"vcast f16 f32 1.5 => 3e000000", "hex or a power of ten"},
      {"vcast f32 f16 [1 1E5]", "hex or a power of ten"},
      {"vcast bf16 f32 1e10*2", "hex or a power of ten"},
      {"vcast f32 f16 0 => 0X00", "unknown digit"},
      {"vcast f16 f32 -0x3C00", "bits have no sign"},
      {"vcast f32 f16 [1,5 2,5]", "part of a number"},
      {"vcast f32 f16 [nan(0x1)]", "plain values"},
      {"vcast f32 f16 [6*0 1]", "repeats 0 times"},
      {"vcast f32 f16 inf => 1.#INF", "write inf or nan"},
      {"set_ctrl_spr 0 63 0010", "leading zero"},
      {"get_ctrl_spr 010 63", "leading zero"},
      {"set_ctrl_spr 0 63 1000000000000008", "hex or decimal"},
      {"add u8 256 1", "out of the format's range"},
      {"add u8 0x100 1", "0x0 to 0xFF"},
      {"peek_status core=-1", "core must be"},
      {"peek_status =>", "needs a result"},
      {"=> 1", "name is missing"},
      {"set_ctrl_spr 48 48 1 => 1", "no result"},
      {"product atlas-a2", "before its first operation"},
      {"\x1B[1mpeek_status", "colour codes"},
      {"version 2", "newer castcheck"},
      {"add u8 [0*8388608] 1", "at most 8,388,608 elements"},
      {"astype f32 f16 1 elements=99999999999", "at most 8,388,608 elements"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(script_error(std::string("peek_status\n\n") + line),
                testing::AllOf(testing::StartsWith("line 3: "), HasSubstr(cause)));
  }
  EXPECT_THAT(script_error("product ascend950 cores=0"), HasSubstr("at least 1 core"));
  EXPECT_THAT(script_error("product ascend950 cores=4097"), HasSubstr("4,096"));
  EXPECT_THAT(script_error(std::string("p\0e\0", 4)), HasSubstr("UTF-16 without its byte order"));
  EXPECT_THAT(script_error(std::string(kMostScriptBytes + 1, '\n')), HasSubstr("64 MiB"));
}

TEST(DeviceScript, VerifiesWhatALineGives) {
  for (const char* right :
       {"astype f32 i32 [1.5 2.5 9] => [2 2]", "astype f32 f64 1 => refused", "astype f32 f64 1",
        "overflows complex64:f16 f32 0 => refused", "set_ctrl_spr 48 48 1 => ok",
        "vcast i32 i16 -1 cast=cast_unsigned => 65535",
        "vcast i8 f16 [1 2 3 4 5 6] shape=[2 3] transpose=[1 0] => [1 4 2 5 3 6]"}) {
    EXPECT_EQ(mismatched_lines(right, true), 0U) << right;
  }
  for (const char* wrong :
       {"astype f32 i32 [1.5 2.5] => [2 3]", "astype f32 i32 0 => [0*65]", "astype f32 f64 1 => ok",
        "astype f32 f16 1 => refused", "vcast f32 f16 [1 2] => [1]", "add f32 0 0 => -0.0",
        "clear_float_status [1*8] => addr=[0*8]"}) {
    EXPECT_EQ(mismatched_lines(wrong), 1U) << wrong;
  }
}

TEST(DeviceCommand, TheExamplesPassOnBothEngines) {
  const test::Outcome ran = test::Scratch().sh(
      "for script in \"$SOURCE\"/examples/device/*.txt; do for engine in reference impl; do "
      "castcheck device --strict --engine $engine \"$script\" || exit; done; done");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("i16 [2 32767 -25536 25536]"));
  EXPECT_THAT(ran.out, HasSubstr("CAST off"));
  EXPECT_THAT(ran.out, HasSubstr("f32 [17279.0 32767.0 16522.0 -32768.0 "));
  EXPECT_THAT(ran.out, HasSubstr("overflow is set on core 2"));
}

TEST(DeviceCommand, ExitStatusTellsAMismatchFromABadScript) {
  const test::Scratch scratch;
  scratch.write("open.txt", "floor_div i32 -7 2 => -4\n");
  EXPECT_EQ(scratch.sh("castcheck device - < open.txt").status, 2);
  const test::Outcome strict = scratch.sh("castcheck device --strict open.txt");
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.out, HasSubstr("expected FFFFFFFD (-3), got FFFFFFFC (-4)"));

  scratch.write("bad.txt", "peek_status\nfloor_div i32 7\n");
  const test::Outcome bad = scratch.sh("castcheck device bad.txt");
  EXPECT_EQ(bad.status, 2);
  EXPECT_EQ(bad.out, "");
  EXPECT_EQ(bad.err, "castcheck: bad.txt: line 2: the divisor is missing\n");
  EXPECT_EQ(scratch.sh("echo '# nothing' | castcheck device -").status, 2);
}

}  // namespace
}  // namespace castcheck
