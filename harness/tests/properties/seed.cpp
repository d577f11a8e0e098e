// Makes the properties repeatable. RapidCheck prints the seed, and RC_PARAMS overrides any default:
//   RC_PARAMS='seed=7 max_success=100000' ./dev test -R properties
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace castcheck::properties {
namespace {

class DefaultParameters : public testing::Environment {
 public:
  void SetUp() override {
    const char* given = std::getenv("RC_PARAMS");
    // The last of two equal keys wins.
    const std::string merged =
        "seed=754 max_success=5000 " + std::string(given == nullptr ? "" : given);
    setenv("RC_PARAMS", merged.c_str(), 1);
  }
};

[[maybe_unused]] const testing::Environment* const kDefaultParameters =
    testing::AddGlobalTestEnvironment(new DefaultParameters);

}  // namespace
}  // namespace castcheck::properties
