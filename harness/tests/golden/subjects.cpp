#include "harness/tests/golden/subjects.h"

#include "harness/cases/platform_cells.h"
#include "model/hash.h"
#include "model/profiles.h"
#include "model/text.h"
#include "reference/tests/any_format.h"

namespace castcheck::test {
namespace {

class SubjectMaker {
 public:
  explicit SubjectMaker(std::size_t descriptors) : profiles_(shipped_variants()) {
    for (const FormatInfo& row : kFormats) formats_.push_back(row.format);
    for (std::size_t i = 0; i < descriptors; ++i) {
      const rc::Random seed({i, 0, 0, 0});
      formats_.push_back(parse_format(
          i % 8 == 0 ? (i % 16 == 0 ? "int" : "uint") + std::to_string(1 + random_.below(64))
                     : host::any_float_descriptor()(seed, rc::kNominalSize).value()));
    }
    for (int i = 0; i < 64; ++i) {
      ProfileDefinition definition{"random" + std::to_string(i)};
      for (const RuleField& field : kRuleFields) {
        // Flags are nearly always worth checking.
        if (field.name != "flags")
          definition.fields[std::string(field.name)] = pick(words_of(field.values));
      }
      profiles_.push_back(define_profile(definition));
    }
  }

  void add_pair(Format from, Format to, int cells) {
    for (int i = 0; i < cells; ++i) {
      const Round mode = kStandardRounds[subjects_.size() % (kStandardRounds.size() - 1)];
      Policy policy;
      if (random_.below(8) == 0) policy.tininess = Tininess::before;
      policy.notexact = random_.below(4) == 0;
      subjects_.push_back({{from, to, mode, random_.below(3) == 0, pick(profiles_)}, policy});
    }
  }

  // Each format is a target of a wide source, and the source of any other.
  void add_each_format(int cells) {
    for (const Format format : formats_) {
      add_pair(pick(std::vector{Format::f64, Format::f32, Format::bf16}), format, cells);
      add_pair(format, pick(formats_), cells);
    }
  }

  void add_cells(const std::vector<Conversion>& cells) {
    for (const Conversion& cell : cells) {
      if (!is_stochastic(cell.round)) subjects_.push_back({cell});
    }
  }

  std::vector<Subject> take() { return std::move(subjects_); }

 private:
  template <class Choice>
  Choice pick(const std::vector<Choice>& choices) {
    return choices[random_.below(choices.size())];
  }

  Random random_{1};
  std::vector<Format> formats_;
  std::vector<Profile> profiles_;
  std::vector<Subject> subjects_;
};

}  // namespace

std::vector<Subject> spread_of_subjects() {
  SubjectMaker maker(10);
  maker.add_cells(cells_of({.round = {Round::hybrid}}));
  for (const Format format : {Format::f64, Format::f16}) maker.add_pair(format, format, 4);
  maker.add_pair(Format::f32, parse_format("ue4m2:nan=ieee:low=normal"), 2);
  maker.add_pair(Format::f32, Format::dlfloat16, 6);
  maker.add_each_format(2);
  return maker.take();
}

std::vector<Subject> every_subject() {
  SubjectMaker maker(180);
  maker.add_each_format(6);
  maker.add_cells(platform_cells());
  maker.add_cells(standard_cells());
  return maker.take();
}

}  // namespace castcheck::test
