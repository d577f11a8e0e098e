#include "harness/campaign/open_answers.h"

#include "harness/judge/judge.h"

namespace castcheck {

void add_builtin_open_answers(Results& results) {
  for (auto& [cell, result] : results.cells) {
    for (ClassResult& of_class : result.classes) {
      if (of_class.open_example)
        of_class.open_builtin = expected_result({}, cell, *of_class.open_example).bits;
    }
  }
}

}  // namespace castcheck
