#include "harness/campaign/survey.h"

#include <algorithm>
#include <sstream>

#include "harness/campaign/pool.h"
#include "harness/targets/guard.h"
#include "model/device_names.h"
#include "model/digest.h"
#include "model/format.h"
#include "model/names.h"

namespace castcheck {
namespace {

// Loading a large library may well take longer than a call.
constexpr double kLeastSecondsToOpen = 60;

bool models_a_device(Target& target) {
  for (std::size_t product = 0; product < kProductCount; ++product) {
    if (target.start_device({static_cast<Product>(product)}, 0)) return true;
  }
  return false;
}

bool offers_a_scalar_helper(Target& target) {
  std::vector<Operation> harmless = {IsFloatEqual{Format::f32}, IsFloatEqual{Format::f64}};
  for (const DataType& source : numeric_data_types()) {
    for (const DataType& to : numeric_data_types())
      harmless.emplace_back(Overflows{source, 0, 0, to});
  }
  for (std::size_t helper = 0; helper < kTilingHelperCount; ++helper) {
    for (const FormatInfo& row : kFormats) {
      if (!is_integer(row.format) || row.bits < 8) continue;
      harmless.emplace_back(Tiling{static_cast<TilingHelper>(helper), row.format, 1, 1});
    }
  }
  return std::any_of(harmless.begin(), harmless.end(), [&](const Operation& operation) {
    return target.execute({operation}).has_value();
  });
}

// What fails when asked is there, and its suite will report the failure.
char digit_for(bool (*question)(Target&), Target& target) {
  try {
    const CallGuard guard;
    return question(target) ? '1' : '0';
  } catch (const TargetFailure&) {
    return '1';
  }
}

// Fields that end in a NUL: a digit for each cell and for the two suites, the name, the variants.
std::string ask_target(const TargetSource& source, const std::vector<Conversion>& cells) {
  try {
    std::unique_ptr<Target> target;
    std::string answer;
    {
      const CallGuard guard;
      target = source.open();
      for (const Conversion& cell : cells) answer += target->support(cell).values ? '1' : '0';
    }
    answer += digit_for(models_a_device, *target);
    answer += digit_for(offers_a_scalar_helper, *target);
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
  survey.has_device = field.at(cells.size()) == '1';
  survey.has_scalar_helpers = field.at(cells.size() + 1) == '1';
  std::getline(answer, survey.description.name, '\0');
  survey.description.digest =
      hex_digits(digest(survey.description.name, digest(source.digest)), 16);
  while (std::getline(answer, field, '\0')) survey.description.variants.push_back(field);
  return survey;
}

}  // namespace castcheck
