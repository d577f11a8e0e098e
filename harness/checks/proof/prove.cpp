#include "harness/checks/proof/prove.h"

#include <fmt/format.h>

#include <bit>

#include "harness/cases/inputs.h"
#include "harness/checks/elements/ways.h"
#include "harness/checks/proof/excuses.h"
#include "harness/checks/proof/solver.h"
#include "harness/judge/known.h"
#include "harness/targets/buffers.h"
#include "model/names.h"
#include "reports/recorded.h"

namespace castcheck {
namespace {

using Goal = Question::Goal;
using Stream = Question::Stream;

// As many as a finding and a deviation can list.
constexpr std::size_t kMostListed = kMismatchSampleSize;

class CellProof {
 public:
  CellProof(Target& target, const Circuit& circuit, const Exercise& sample)
      : target_(target),
        circuit_(circuit),
        sample_(sample),
        cell_(sample.cells.front()),
        policy_(sample.policy),
        solver_(circuit, cell_, policy_),
        known_(excuses_for(cell_, policy_)),
        excuses_(known_.exact) {}

  Results run() {
    results_ = exercise(target_, sample_);
    try {
      proof_.state = search();
    } catch (const Obstacle& obstacle) {
      proof_.obstacle = obstacle.what();
    } catch (const TargetFailure& failure) {
      proof_.obstacle = std::string("the simulation failed: ") + failure.what();
      proof_.counterexamples.push_back(last_simulated_);
    }
    simulate_counterexamples();
    results_.cells[cell_].proof = std::move(proof_);
    return std::move(results_);
  }

 private:
  struct WrongAnswer {
    FindingKey key;
    Sample answer;
  };

  Proof::State search() {
    if (!circuit_.obstacle().empty()) throw Obstacle(circuit_.obstacle());
    require_no_unknown_answer();
    add_inputs_that_deviations_name();
    if (solver_.solve({}).empty()) {
      if (has_wrong_answers()) {
        throw Obstacle(
            "the solver finds no wrong answer, and the simulation does; Yosys and Verilator read "
            "the code differently");
      }
    } else {
      require_answers_by_the_input_alone();
      settle_each_class();
      if (is_refuted_ || finds_wrong_stream()) return Proof::State::refuted;
    }
    if (solver_.solve({Goal::bound, Stream::any, excuses_}).empty())
      throw Obstacle("no input is left to prove, outside the open cases and the known deviations");
    return Proof::State::finished;
  }

  void require_no_unknown_answer() {
    const std::vector<Codes> found = solver_.solve({Goal::unknown});
    if (found.empty()) return;
    proof_.counterexamples.push_back(found[0][0]);
    throw Obstacle("an output is x or undriven, such as for the input " +
                   hex_code(cell_.from, found[0][0]));
  }

  bool has_wrong_answers() const { return !results_.findings.empty() || !results_.excused.empty(); }

  void require_answers_by_the_input_alone() const {
    for (const auto* findings : {&results_.findings, &results_.excused}) {
      for (const auto& entry : *findings) {
        if (!depends_on_calls(entry.first)) continue;
        throw Obstacle(has_answer(entry.first.fault)
                           ? "an answer depends on the cycles around it; check --latency"
                           : "the simulation failed");
      }
    }
  }

  // So that one without digests, which the level may never meet, can go stale.
  void add_inputs_that_deviations_name() {
    Policy by_hand = policy_;
    std::erase_if(by_hand.known, [](const Deviation& known) { return !known.digests.empty(); });
    for (const std::uint64_t input : KnownInCell(cell_, by_hand).telling_inputs()) {
      if (input <= code_mask(cell_.from)) proof_.counterexamples.push_back(input);
    }
  }

  // The input is held until its answer comes, as in a steady question.
  WrongAnswer confirmed(std::uint64_t input) {
    const reference::Result expected = expected_result(policy_, cell_, input);
    const bool has_flags = judged_support(target_, cell_, policy_).element_flags;
    CallBuffers& buffers = CallBuffers::of_this_thread();
    last_simulated_ = input;
    buffers.call(target_, cell_, {0, has_flags ? FlagsMode::per_element : FlagsMode::none},
                 to_bytes(cell_.from, {&input, 1}), to_bytes(cell_.to, {&expected.bits, 1}),
                 circuit_.design().wiring.latency + 1);
    const Sample answer{input, load_element(buffers.output(), element_size(cell_.to), 0),
                        has_flags ? std::optional(buffers.flags()[0]) : std::nullopt};
    if (const std::optional<Fault> fault = judge(policy_, cell_, expected, answer))
      return {{.cell = cell_, .case_class = expected.case_class, .fault = *fault}, answer};
    throw unconfirmed(input);
  }

  Obstacle unconfirmed(std::uint64_t input) const {
    return Obstacle{fmt::format(
        "the solver finds the input {} wrong, and the simulation does not; {}Yosys and Verilator "
        "may read the code differently",
        hex_code(cell_.from, input),
        circuit_.design().has(PortRole::clock)
            ? "its answer may depend on a state that is older than the latency, or "
            : "")};
  }

  std::vector<Sample> wrong_answers_of(const FindingKey& key, std::vector<Excuse> excuses,
                                       std::size_t most = kMostListed + 1) {
    Question question{Goal::wrong, Stream::steady, std::move(excuses), {}, {}};
    question.classes(key.fault) = class_alone(key.case_class);
    std::vector<Sample> answers;
    for (const Codes& inputs : solver_.solve(question, most)) {
      const WrongAnswer wrong = confirmed(inputs[0]);
      if (wrong.key != key) throw unconfirmed(inputs[0]);
      answers.push_back(wrong.answer);
    }
    return answers;
  }

  void settle_each_class() {
    Question rest{Goal::wrong, Stream::steady};
    const auto take = [&](const FindingKey& key) {
      auto is_left = rest.classes(key.fault)[static_cast<std::size_t>(key.case_class)];
      if (!is_left) return false;
      is_left = false;
      settle(key);
      return true;
    };
    for (const auto* findings : {&results_.findings, &results_.excused}) {
      for (const auto& entry : *findings) take(entry.first);
    }
    for (auto found = solver_.solve(rest); !found.empty(); found = solver_.solve(rest)) {
      if (!take(confirmed(found[0][0]).key)) throw unconfirmed(found[0][0]);
    }
  }

  void add_counterexamples(const std::vector<Sample>& answers) {
    for (const Sample& answer : answers) proof_.counterexamples.push_back(answer.input);
  }

  void excuse_listed(const FindingKey& key, std::vector<Sample> answers) {
    if (!answers.empty())
      excuses_.push_back({key.fault, class_alone(key.case_class), {}, std::move(answers)});
  }

  std::vector<Sample> new_among(std::vector<Sample> answers, const FindingKey& key) const {
    KnownInCell known(cell_, policy_);
    std::erase_if(answers, [&](const Sample& answer) {
      return known.covers(key.fault, key.case_class, answer);
    });
    return answers;
  }

  // Where the level shows many wrong answers, they stay the same as in `run`, so that one recorded
  // digest serves both.
  void settle(const FindingKey& key) {
    const auto about_key = [&](const std::vector<Excuse>& excuses) {
      return excuses_about(excuses, key.case_class, key.fault);
    };
    Surplus surplus{key.case_class, key.fault};
    const std::uint64_t in_the_level = wrong_answers(results_, key).count;
    const std::vector<Excuse> digests = about_key(known_.of_digests);
    if (!digests.empty() && in_the_level > 0) {
      leave_out(digests, surplus);
      return proof_.surpluses.push_back(surplus);
    }
    if (results_.findings.contains(key) && results_.findings.at(key).count > kMostListed) {
      is_refuted_ = surplus.has_unseen = true;
      return proof_.surpluses.push_back(surplus);
    }
    std::vector<Sample> answers;
    if (in_the_level <= kMostListed) {
      answers = wrong_answers_of(key, {});
      add_counterexamples(answers);
      if (answers.size() <= kMostListed) {
        is_refuted_ = is_refuted_ || !new_among(answers, key).empty();
        return excuse_listed(key, std::move(answers));
      }
      surplus.has_counterexamples = true;
    }
    if (answers.empty() || !about_key(excuses_).empty()) answers = wrong_answers_of(key, excuses_);
    if (!settles(key, std::move(answers), surplus)) {
      leave_out(about_key(known_.of_causes), surplus);
      if (!settles(key, wrong_answers_of(key, excuses_), surplus))
        throw Obstacle("the solver cannot be told of a known deviation");
    }
    proof_.surpluses.push_back(surplus);
  }

  void leave_out(const std::vector<Excuse>& scopes, Surplus& surplus) {
    excuses_.insert(excuses_.end(), scopes.begin(), scopes.end());
    surplus.left_out = true;
  }

  // The answers are beyond the excuses so far. False if they are all known, and there are more.
  bool settles(const FindingKey& key, std::vector<Sample> answers, Surplus& surplus) {
    const bool are_all = answers.size() <= kMostListed;
    if (const std::vector<Sample> fresh = new_among(answers, key); !fresh.empty()) {
      add_counterexamples(fresh);
      is_refuted_ = surplus.has_counterexamples = true;
      surplus.has_unseen = !are_all;
      if (!are_all) surplus.bounds = bounds_of(key, answers);
      return true;
    }
    if (are_all) excuse_listed(key, std::move(answers));
    return are_all;
  }

  // A range for each value of the top bit, that holds every wrong input; or none, if that takes
  // long.
  std::vector<Interval> bounds_of(const FindingKey& key, std::vector<Sample> answers) {
    constexpr int kMostTries = 6;
    constexpr std::size_t kInATry = 8;
    std::map<bool, Interval> by_top_bit;
    for (int tries = 0; tries < kMostTries; ++tries) {
      for (const Sample& answer : answers) {
        const std::uint64_t input = answer.input;
        Interval& range =
            by_top_bit.try_emplace(input > code_mask(cell_.from) / 2, Interval{input, input})
                .first->second;
        const int varying =
            static_cast<int>(std::bit_width((range.first ^ input) | (range.last ^ input)));
        const std::uint64_t low_bits = (std::uint64_t{1} << varying) - 1;
        range = {input & ~low_bits, input | low_bits};
      }
      std::vector<Excuse> excuses = excuses_;
      Excuse& within = excuses.emplace_back(Excuse{key.fault, class_alone(key.case_class)});
      for (const auto& entry : by_top_bit) within.inputs.push_back(entry.second);
      answers = wrong_answers_of(key, excuses, kInATry);
      if (answers.empty()) return within.inputs;
    }
    return {};
  }

  // Every input is right or known by itself, and may yet be spoilt by those that follow it.
  bool finds_wrong_stream() {
    if (solver_.solve({Goal::wrong, Stream::any, excuses_}).empty()) return false;
    const std::vector<Codes> found = solver_.solve({Goal::wrong, Stream::one_mode, excuses_});
    if (found.empty())
      throw Obstacle("an answer depends on the round port in later cycles; tie it if it is static");
    ConversionCase stream{{.cell = cell_, .inputs = found[0]}};
    if (target_.support(cell_).element_flags) stream.flags_mode = FlagsMode::per_element;
    of_stream_ = exercise_case(target_, stream, policy_, Evidence::probe);
    if (of_stream_.findings.empty()) throw unconfirmed(found[0][0]);
    return true;
  }

  void simulate_counterexamples() {
    sort_distinct(proof_.counterexamples);
    if (!proof_.counterexamples.empty()) {
      Codes inputs = proof_.counterexamples;
      inputs.insert(inputs.end(), sample_.inputs.begin(), sample_.inputs.end());
      sort_distinct(inputs);
      Exercise larger = sample_;
      larger.inputs = inputs;
      results_ = exercise(target_, larger);
    }
    merge(results_, std::move(of_stream_));
  }

  Target& target_;
  const Circuit& circuit_;
  const Exercise& sample_;
  Conversion cell_;
  const Policy& policy_;
  Solver solver_;
  KnownExcuses known_;
  std::vector<Excuse> excuses_;  // so far
  Results results_;
  Results of_stream_;
  Proof proof_;
  bool is_refuted_ = false;
  std::uint64_t last_simulated_ = 0;
};

}  // namespace

Results prove(Target& target, const Circuit& circuit, const Exercise& sample) {
  return CellProof(target, circuit, sample).run();
}

}  // namespace castcheck
