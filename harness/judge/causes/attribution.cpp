// Hands a cell's wrong answers out to the causes, and splits a finding that has several.
#include <algorithm>

#include "harness/cases/inputs.h"
#include "harness/judge/causes/call_causes.h"
#include "harness/judge/causes/diagnosis.h"
#include "harness/judge/causes/term_cause.h"
#include "harness/judge/judge.h"
#include "reports/cause_ids.h"

namespace castcheck {
namespace {

// Why an answer is wrong.
struct Label {
  enum class Kind : std::uint8_t { terms, unrepeatable, call, unknown };

  Kind kind = Kind::unknown;
  Aspect aspect = Aspect::values;
  std::vector<std::size_t> indices;  // of the terms, the cluster or the cause of calls

  friend auto operator<=>(const Label&, const Label&) = default;
};

// An input and its R.
using Question = std::pair<std::uint64_t, std::uint32_t>;

Question question_of(const Sample& answer) { return {answer.input, answer.random}; }

struct Member {
  Row row;
  Label label;
};

class Attribution {
 public:
  Attribution(const Diagnosis& diagnosis, const Explanations& list, const Diagnosis::Basis& basis)
      : diagnosis_(diagnosis),
        evidence_(*diagnosis.theory(Aspect::values).evidence),
        list_(list),
        basis_(basis) {}

  void run(const CellFindings& findings) {
    std::vector<std::vector<Member>> members;
    for (const auto& [key, finding] : findings)
      members.push_back(members_of(key, *finding, findings));
    for (const Aspect aspect : {Aspect::values, Aspect::flags}) cluster_unknown(aspect, members);
    describe_calls(members);
    remedy_ = remedy_for(evidence_);
    for (std::size_t i = 0; i < findings.size(); ++i)
      split(findings[i].first, *findings[i].second, members[i]);
  }

 private:
  Aspect aspect_of(const Row& row) const {
    return diagnosis_.theory(Aspect::values).is_wrong(row) ? Aspect::values : Aspect::flags;
  }

  // The terms that the answer needs, if they give it.
  std::optional<Label> label_by_theory(const Row& row) const {
    const Theory& theory = diagnosis_.theory(aspect_of(row));
    const std::optional<Theory::Blame> blame = theory.blame(row);
    if (!blame) return std::nullopt;
    Label label{Label::Kind::terms, theory.aspect};
    for (std::size_t i = 0; blame->together && i < theory.terms.size(); ++i) {
      if (i != blame->term && !theory.agrees(row, theory.predict(row, nullptr, &theory.terms[i])))
        label.indices.push_back(i);
    }
    label.indices.push_back(blame->term);
    return label;
  }

  // A sample does not say where in a call it was, and a row of the evidence does.
  Label label_of(const FindingKey& key, const Row& row, bool has_place) const {
    if (basis_.unsteady.in_one_call.has(row)) return {Label::Kind::unrepeatable};
    const bool of_position = key.fault == Fault::position;
    const Theory& theory = diagnosis_.theory(aspect_of(row));
    Row in_tail = row;
    in_tail.tail_width = 1;
    // A theory that gives an input one answer everywhere does not say why it got two.
    const bool tells_places_apart = !has_place && theory.predict(row) != theory.predict(in_tail);
    if (!of_position || tells_places_apart) {
      if (const std::optional<Label> label = label_by_theory(row)) return *label;
      if (const auto label = tells_places_apart ? label_by_theory(in_tail) : std::nullopt)
        return *label;
    }
    if (of_position || basis_.unsteady.between_calls.has(row)) return {Label::Kind::call};
    return {Label::Kind::unknown, theory.aspect};
  }

  // The finding's own samples, and the rows that it must have counted too.
  std::vector<Member> members_of(const FindingKey& key, const Finding& finding,
                                 const CellFindings& siblings) const {
    std::map<Question, Sample> sampled = {
        {question_of(finding.witness.answer), finding.witness.answer}};
    for (const Sample& sample : finding.mismatches) sampled.emplace(question_of(sample), sample);
    std::set<Question> elsewhere;
    for (const auto& [other, sibling] : siblings) {
      if (sibling == &finding) continue;
      for (const Sample& sample : sibling->mismatches) elsewhere.insert(question_of(sample));
    }
    const bool is_listed = sampled.size() >= finding.count || key.fault == Fault::position;
    const Fault fault = key.fault == Fault::accumulated_flags ? Fault::flags : key.fault;
    std::vector<Member> members;
    std::set<Question> found;
    for (const Row& row : evidence_.rows) {
      if (row.times == 0 || row.right.case_class != key.case_class ||
          judge(evidence_.policy, key.cell, row.right, row.answer) != fault) {
        continue;
      }
      const Question input = question_of(row.answer);
      const auto sample = sampled.find(input);
      const bool is_sample = sample != sampled.end() && sample->second == row.answer;
      if (is_sample) found.insert(input);
      if (is_sample || (!is_listed && (row.index || sample == sampled.end())))
        members.push_back({row, label_of(key, row, key.fault != Fault::position)});
    }
    // An input that is wrong by position too may or may not be counted here as well.
    if (members.size() > finding.count) {
      std::erase_if(members, [&](const Member& member) {
        return elsewhere.contains(question_of(member.row.answer)) &&
               !sampled.contains(question_of(member.row.answer));
      });
    }
    for (const auto& [input, sample] : sampled) {
      if (found.contains(input)) continue;
      const Row row = evidence_.row_of({sample, 1});
      members.push_back({row, label_of(key, row, false)});
    }
    // Only the witness has the call that such a part would need for its replay.
    const auto is_of_calls = [](const Member& one) { return one.label.kind == Label::Kind::call; };
    if (key.fault == Fault::position &&
        label_of(key, evidence_.row_of({finding.witness.answer}), false).kind !=
            Label::Kind::call &&
        std::any_of(members.begin(), members.end(), is_of_calls)) {
      for (Member& member : members) member.label = {Label::Kind::call};
    }
    return members;
  }

  void cluster_unknown(Aspect aspect, std::vector<std::vector<Member>>& members) {
    const Label unknown{Label::Kind::unknown, aspect};
    std::vector<Member*> lost;
    for (std::vector<Member>& of_one : members) {
      for (Member& member : of_one) {
        if (member.label == unknown) lost.push_back(&member);
      }
    }
    if (lost.empty()) return;
    // From the evidence where that can be, since it is the same in every shard.
    const Theory& theory = diagnosis_.theory(aspect);
    std::vector<Row> rows;
    std::copy_if(evidence_.rows.begin(), evidence_.rows.end(), std::back_inserter(rows),
                 [&](const Row& row) { return theory.is_wrong(row) && !theory.blame(row); });
    if (rows.empty()) {
      for (const Member* member : lost) rows.push_back(member->row);
      std::sort(rows.begin(), rows.end(),
                [](const Row& a, const Row& b) { return a.rank < b.rank; });
    }
    std::vector<Cluster>& clusters = clusters_[aspect] = clusters_of(evidence_, aspect, rows);
    for (Member* member : lost) {
      std::size_t index = clusters.size() - 1;
      while (index > 0 && member->row.rank < clusters[index].first_rank) --index;
      member->label.indices = {index};
    }
  }

  // A finding's own answers may say what its fault is. The others' are taken together, since a
  // class alone seldom tells one mechanism from another.
  void describe_calls(std::vector<std::vector<Member>>& members) {
    if (!evidence_.is_of_calls) return;
    call_causes_.resize(1);
    std::vector<Row> pooled;
    for (std::vector<Member>& of_one : members) {
      std::vector<Row> rows;
      for (const Member& member : of_one) {
        if (member.label.kind == Label::Kind::call) rows.push_back(member.row);
      }
      const std::optional<Nature> own =
          rows.empty() ? std::nullopt : evident_nature(evidence_, rows);
      if (own) call_causes_.push_back(varying_cause(*own));
      if (!own) pooled.insert(pooled.end(), rows.begin(), rows.end());
      for (Member& member : of_one) {
        if (member.label.kind == Label::Kind::call)
          member.label.indices = {own ? call_causes_.size() - 1 : 0};
      }
    }
    if (!pooled.empty()) call_causes_[0] = varying_cause(nature_of(evidence_, list_, pooled));
  }

  const Cause& term_cause(Aspect aspect, std::size_t term) {
    const auto [entry, is_new] = term_causes_.try_emplace({aspect, term});
    if (!is_new) return entry->second;
    const Theory& theory = diagnosis_.theory(aspect);
    Cause& cause = entry->second = cause_of_term(theory, term, basis_.probes);
    cause.matches = cause.matches_explained = std::count_if(
        evidence_.rows.begin(), evidence_.rows.end(),
        [&](const Row& row) { return evidence_.binds(aspect, row) && !theory.is_wrong(row); });
    return cause;
  }

  Cause cause_of(const Label& label, std::span<const Member* const> members) {
    if (label.kind == Label::Kind::unrepeatable) return unrepeatable_cause();
    if (label.kind == Label::Kind::call && !evidence_.is_of_calls)
      return inconsistent_file_cause(basis_.unsteady.between_calls.inputs.size());
    if (label.kind == Label::Kind::call) {
      Cause cause = call_causes_[label.indices.front()];
      const Unsteadiness& seen = basis_.unsteady;
      if (seen.follows_the_call && seen.in_one_call.inputs.empty() &&
          seen.between_calls.has(members.front()->row))
        blame_position(cause);
      return cause;
    }
    Cause cause;
    if (label.kind == Label::Kind::unknown) {
      cause = clusters_.at(label.aspect)[label.indices.front()].cause;
    } else {
      std::vector<Cause> causes;
      for (const std::size_t term : label.indices) causes.push_back(term_cause(label.aspect, term));
      cause = causes.size() == 1 ? causes.front() : joint_cause(causes);
      cause.remedy = remedy_;
    }
    for (const Member* member : members) cause.mismatches += member->row.times;
    if (label.kind == Label::Kind::terms) cause.mismatches_explained = cause.mismatches;
    return cause;
  }

  Witness witness_among(const FindingKey& key, const Finding& whole,
                        std::span<const Member* const> members) const {
    const Row* simplest = &members.front()->row;
    for (const Member* member : members) {
      if (member->row.answer == whole.witness.answer) return whole.witness;
      if (is_simpler(key.cell.from, member->row.answer.input, simplest->answer.input))
        simplest = &member->row;
    }
    // A sample does not say which variant gave it.
    return {simplest->answer, simplest->right.bits, simplest->right.flags,
            basis_.examined ? whole.witness.variant : ""};
  }

  // Among the inputs that the run counted.
  std::vector<Interval> intervals_of(std::span<const Member* const> members) {
    if (counted_.empty()) {
      for (const Row& row : evidence_.rows) {
        if (row.times > 0) counted_.push_back(row.answer.input);
      }
      sort_distinct(counted_);
    }
    Codes inputs;
    for (const Member* member : members) inputs.push_back(member->row.answer.input);
    sort_distinct(inputs);
    std::vector<Interval> intervals;
    for (const std::uint64_t input : inputs) {
      const auto at = std::lower_bound(counted_.begin(), counted_.end(), input);
      if (intervals.empty() || at == counted_.begin() || *(at - 1) != intervals.back().last)
        intervals.push_back({input, input});
      intervals.back().last = input;
    }
    return intervals;
  }

  void split(const FindingKey& key, Finding& finding, const std::vector<Member>& members) {
    std::map<Label, std::vector<const Member*>> by_label;
    for (const Member& member : members) by_label[member.label].push_back(&member);
    std::vector<Finding> parts;
    for (const auto& [label, own] : by_label) {
      Finding& part = parts.emplace_back();
      part.witness = witness_among(key, finding, own);
      part.cause = cause_of(label, own);
      part.cause.examined = basis_.examined;
      for (const Member* member : own) part.count += member->row.times;
      if (by_label.size() == 1 && label.kind == Label::Kind::terms && label.indices.size() == 1) {
        const Theory& theory = diagnosis_.theory(label.aspect);
        part.cause.predicts_all =
            vouches_for(theory, theory.terms[label.indices[0]].explanation, key, finding);
      }
    }
    if (balance_parts(finding.count, parts) && parts.size() > 1 && basis_.examined) {
      auto part = parts.begin();
      for (const auto& entry : by_label) {
        part->intervals = intervals_of(entry.second);
        keep_intervals(*part++, kReportedIntervals);
      }
    }
    for (Finding& part : parts) {
      Cause& cause = part.cause;
      cause.mismatches = std::min(cause.mismatches, part.count);
      cause.mismatches_explained = std::min(cause.mismatches_explained, cause.mismatches);
    }
    set_parts(finding, std::move(parts));
    vouch_as_another_cell(key, finding);
  }

  // Several wrong settings are several bugs, but a known deviation can name them as one cause.
  void vouch_as_another_cell(const FindingKey& key, Finding& finding) const {
    if (finding.cause.predicts_all || !finding.cause.fits() || !names_a_cell(finding.cause.id))
      return;
    std::vector<std::string> ids = {finding.cause.id};
    for (const Term& term : diagnosis_.theory(Aspect::values).terms) {
      if (term.scope.is_whole() && names_a_cell(term.explanation.id))
        ids.push_back(term.explanation.id);
    }
    const std::string id = joined_id(ids);
    const Theory& theory =
        diagnosis_.theory(key.fault == Fault::value ? Aspect::values : Aspect::flags);
    if (std::none_of(list_.begin(), list_.end(), [&](const Explanation& other) {
          return other.id == id && vouches_for(theory, other, key, finding);
        })) {
      return;
    }
    const auto vouch = [&](Cause& cause) {
      cause.id = id;
      cause.predicts_all = true;
    };
    vouch(finding.cause);
    for (Finding& part : finding.parts) vouch(part.cause);
  }

  const Diagnosis& diagnosis_;
  const CellEvidence& evidence_;
  const Explanations& list_;
  const Diagnosis::Basis& basis_;
  std::map<Aspect, std::vector<Cluster>> clusters_;
  std::map<std::pair<Aspect, std::size_t>, Cause> term_causes_;
  std::vector<Cause> call_causes_;
  std::string remedy_;
  Codes counted_;
};

}  // namespace

void Diagnosis::explain(const CellFindings& findings, const Basis& basis) const {
  Attribution(*this, list_, basis).run(findings);
}

}  // namespace castcheck
