#include "harness/cases/scenarios/groups.h"

namespace castcheck {

const std::vector<CheckGroup>& check_groups() {
  static const std::vector<CheckGroup> groups = [] {
    std::vector<CheckGroup> all;
    add_matrix_groups(all);
    add_product_groups(all);
    add_scalar_groups(all);
    return all;
  }();
  return groups;
}

}  // namespace castcheck
