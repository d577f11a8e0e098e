// What the checks on one product have in common.
#pragma once

#include "harness/cases/scenarios/groups.h"
#include "harness/cases/scenarios/random_steps.h"

namespace castcheck {

class ProductChecks {
 public:
  ProductChecks(ScenarioSink& sink, const SuiteOptions& options, Product product, Random random)
      : sink_(sink), options_(options), product_(product), random_(random) {}

 protected:
  // The check is named "`what` on PRODUCT".
  void begin(std::string_view what);

  // On core 1 of 2. The state is read afterwards, since a refusal must change nothing.
  void run(std::initializer_list<Operation> operations, Start start = Start::reset);

  // Each has 12 steps on three cores, and reads every core's state after each.
  void run_sequences(int count, Start start, Repertoire repertoire);

  Codes random_codes(Format format, std::size_t count);

  static Vcast cast_of(Format from, Format to, const Codes& codes) {
    return {vector_of(from, codes), to, {codes.size()}};
  }

  ScenarioSink& sink_;
  const SuiteOptions& options_;
  Product product_;
  Random random_;
};

}  // namespace castcheck
