// What checking found. Results merge in any order to the same total, so one type serves a work
// unit, a shard and a whole campaign.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "castcheck/types.h"
#include "model/cells.h"
#include "reports/answer_digest.h"
#include "reports/calls.h"
#include "reports/interval.h"
#include "reports/proof.h"

namespace castcheck {

// Each input is counted once, however often and on however many instruction sets it ran.
struct Counts {
  std::uint64_t passed = 0;
  std::uint64_t mismatched = 0;
  std::uint64_t open = 0;       // the profile accepts any answer
  std::uint64_t known = 0;      // wrong, within a known deviation
  std::uint64_t unchecked = 0;  // no answer, because the target had failed

  std::uint64_t answered() const { return passed + mismatched + open + known; }
  std::uint64_t total() const { return answered() + unchecked; }
  Counts& operator+=(const Counts& other);
  friend bool operator==(const Counts&, const Counts&) = default;
};

// What a target answered for one input.
struct Sample {
  std::uint64_t input = 0;
  std::uint64_t got = 0;
  std::optional<Flags> flags;
  std::uint32_t random = 0;  // R, in a mode with given bits

  std::uint32_t hash() const {
    return answer_hash(input, got, (flags ? *flags : kNoFlags) + random * 0x9E3779B1U);
  }
  friend auto operator<=>(const Sample&, const Sample&) = default;
};

// Samples are kept by the lowest hash of their input, which makes the choice independent of order.
inline constexpr std::size_t kMismatchSampleSize = 64;
inline constexpr std::size_t kReportedMismatches = 32;  // of a finding that has more than that
inline constexpr std::size_t kMatchSampleSize = 1024;
void keep_sample(std::vector<Sample>& samples, std::size_t size);

struct ClassResult {
  Counts counts;
  std::uint64_t open_differing = 0;    // open answers other than the built-in one
  std::optional<Sample> open_example;  // the simplest of those
  std::uint32_t open_hash = 0;         // of the open answers and NaNs with other bits or flags
  std::uint64_t open_varying = 0;      // open inputs that got another answer in another position
  // Wrong inputs that this work unit had borrowed, and that their own unit counts too.
  std::uint64_t borrowed = 0;
  std::optional<std::uint64_t> open_builtin;  // for the example's input, once all results are in
};

// Under `stochastic`, the least bias that the tests would have seen. 1 or more if they could see
// none.
struct BiasReach {
  std::uint64_t draws = 0;  // answers that could have been either neighbour
  double overall = 1;       // in all of them
  double regional = 1;      // in any one sign, range or quarter of the step
};

struct CellResult {
  bool supported = true;
  bool enumerated = true;  // the inputs were distinct, so their count can show a full sweep
  bool flags_checked = false;
  std::uint64_t inputs_hash = 0;  // a sum over the inputs; 0 in a sweep and in older reports
  std::array<ClassResult, kCaseClassCount> classes;
  std::vector<CaseClass> unreached;  // that the cell has, and a file's inputs did not
  std::vector<Sample> matches;       // evidence for diagnosis, kept only where the cell has a fault
  BiasReach bias_reach;
  std::optional<Proof> proof;  // the counts are of what was simulated beside it

  ClassResult& of(CaseClass case_class) { return classes[static_cast<std::size_t>(case_class)]; }
  Counts counts() const;
  // The solver finished, and nothing is wrong that is not known.
  bool is_solved() const {
    return proof && proof->state == Proof::State::finished && counts().mismatched == 0;
  }
};

enum class Coverage : std::uint8_t { exhaustive, sampled, unsupported, not_run, proved };
Coverage coverage(const Conversion& cell, const CellResult& result);

// Only fuzzing has `parser`.
enum class Suite : std::uint8_t { conversion, device, scalar, parser, block };

enum class Fault : std::uint8_t {
  value,
  flags,
  accumulated_flags,
  position,  // right in one place of a buffer, wrong in another
  overrun,   // went outside its buffers, or changed its input
  crash,     // died by a signal, or exited
  hang,
  bad_reply,  // answered short, or reported an error
  bias,       // under `stochastic`, takes one neighbour too often
  scale,      // of a block; a wrong element under it is a `value`
};

// Where the share of the larger magnitude does not fit.
struct Bias {
  std::string where;  // "over negative inputs"
  std::uint64_t draws = 0;
  double share = 0;
  double due = 0;

  double amount() const { return share - due; }
};

// An answer near a witness, for a plot. The values are filled in with the finding's description.
struct NearbyAnswer {
  std::uint64_t input = 0;
  std::uint64_t expected = 0;
  std::uint64_t got = 0;
  std::string input_text;
  std::string expected_text;
  std::string got_text;
};

// Whether a finding's replay was seen to fail, in a new process.
enum class Replayed : std::uint8_t {
  unstated,
  confirmed,
  not_tried,
  not_reproduced,
  case_only,     // a saved case would fail, but the command that is given in its place did not
  command_only,  // and the other way round
};

// One lane of a block, as values in text. An element is shown as what it dequantizes to.
struct ShownLane {
  std::string input;  // a dequantizer's is the element itself
  std::string expected;
  std::string got;
  bool wrong = false;
};

// The block of a finding. Of a long one, the lanes around the one at fault.
struct ShownBlock {
  std::vector<ShownLane> lanes;
  std::uint64_t first_lane = 0;
  std::uint64_t length = 0;    // of the whole block; 0 if the finding has none
  std::string largest;         // "40E00000 (7.0), in lane 3"
  std::string expected_scale;  // "7F (1.0)"
  std::string got_scale;       // empty if the target gives none
  std::string element;         // the one at fault, with what was expected and given
  std::string place;           // in the call or the file
};

struct Witness {
  Sample answer;
  std::uint64_t expected = 0;
  Flags expected_flags = 0;
  std::string variant;             // the instruction set, if the target has several
  std::optional<SavedCall> call;   // only where the input alone is not enough
  std::size_t index = 0;           // of the input in that call
  std::vector<SavedCall> earlier;  // only where that call is not enough either
  std::string detail;              // what happened, for faults other than a wrong answer
  std::string script;              // for a check, its saved case, in place of an input
  std::vector<NearbyAnswer> nearby;
  Replayed replayed = Replayed::unstated;
  bool right_when_repeated = false;  // its call, made twice or in another new process
  std::vector<Bias> biases;          // of Fault::bias; the one that says most comes first
  int bias_bits = 0;                 // and it is within 2^-bias_bits
  ShownBlock block;
};

inline constexpr std::size_t kNearbyEachSide = 6;

// Only a wrong value makes a plot.
inline bool has_wrong_value(Fault fault, const Witness& witness) {
  return fault == Fault::value ||
         (fault == Fault::position && witness.answer.got != witness.expected);
}

// Twice as many pieces are kept while merging, since work units cut intervals apart.
inline constexpr std::size_t kReportedIntervals = 64;
inline constexpr std::size_t kIntervalPieces = 2 * kReportedIntervals;
// However finely shards divide a sweep, a slice has whole multiples of so many inputs.
inline constexpr std::uint64_t kLeastFineSlice = 1 << 16;

struct FindingKey {
  Suite suite = Suite::conversion;
  Conversion cell;
  CaseClass case_class = CaseClass::exact;
  std::string check;  // in place of the cell and class, for every suite but the first
  Fault fault = Fault::value;
  std::size_t part = 0;  // from 1, for a part of a finding that is split

  friend auto operator<=>(const FindingKey&, const FindingKey&) = default;
};

inline FindingKey whole_of(FindingKey key) {
  key.part = 0;
  return key;
}

// Ends a story that unrelated bugs may share.
inline constexpr char kToldApartByMarks = '*';

// What accounts for a finding's wrong answers.
struct Cause {
  std::string id;  // such as "through:f32"; empty if nothing does
  std::string text;
  std::uint64_t mismatches = 0;  // of the finding, on which it was tested
  std::uint64_t mismatches_explained = 0;
  std::uint64_t matches = 0;  // of the cell or check, on which it was tested
  std::uint64_t matches_explained = 0;
  // It gives each tested answer to the bit and flag, right ones too, so it can vouch for others.
  bool predicts_all = false;
  bool examined = false;  // on all answers, and not on the samples that a finding keeps
  bool joint = false;     // it is two faults, both of which these answers need

  std::string scope;                // the inputs to which the id is limited, in words
  std::vector<std::string> rivals;  // in words: others that no tested answer tells from it
  std::string remedy;               // flags under which every tested answer of the cell is right

  // For grouping: what is wrong, in any cell; other stories that would do as well; and, where the
  // story is not enough, hashes of which one bug's findings share some.
  std::string story;
  std::vector<std::string> alike;
  std::vector<std::uint32_t> marks;

  // Only a cause that fits is named as the cause.
  bool fits() const {
    return !id.empty() && mismatches_explained == mismatches && matches_explained == matches;
  }

  // Only such a one is worth a mention.
  bool nearly_fits() const {
    return !id.empty() && 10 * mismatches_explained >= 9 * mismatches &&
           10 * matches_explained >= 9 * matches;
  }
};

// A part's count is not exact where some wrong answers could not be tested. The bits add up.
enum class Bound : std::uint8_t { exact, at_least, at_most, about };

constexpr Bound operator|(Bound a, Bound b) {
  return static_cast<Bound>(static_cast<int>(a) | static_cast<int>(b));
}

struct Finding {
  std::uint64_t count = 0;
  Witness witness;
  std::vector<Interval> intervals;  // every input that was tried in them is wrong
  bool intervals_cut = false;
  std::vector<Sample> mismatches;  // evidence; all of them, up to kMismatchSampleSize
  AnswerDigest digest;
  std::uint64_t unanswered = 0;  // inputs that count as known along with a known failure

  // The rest is written once all results are in.
  Cause cause;
  // One for each cause, if there are several. The first has the finding's own witness.
  std::vector<Finding> parts;
  Bound bound = Bound::exact;
  std::string input_text;  // the witness's value
  std::string between;     // its neighbours in the target format
  std::string expected_text;
  std::string got_text;
  std::string replay;
  std::string known_note;  // why a deviation that was recorded here does not cover it
};

// A check of any suite but the first, such as "astype f32 -> f16 rint".
struct CheckKey {
  Suite suite = Suite::device;
  std::string name;

  friend auto operator<=>(const CheckKey&, const CheckKey&) = default;
};

// The bits of CTRL that the device matrix varies. Setting s has kSettingBits[i] equal to bit i of
// s.
inline constexpr std::array<int, 5> kSettingBits = {48, 50, 53, 59, 60};
inline constexpr std::size_t kSettingCount = 32;

enum class Mark : char { passed = 'p', refused = 'r', failed = 'F', not_checked = '-' };

struct CheckResult {
  Counts counts;  // of result elements and refusals; `unchecked` is of whole scenarios
  // For the device matrix, a Mark for each setting with no `saturate` argument, then for each with
  // it off, then on. `refused` means rightly so.
  std::string settings;
  std::uint32_t open_hash = 0;  // of the open answers other than the built-in ones
  // For arithmetic, by product: a Mark for each setting, or '.' for one that the product lacks.
  std::map<std::string, std::string> product_settings;

  // Of the block suite, whose counts are of scales and elements.
  std::uint64_t blocks = 0;
  std::uint64_t zero_signs = 0;  // zeros of the wrong sign, which count as passed unless strict
  // An exhaustive pass is in `sweep_parts`, of which `swept_parts` were answered in full.
  std::uint64_t sweep_parts = 0;
  std::uint64_t swept_parts = 0;

  bool is_exhaustive() const { return sweep_parts > 0 && swept_parts == sweep_parts; }
};

struct DeviationUse {
  bool exercised = false;     // an input ran on which it should have shown
  std::uint64_t matched = 0;  // wrong answers that it covers
  // Findings that it recorded in a run like this one, and that are gone or have changed.
  std::uint64_t outdated = 0;
  bool from_elsewhere = false;  // it matched nothing, but this run is not like the recorded one
};

struct Results {
  std::map<Conversion, CellResult> cells;
  std::map<CheckKey, CheckResult> checks;
  std::map<FindingKey, Finding> findings;
  std::map<FindingKey, Finding> excused;  // by known deviations
  // Of a part of a campaign: what a deviation's digest may cover, once all parts are in.
  std::map<FindingKey, Finding> held;
  std::map<std::size_t, DeviationUse> deviations;  // by index in the policy
  std::uint64_t curated_vectors = 0;
  std::map<std::string, double> seconds;  // of one core, by pair of formats or by check

  Counts& counts_of(const FindingKey& key);
  // A finding, or a part of one.
  Finding& at(const FindingKey& key);
  const Finding& at(const FindingKey& key) const { return const_cast<Results&>(*this).at(key); }
};

// Few mantissa bits, an exponent near 0, a positive sign: the easiest input to reason about.
bool is_simpler(Format format, std::uint64_t a, std::uint64_t b);

void merge(Results& into, Results from);

// Takes in what a second look at some inputs of `counted` found wrong, and still counts each once.
void merge_second_look(const Conversion& cell, Results& counted, Results second_look);

// Counts each borrowed input once. For results that are whole.
void return_borrowed_inputs(Results& results);

// Adds the answers of `from`, which are of the same key, and keeps the better witness.
void merge_finding(Format source, Finding& into, Finding from);

// The largest part takes up the difference between the parts' counts and the finding's. False if
// there was one.
bool balance_parts(std::uint64_t total, std::vector<Finding>& parts);

// Of a finding that is split. It fits only if every part's does.
Cause joined_cause(const std::vector<Finding>& parts);

// Gives the finding these parts and their joined cause, or just the cause of the only one.
void set_parts(Finding& finding, std::vector<Finding> parts);
// One that is not split is its own one part.
std::vector<Finding> take_parts(Finding& finding);

// Sorts the pieces and keeps the first `limit`, marking any cut.
void keep_intervals(Finding& finding, std::size_t limit);

// Joins the pieces that touch, and keeps the first kReportedIntervals.
void join_intervals(Finding& finding);

}  // namespace castcheck
