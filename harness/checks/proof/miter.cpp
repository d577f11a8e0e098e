#include "harness/checks/proof/miter.h"

#include "harness/checks/proof/golden/golden.h"
#include "harness/checks/proof/golden/text.h"
#include "model/format.h"

namespace castcheck {
namespace {

using verilog::literal;
using verilog::slice;

std::string any_of_terms(const std::vector<std::string>& terms) {
  return terms.empty() ? "1'b0" : fmt::format("({})", fmt::join(terms, " || "));
}

class MiterWriter {
 public:
  MiterWriter(const Design& design, const Conversion& cell, const Policy& policy)
      : design_(design),
        cell_(cell),
        policy_(policy),
        input_bits_(info(cell.from).bits),
        output_bits_(info(cell.to).bits),
        judges_flags_(design.has(PortRole::flags) && !policy.ignore_flags) {}

  std::string write(const Question& question) {
    write_dut();
    write_stream(question.stream);
    std::string goal = "1'b1";
    if (question.goal != Question::Goal::unknown) {
      add_prediction("right", {cell_, expectation_under(policy_, cell_)});
      body_.bit("is_open", policy_.strict ? "1'b0" : "right_is_open");
      goal =
          question.goal == Question::Goal::wrong ? wrong_answer(question) : bound_input(question);
    }
    return fmt::format(
        "{}module castcheck_miter(input clock, input [{}:0] x, input [31:0] mode,\n"
        "    input [31:0] random, output found, output [{}:0] answer);\n{}"
        "  assign answer = {{got, {}}};\n  assign found = is_asked && {};\nendmodule\n",
        goldens_, input_bits_ - 1, output_bits_ + 7, body_.text,
        judges_flags_ ? "got_flags" : "8'h0", goal);
  }

 private:
  void write_dut() {
    const int unread = design_.missing_padding(PortRole::in, cell_.from);
    const int unwritten = design_.missing_padding(PortRole::out, cell_.to);
    body_.line(fmt::format("wire [{}:0] dut_out;", output_bits_ - unwritten - 1));
    body_.line("wire [7:0] got_flags;");
    body_.line(fmt::format(
        "castcheck_dut dut(.clock(clock), .in({}), .round(mode), .random(random), .out(dut_out), "
        ".flags(got_flags));",
        slice("x", unread, input_bits_ - unread)));
    body_.vector("got", output_bits_, verilog::joined({"dut_out", literal(unwritten, 0)}));
    body_.bit("has_no_padding", unread == 0 ? "1'b1" : slice("x", 0, unread) + " == 0");
  }

  std::string mode_is_among(const std::string& signal, bool any_mode) const {
    if (!design_.has(PortRole::round)) return "1'b1";
    std::vector<std::string> terms;
    for (const auto& [mode, code] : design_.wiring.round_codes) {
      if (any_mode || mode == cell_.round) terms.push_back(signal + " == " + literal(32, code));
    }
    return any_of_terms(terms);
  }

  // xN is the input of N cycles ago.
  void write_stream(Question::Stream stream) {
    const unsigned latency = design_.wiring.latency;
    body_.vector("x0", input_bits_, "x");
    body_.vector("mode0", 32, "mode");
    std::vector<std::string> terms = {"has_no_padding",
                                      mode_is_among(fmt::format("mode{}", latency), false)};
    for (unsigned age = 0; age < latency; ++age) {
      body_.line(fmt::format("reg [{}:0] x{};", input_bits_ - 1, age + 1));
      body_.line(fmt::format("reg [31:0] mode{};", age + 1));
      body_.line(fmt::format("always @(posedge clock) {{x{0}, mode{0}}} <= {{x{1}, mode{1}}};",
                             age + 1, age));
      terms.push_back(mode_is_among(fmt::format("mode{}", age), stream == Question::Stream::any));
      if (stream == Question::Stream::steady)
        terms.push_back(fmt::format("x{} == x{}", age, age + 1));
    }
    body_.vector("operand", input_bits_, fmt::format("x{}", latency));
    body_.bit("is_asked", fmt::to_string(fmt::join(terms, " && ")));
  }

  void add_golden(const std::string& name, const Conversion& cell, const Rules& rules,
                  const std::string& input) {
    goldens_ += golden_module("castcheck_" + name, cell, rules);
    body_.line(fmt::format(
        "wire [{1}:0] {0}; wire [4:0] {0}_raised; wire {0}_is_open; wire [2:0] {0}_class;\n"
        "  castcheck_{0} {0}_circuit({2}, {0}, {0}_raised, {0}_is_open, {0}_class);",
        name, info(cell.to).bits - 1, input));
  }

  // Also writes NAME_flags, and NAME_is_given: whether the answer has its value.
  void add_prediction(const std::string& name, const Prediction& prediction) {
    std::string input =
        "operand & " + literal(input_bits_, code_mask(cell_.from) & ~prediction.ignored_bits);
    std::string raised = name + "_raised";
    if (prediction.first) {
      add_golden(name + "_first", *prediction.first, rules_of(*prediction.first), input);
      input = name + "_first";
      raised = fmt::format("({} | {}_first_raised)", raised, name);
    }
    add_golden(name, prediction.cell, prediction.expectation.rules, input);
    body_.vector(name + "_flags", 5,
                 fmt::format("{} & ~{} | {}", raised, literal(5, prediction.expectation.withheld),
                             literal(5, prediction.spurious)));
    const int padding = policy_.strict ? 0 : info(cell_.to).padding_bits;
    std::string same = fmt::format("{} == {}", slice("got", padding, output_bits_ - padding),
                                   slice(name, padding, output_bits_ - padding));
    if (!policy_.strict && rules_of(cell_).nan == NanRule::any) {
      same += fmt::format(" || (({}) && ({}))", verilog_is_nan(cell_.to, "got"),
                          verilog_is_nan(cell_.to, name));
    }
    body_.bit(name + "_is_given", same);
  }

  std::string flags_are(const std::string& flags) const {
    return judges_flags_ ? "got_flags == " + flags : "1'b1";
  }

  static std::string class_is_among(const CaseClasses& classes) {
    std::vector<std::string> terms;
    for (std::size_t i = 0; i < classes.size(); ++i) {
      if (classes[i]) terms.push_back("right_class == " + literal(3, i));
    }
    return any_of_terms(terms);
  }

  std::string in_scope(const Excuse& excuse) const {
    std::vector<std::string> ranges;
    for (const Interval& range : excuse.inputs) {
      ranges.push_back(fmt::format("(operand >= {} && operand <= {})", literal(64, range.first),
                                   literal(64, range.last)));
    }
    return class_is_among(excuse.classes) + (ranges.empty() ? "" : " && " + any_of_terms(ranges));
  }

  std::string gives_excused_answer(const Excuse& excuse) {
    if (excuse.prediction) {
      const std::string name = fmt::format("predicted{}", ++predictions_);
      add_prediction(name, *excuse.prediction);
      std::vector<std::string> flags = {flags_are(name + "_flags")};
      if (excuse.prediction->is_exact) flags.push_back(flags_are("right_flags"));
      if (!excuse.prediction->is_exact && excuse.fault == Fault::value) flags = {"1'b1"};
      return name + "_is_given && " + any_of_terms(flags);
    }
    std::vector<std::string> listed;
    for (const Sample& answer : excuse.answers) {
      listed.push_back(fmt::format(
          "(operand == {} && got == {} && {})", literal(64, answer.input), literal(64, answer.got),
          flags_are(answer.flags ? literal(8, *answer.flags) : "right_flags")));
    }
    return listed.empty() ? "1'b1" : any_of_terms(listed);
  }

  std::string is_new(Fault fault, const CaseClasses& classes, const std::vector<Excuse>& excuses) {
    std::vector<std::string> excused;
    for (const Excuse& excuse : excuses) {
      if (excuse.fault != fault || (excuse.classes & classes).none()) continue;
      excused.push_back(fmt::format("({} && {})", in_scope(excuse), gives_excused_answer(excuse)));
    }
    return fmt::format("wrong_{} && {} && !{}", fault == Fault::value ? "value" : "flags",
                       class_is_among(classes), any_of_terms(excused));
  }

  std::string wrong_answer(const Question& question) {
    body_.bit("wrong_value", "!is_open && !right_is_given");
    body_.vector("bound_flags", 8,
                 fmt::format("is_open ? right_flags & {} : 8'hFF",
                             literal(8, never_open_flags(cell_, 0xFF))));
    body_.bit("wrong_flags", judges_flags_
                                 ? "!wrong_value && ((got_flags ^ right_flags) & bound_flags) != 0"
                                 : "1'b0");
    return any_of_terms({is_new(Fault::value, question.wrong_values, question.excuses),
                         is_new(Fault::flags, question.wrong_flags, question.excuses)});
  }

  std::string bound_input(const Question& question) const {
    std::vector<std::string> free = {"is_open"};
    for (const Excuse& excuse : question.excuses) {
      if (excuse.fault == Fault::value && excuse.takes_any_answer())
        free.push_back(in_scope(excuse));
    }
    return '!' + any_of_terms(free);
  }

  const Design& design_;
  Conversion cell_;
  const Policy& policy_;
  int input_bits_;
  int output_bits_;
  bool judges_flags_;
  verilog::Body body_;
  std::string goldens_;
  int predictions_ = 0;
};

}  // namespace

std::string miter_modules(const Design& design, const Conversion& cell, const Policy& policy,
                          const Question& question) {
  return MiterWriter(design, cell, policy).write(question);
}

}  // namespace castcheck
