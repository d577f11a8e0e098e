// The two devices against each other, on random sequences of operations.
#include "impl/device/device.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <sstream>

#include "castcheck/reference.h"
#include "harness/cases/scenarios/random_steps.h"
#include "harness/checks/device/transcript.h"
#include "harness/judge/compare.h"
#include "harness/targets/builtin.h"
#include "harness/tests/properties/generators.h"
#include "model/format.h"
#include "reference/decode.h"
#include "reference/device/device.h"

namespace castcheck::properties {
namespace {

// The built-in device gives the reference's answer even where that is open.
constexpr Policy kBindOpenResults{.strict = true};

using ScriptEngine = std::function<std::optional<Outcome>(const Step&)>;

std::uint64_t draw_choice(std::uint64_t most) {
  const bool any_word = most == ~std::uint64_t{0};
  return *rc::gen::resize(rc::kNominalSize, any_word
                                                ? rc::gen::arbitrary<std::uint64_t>()
                                                : rc::gen::inRange<std::uint64_t>(0, most + 1));
}

std::string outcome_difference(const Outcome& expected, const Outcome& got) {
  std::string difference = compare(kBindOpenResults, expected, got).difference;
  const bool has_result = !expected.refusal && !expected.result.shape.empty();
  if (difference.empty() && has_result && expected.result != got.result) {
    difference = "the result has another format or shape";
  }
  return difference;
}

// Runs steps on the device under test, and keeps them for the script that a failure prints.
class RecordedDevice {
 public:
  RecordedDevice(const DeviceSetup& setup, ScriptEngine engine)
      : history_{setup}, engine_(std::move(engine)) {}

  void check(const Step& step, const Outcome& expected) {
    history_.steps.push_back(step);
    answers_.push_back(expected);
    const std::string difference = outcome_difference(expected, engine_(step).value());
    if (difference.empty()) return;
    const std::string script = "# Replay with: castcheck device --engine impl --strict SCRIPT\n" +
                               write_script(history_, answers_) + "# " + difference + "\n";
    RC_FAIL(script);
  }

  // A probe changes nothing, so the script needs only one that fails.
  void probe(const Step& step, const Outcome& expected) {
    check(step, expected);
    history_.steps.pop_back();
    answers_.pop_back();
  }

 private:
  Scenario history_;
  std::vector<Outcome> answers_;
  ScriptEngine engine_;
};

class StepCommand : public rc::state::Command<reference::Device, RecordedDevice> {
 public:
  explicit StepCommand(Step step) : step_(std::move(step)) {}

  void apply(reference::Device& model) const override { model.execute(step_); }

  void run(const reference::Device& before, RecordedDevice& device) const override {
    reference::Device model = before;
    device.check(step_, model.execute(step_));
    for (std::uint32_t core = 0; core < model.cores().size(); ++core) {
      for (const Step& probe : {Step{GetCtrl{}, core}, Step{PeekStatus{}, core}}) {
        device.probe(probe, model.execute(probe));
      }
    }
  }

  void show(std::ostream& out) const override { out << step_text(step_); }

 private:
  Step step_;
};

using MakeEngine = ScriptEngine (*)(const DeviceSetup&);

rc::detail::TestResult check_sequences(MakeEngine make_engine) {
  const auto property = [make_engine] {
    const DeviceSetup setup = choose_setup(draw_choice);
    RecordedDevice device(setup, make_engine(setup));
    rc::state::check(reference::Device(setup), device, [setup](const reference::Device&) {
      return rc::gen::exec([setup]() -> std::shared_ptr<const StepCommand::CommandType> {
        return std::make_shared<StepCommand>(choose_device_step(setup, draw_choice));
      });
    });
  };
  // A sequence has dozens of steps, so there are fewer of them than of other properties' cases.
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = std::max(1, parameters.maxSuccess / 10);
  return rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
}

ScriptEngine built_in_device(const DeviceSetup& setup) {
  return [device = impl::Device(setup)](const Step& step) mutable { return device.execute(step); };
}

// Its clear_float_status gives the right answer, and from any core but 0 clears nothing.
ScriptEngine forgetful_device(const DeviceSetup& setup) {
  return [device = impl::Device(setup)](const Step& step) mutable {
    const bool forgets = std::holds_alternative<ClearFloatStatus>(step.operation) && step.core != 0;
    return forgets ? impl::Device(device).execute(step) : device.execute(step);
  };
}

TEST(DeviceSequences, AgreeOnResultsCtrlAndStatus) {
  const rc::detail::TestResult result = check_sequences(built_in_device);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST(DeviceSequences, AFailureShrinksToAScriptThatReplays) {
  rc::detail::FailureResult failure;
  ASSERT_TRUE(check_sequences(forgetful_device).match(failure));
  const std::string text = failure.description.substr(failure.description.find("# Replay"));
  SCOPED_TRACE(text);
  const Script script = parse_script(text);

  ASSERT_EQ(script.lines.size(), 3U) << "an overflow, the clear, and the probe";
  EXPECT_TRUE(std::holds_alternative<ClearFloatStatus>(script.lines[1].step.operation));
  EXPECT_TRUE(std::holds_alternative<PeekStatus>(script.lines[2].step.operation));
  const auto mismatches = [&](MakeEngine make_engine) {
    struct : BuiltinTarget {
      ScriptEngine engine;
      std::optional<Outcome> execute(const Step& step) override { return engine(step); }
    } target;
    target.engine = make_engine(script.setup);
    return run_script(script, kBindOpenResults, &target, [](const auto&) {}).mismatched_lines;
  };
  EXPECT_EQ(mismatches(forgetful_device), 1U);
  EXPECT_EQ(mismatches(built_in_device), 0U);
}

RC_GTEST_PROP(ScalarHelpers, AgreeOnGeneratedOperands, ()) {
  const Step step = choose_scalar_step(draw_choice);
  RecordedDevice({}, built_in_device({})).check(step, reference::Device().execute(step));
}

constexpr std::uint64_t kLargestHif8AsF32 = 0x47000000;

// The domain is every cell and every finite input, but for one value: `hybrid` takes f32 32768,
// the largest hif8, up to infinity. Out of range into an integer shows as invalid.
RC_GTEST_PROP(ScalarHelpers, AFiniteValueThatFitsNeverOverflows, ()) {
  const Conversion cell = *any_cell();
  const Flags out_of_range = is_float(cell.to) ? kOverflow : kInvalid;
  reference::Device model({.cores = 1});
  bool any_fits = false;
  for (const Code& input : *inputs_for(cell)) {
    const Overflows question{{.format = cell.from}, input.bits, 0, {.format = cell.to}};
    if (!reference::decode(cell.from, input.bits).is_finite()) continue;
    if (model.execute({question}).result.codes.at(0) != 0) continue;
    any_fits = true;
    const bool is_exception = cell.round == Round::hybrid && cell.from == Format::f32 &&
                              (input.bits & 0x7FFFFFFF) == kLargestHif8AsF32;
    const bool overflowed = (reference::convert(cell, input.bits).flags & out_of_range) != 0;
    RC_ASSERT(overflowed == is_exception);
  }
  RC_PRE(any_fits);
}

TEST(ScalarHelpers, HybridOverflowsOnTheLargestValueThatFits) {
  const Conversion cell{Format::f32, Format::hif8, Round::hybrid, false, Profile::ascend};
  const Overflows question{{.format = cell.from}, kLargestHif8AsF32, 0, {.format = cell.to}};
  EXPECT_EQ(reference::Device().execute({question}).result.codes.at(0), 0U);
  EXPECT_NE(reference::convert(cell, kLargestHif8AsF32).flags & kOverflow, 0);
  EXPECT_EQ(reference::convert(cell, kLargestHif8AsF32 - 1).flags & kOverflow, 0);
}

}  // namespace
}  // namespace castcheck::properties
