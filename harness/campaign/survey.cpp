#include "harness/campaign/survey.h"

#include <algorithm>
#include <sstream>

#include "harness/campaign/pool.h"
#include "harness/target/guard.h"

namespace castcheck {
namespace {

// Loading a large library may well take longer than a call.
constexpr double kLeastSecondsToOpen = 60;

// Fields that end in a NUL: a digit for each cell, the name, then the variants.
std::string ask_target(const TargetSource& source, const std::vector<Conversion>& cells) {
  try {
    const CallGuard guard;
    const std::unique_ptr<Target> target = source.open();
    std::string answer;
    for (const Conversion& cell : cells) answer += target->support(cell).values ? '1' : '0';
    answer += '\0' + target->name() + '\0';
    for (const std::string& variant : target->variants()) answer += variant + '\0';
    return answer;
  } catch (const TargetFailure& failure) {
    throw std::runtime_error(std::string("the target did not start: ") + failure.what());
  }
}

}  // namespace

Survey survey_target(const TargetSource& source, const std::vector<Conversion>& cells,
                     double timeout_seconds) {
  std::istringstream answer(run_in_worker(std::max(timeout_seconds, kLeastSecondsToOpen),
                                          [&] { return ask_target(source, cells); }));
  Survey survey{{.flags = source.flags}};
  std::string field;
  std::getline(answer, field, '\0');
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (field.at(i) == '1') survey.supported.push_back(cells[i]);
  }
  std::getline(answer, survey.description.name, '\0');
  while (std::getline(answer, field, '\0')) survey.description.variants.push_back(field);
  return survey;
}

}  // namespace castcheck
