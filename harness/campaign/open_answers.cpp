#include "harness/campaign/open_answers.h"

#include "castcheck/reference.h"

namespace castcheck {

void add_builtin_open_answers(Results& results) {
  for (auto& [cell, result] : results.cells) {
    for (ClassResult& of_class : result.classes) {
      if (of_class.open_example)
        of_class.open_builtin = reference::convert(cell, of_class.open_example->input).bits;
    }
  }
}

}  // namespace castcheck
