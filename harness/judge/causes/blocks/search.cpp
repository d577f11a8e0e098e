#include "harness/judge/causes/blocks/search.h"

#include <algorithm>
#include <deque>
#include <set>

#include "harness/judge/causes/term_cause.h"

namespace castcheck {
namespace {

// A block's answers of the one fault, and which of them the theory so far gives.
struct BlockTrial {
  const KeptBlock* kept;
  std::vector<JudgedAnswer> answers;
  std::vector<bool> given;

  bool is_settled() const { return std::count(given.begin(), given.end(), false) == 0; }
};

constexpr std::int64_t kNoLimit = std::int64_t{1} << 62;

struct BlockScore {
  std::int64_t mended = 0;
  std::int64_t spoiled = 0;

  std::int64_t net() const { return mended - spoiled; }
};

BlockTheory with(BlockTheory theory, const BlockExplanation* term) {
  theory.push_back(term);
  return theory;
}

BlockTheory without(BlockTheory theory, const BlockExplanation* term) {
  std::erase(theory, term);
  return theory;
}

class BlockSearch {
 public:
  BlockSearch(const BlockEvidence& evidence, Fault fault)
      : cell_(evidence.cell), fault_(fault), predictor_(cell_, evidence.rigour) {
    predictor_.learn_scale_of_zeros(evidence.blocks);
    list_explanations(evidence);
    for (const KeptBlock* kept : evidence.blocks) {
      BlockTrial trial{kept, kept->answers_of(fault)};
      for (const JudgedAnswer& answer : trial.answers) trial.given.push_back(!answer.wrong);
      if (!trial.answers.empty()) trials_.push_back(std::move(trial));
    }
  }

  std::vector<BlockClaim> run() {
    constexpr std::size_t kMostTerms = 4;
    while (theory_.size() < kMostTerms && add_best_term()) {
      // Numbers stand out more among the answers that are left.
      BlockEvidence left{cell_};
      for (const BlockTrial& trial : trials_) {
        if (!trial.is_settled()) left.blocks.push_back(trial.kept);
      }
      if (!left.blocks.empty()) list_explanations(left);
    }
    while (const BlockExplanation* const term = doubtful_term()) adopt(without(theory_, term));
    return claims();
  }

 private:
  using BlockTrials = std::vector<const BlockTrial*>;

  // Adds those whose ids are new.
  void list_explanations(const BlockEvidence& evidence) {
    std::set<std::string> listed;
    for (const BlockExplanation& explanation : list_) listed.insert(explanation.id);
    for (BlockExplanation& explanation : block_explanations(cell_, hints_from(evidence))) {
      if (explanation.is_tried_on(cell_, fault_) && !listed.contains(explanation.id))
        list_.push_back(std::move(explanation));
    }
  }

  std::vector<bool> given_by(const BlockTheory& theory, const BlockTrial& trial) {
    return predictor_.gives(theory, trial.kept->block, trial.answers);
  }

  // Nothing is mended if it spoils more than that, or with `all` if it leaves any answer out.
  BlockScore score(const BlockTheory& theory, const BlockTrials& trials, std::int64_t most_spoiled,
                   bool all = false) {
    BlockScore sum;
    for (const BlockTrial* trial : trials) {
      const std::vector<bool> given = given_by(theory, *trial);
      for (std::size_t i = 0; i < given.size(); ++i) {
        if (given[i] != trial->given[i]) ++(given[i] ? sum.mended : sum.spoiled);
        if (sum.spoiled > most_spoiled || (all && !given[i])) return {0, sum.spoiled};
      }
    }
    return sum;
  }

  // Spread over those that are settled, or are not, until they have so many answers.
  BlockTrials some_trials(bool settled, std::size_t answers) const {
    BlockTrials all;
    for (const BlockTrial& trial : trials_) {
      if (trial.is_settled() == settled) all.push_back(&trial);
    }
    if (all.empty()) return all;
    const std::size_t count = std::max<std::size_t>(answers / (all.front()->answers.size() + 4), 2);
    BlockTrials some;
    for (std::size_t i = 0; i < std::min(count, all.size()); ++i)
      some.push_back(all[i * all.size() / std::min(count, all.size())]);
    return some;
  }

  BlockTrials all_trials() const {
    BlockTrials all;
    for (const BlockTrial& trial : trials_) all.push_back(&trial);
    return all;
  }

  using Ranking = std::vector<std::pair<BlockScore, const BlockExplanation*>>;

  // Those that gain, the best first.
  Ranking ranked(const Ranking& candidates, const BlockTrials& trials, std::int64_t most_spoiled) {
    const std::int64_t left = answers_left_in(trials);
    const BlockExplanation* flawless = nullptr;
    Ranking ranking;
    for (const auto& [earlier, term] : candidates) {
      // After one that gives every answer of all, the others matter only as its rivals.
      if (flawless != nullptr && term->id == flawless->id) continue;
      const BlockScore gain = score(with(theory_, term), trials, most_spoiled, flawless != nullptr);
      if (gain.net() > 0) ranking.emplace_back(gain, term);
      if (flawless == nullptr && gain.net() == left && trials.size() == trials_.size())
        flawless = term;
    }
    std::stable_sort(ranking.begin(), ranking.end(), [](const auto& a, const auto& b) {
      return std::tuple(-a.first.net(), a.second->cost) <
             std::tuple(-b.first.net(), b.second->cost);
    });
    return ranking;
  }

  static std::int64_t answers_left_in(const BlockTrials& trials) {
    std::int64_t left = 0;
    for (const BlockTrial* trial : trials)
      left += std::count(trial->given.begin(), trial->given.end(), false);
    return left;
  }
  std::int64_t answers_left() const { return answers_left_in(all_trials()); }

  bool add_best_term() {
    constexpr std::size_t kFinalists = 6;
    const std::int64_t left = answers_left();
    if (left == 0) return false;
    Ranking ranking;
    for (const BlockExplanation& explanation : list_) {
      if (std::count(theory_.begin(), theory_.end(), &explanation) == 0)
        ranking.emplace_back(BlockScore{}, &explanation);
    }
    ranking = ranked(ranking, some_trials(false, 250), left);
    BlockTrials sample = some_trials(false, 1500);
    const BlockTrials settled = some_trials(true, 3000);
    sample.insert(sample.end(), settled.begin(), settled.end());
    ranking = ranked(ranking, sample, left);
    if (ranking.size() > kFinalists) ranking.resize(kFinalists);
    ranking = ranked(ranking, all_trials(), left / 2);
    std::erase_if(ranking, [&](const auto& entry) {
      return !is_worth_trying(*entry.second, entry.first, left);
    });
    if (ranking.empty()) return false;

    const auto [best, term] = ranking.front();
    for (const auto& [gain, other] : ranking) {
      std::vector<std::string>& rivals = rivals_[term];
      if (other->id != term->id && (term->is_fitted || !other->is_fitted) &&
          gain.mended == best.mended && gain.spoiled == best.spoiled &&
          std::count(rivals.begin(), rivals.end(), other->text) == 0)
        rivals.push_back(other->text);
    }
    adopt(with(theory_, term), best.net() == left);
    return true;
  }

  // A few answers may fit by chance.
  static bool is_worth_trying(const BlockExplanation& term, const BlockScore& gain,
                              std::int64_t left) {
    constexpr std::int64_t kFew = 3;
    return gain.mended == left ? left >= kFew || !term.is_fitted : gain.mended >= 2 * kFew;
  }

  // So may some of many. Where a term says that an answer is wrong, the target must mostly have
  // that very one.
  bool is_mostly_right(const BlockExplanation* term) {
    const BlockTheory others = without(theory_, term);
    std::int64_t balance = 0;
    for (const BlockTrial& trial : trials_) {
      const auto is_wrong = [](const JudgedAnswer& answer) { return answer.wrong; };
      if (std::none_of(trial.answers.begin(), trial.answers.end(), is_wrong)) continue;
      const Block right = predictor_.corrected(trial.kept->block, trial.answers);
      const std::vector<bool> is_left_right = predictor_.gives(theory_, right, trial.answers);
      const std::vector<bool> was_left_right = predictor_.gives(others, right, trial.answers);
      for (std::size_t i = 0; i < trial.answers.size(); ++i) {
        if (was_left_right[i] && !is_left_right[i]) balance += trial.given[i] ? 1 : -4;
      }
    }
    return balance >= 0;
  }

  const BlockExplanation* doubtful_term() {
    if (theory_.empty() || answers_left() == 0) return nullptr;
    // A term may contradict right answers only for as long as the search goes on.
    if (contradicts_a_right_answer()) return theory_.back();
    // These can fit a part of another fault's answers.
    const auto fitted = std::find_if(
        theory_.begin(), theory_.end(),
        [](const BlockExplanation* term) { return term->is_fitted || term->is_loose; });
    if (fitted != theory_.end() &&
        100 * answers_left() > score(without(theory_, *fitted), all_trials(), kNoLimit).spoiled)
      return *fitted;
    const auto found =
        std::find_if_not(theory_.rbegin(), theory_.rend(),
                         [&](const BlockExplanation* term) { return is_mostly_right(term); });
    return found == theory_.rend() ? nullptr : *found;
  }

  void adopt(BlockTheory theory, bool is_flawless = false) {
    theory_ = std::move(theory);
    for (BlockTrial& trial : trials_)
      trial.given =
          is_flawless ? std::vector<bool>(trial.given.size(), true) : given_by(theory_, trial);
  }

  bool contradicts_a_right_answer() const {
    return std::any_of(trials_.begin(), trials_.end(), [](const BlockTrial& trial) {
      for (std::size_t i = 0; i < trial.answers.size(); ++i) {
        if (!trial.answers[i].wrong && !trial.given[i]) return true;
      }
      return false;
    });
  }

  // For each answer, the terms without which the theory would not give it.
  std::vector<BlockTheory> terms_needed(const BlockTrial& trial) {
    std::vector<BlockTheory> needed(trial.answers.size());
    for (const BlockExplanation* term : theory_) {
      const std::vector<bool> given = theory_.size() == 1 ? std::vector<bool>(needed.size())
                                                          : given_by(without(theory_, term), trial);
      for (std::size_t i = 0; i < needed.size(); ++i) {
        const auto is_named = [&](const BlockExplanation* other) { return other->id == term->id; };
        if (!given[i] && std::none_of(needed[i].begin(), needed[i].end(), is_named))
          needed[i].push_back(term);
      }
    }
    // Either of two would do.
    for (auto term = theory_.begin(); term != theory_.end() && theory_.size() > 1; ++term) {
      const std::vector<bool> given = given_by({*term}, trial);
      for (std::size_t i = 0; i < needed.size(); ++i) {
        if (needed[i].empty() && (given[i] || term + 1 == theory_.end())) needed[i] = {*term};
      }
    }
    return needed;
  }

  Cause cause_of(const BlockTheory& terms, std::uint64_t right_answers) {
    std::vector<Cause> causes;
    for (const BlockExplanation* term : terms)
      causes.push_back({.id = term->id,
                        .text = term->text,
                        .rivals = rivals_[term],
                        .story = "block:" + term->id});
    Cause cause = causes.size() == 1 ? causes.front() : joint_cause(causes);
    cause.matches = cause.matches_explained = right_answers;
    cause.predicts_all = theory_.size() == 1 && answers_left() == 0;
    return cause;
  }

  std::vector<BlockClaim> claims() {
    std::uint64_t right_answers = 0;
    std::map<BlockTheory, std::vector<AnswerAt>> by_terms;
    BlockClaim unexplained;
    for (const BlockTrial& trial : trials_) {
      const auto is_wrong = [](const JudgedAnswer& answer) { return answer.wrong; };
      const auto wrong = std::count_if(trial.answers.begin(), trial.answers.end(), is_wrong);
      right_answers += trial.answers.size() - wrong;
      if (wrong == 0) continue;
      const std::vector<BlockTheory> needed = terms_needed(trial);
      for (std::size_t i = 0; i < needed.size(); ++i) {
        if (trial.answers[i].wrong)
          (trial.given[i] ? by_terms[needed[i]] : unexplained.answers)
              .push_back({trial.kept, trial.answers[i]});
      }
    }
    // A term that only keeps some answers right is part of every cause: they do not hold without
    // it.
    BlockTheory silent = theory_;
    for (const auto& entry : by_terms) {
      for (const BlockExplanation* named : entry.first)
        std::erase_if(silent, [&](const BlockExplanation* term) { return term->id == named->id; });
    }
    std::vector<BlockClaim> all;
    for (auto& [needed, answers] : by_terms) {
      BlockTheory terms = silent;
      terms.insert(terms.end(), needed.begin(), needed.end());
      all.push_back({cause_of(terms, right_answers), std::move(answers)});
    }
    if (!unexplained.answers.empty()) all.push_back(std::move(unexplained));
    return all;
  }

  BlockCell cell_;
  Fault fault_;
  BlockPredictor predictor_;
  std::deque<BlockExplanation> list_;
  std::vector<BlockTrial> trials_;
  BlockTheory theory_;
  std::map<const BlockExplanation*, std::vector<std::string>> rivals_;
};

std::size_t unexplained_in(const std::vector<BlockClaim>& claims) {
  return claims.empty() || !claims.back().cause.id.empty() ? 0 : claims.back().answers.size();
}

}  // namespace

std::vector<BlockClaim> explain_blocks(const BlockEvidence& evidence, Fault fault) {
  std::vector<BlockClaim> claims = BlockSearch(evidence, fault).run();
  if (unexplained_in(claims) == 0 || fault != Fault::value ||
      evidence.cell.operation != BlockOperation::quantize)
    return claims;
  std::vector<BlockClaim> as_casts = explain_as_casts(evidence);
  // That search cuts scopes to measure, so it is believed only if it leaves nothing out.
  return unexplained_in(as_casts) == 0 ? as_casts : claims;
}

}  // namespace castcheck
