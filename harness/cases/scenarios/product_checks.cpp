#include "harness/cases/scenarios/product_checks.h"

#include <fmt/format.h>

#include "model/device_names.h"
#include "model/format.h"

namespace castcheck {

void ProductChecks::begin(std::string_view what) {
  sink_.begin(fmt::format("{} on {}", what, name(product_)));
}

void ProductChecks::run(std::initializer_list<Operation> operations, Start start) {
  Scenario scenario{{product_, 2, start}};
  for (const Operation& operation : operations) scenario.steps.push_back({operation, 1});
  scenario.steps.insert(scenario.steps.end(), {{GetCtrl{}, 1}, {GetCtrl{}, 0}, {PeekStatus{}, 1}});
  sink_.run(scenario);
}

void ProductChecks::run_sequences(int count, Start start, Repertoire repertoire) {
  constexpr int kSteps = 12;
  const Choose choose = choices_from(random_);
  for (int i = 0; i < count; ++i) {
    Scenario scenario{{product_, 3, start}};
    for (int step = 0; step < kSteps; ++step) {
      scenario.steps.push_back(choose_device_step(scenario.setup, choose, repertoire));
      for (std::uint32_t core = 0; core < scenario.setup.cores; ++core) {
        scenario.steps.insert(scenario.steps.end(), {{GetCtrl{}, core}, {PeekStatus{}, core}});
      }
    }
    sink_.run(scenario);
  }
}

Codes ProductChecks::random_codes(Format format, std::size_t count) {
  Codes codes(count);
  for (std::uint64_t& code : codes) code = random_.next() & code_mask(format);
  return codes;
}

}  // namespace castcheck
