// The plug-in interface as a user meets it: C99 sources, their mistakes, and the other commands.
#include <gmock/gmock.h>

#include "harness/tests/support.h"

namespace castcheck::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCompile =
    "'" CASTCHECK_C_COMPILER
    "' -std=c99 -pedantic -Wall -Werror -shared -fPIC -I\"$SOURCE/harness/include\" -o mine.so ";

Outcome with_source(const std::string& source, const std::string& command) {
  const Scratch scratch;
  scratch.write("mine.c", "#include <castcheck/plugin.h>\n" + source + "\n");
  const Outcome build = scratch.sh(std::string(kCompile) + "mine.c");
  EXPECT_EQ(build.status, 0) << build.err;
  return scratch.sh(command + " --plugin mine.so");
}

Outcome with_catalogue(const std::string& target, const std::string& command) {
  return Scratch().sh("export CASTCHECK_FAULT=" + target + "; " + command +
                      " --plugin '" CASTCHECK_CATALOGUE "'");
}

void expect_usage_error(const Outcome& outcome, const std::string& cause) {
  EXPECT_EQ(outcome.status, 2) << cause;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

TEST(Plugin, NamesItsOwnCellsAndGetsRandomBits) {
  const auto run = [](const std::string& mask) {
    return with_source(R"(
static int convert(const castcheck_call* call) {
  for (size_t i = 0; i < call->count; ++i) {
    const unsigned x = ((const uint16_t*)call->input)[i];
    const unsigned r = call->random[i] & )" +
                           mask + R"(;
    ((uint16_t*)call->output)[i] = (x & 0x7FFF) > 0x7C00 ? 0x7E0 : (x + r) >> 4;
  }
  return CASTCHECK_OK;
}
CASTCHECK_PLUGIN(host) {
  castcheck_cell cell = {CASTCHECK_F16, host->format_named(host, "e5m6:nan=ieee"),
                         host->round_named(host, "sr-a:4"), 0, host->profile_named(host, "riscv")};
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, NULL);
})",
                       "castcheck run --level quick");
  };
  EXPECT_EQ(run("15").status, 0);
  EXPECT_THAT(run("14").out, HasSubstr("ignores the low 1 bit of R"));
}

TEST(Plugin, RefusesWhatIsNoPlugin) {
  const Scratch scratch;
  expect_usage_error(scratch.sh("castcheck run --plugin libm.so.6"), "No such file");
  expect_usage_error(scratch.sh("echo text >a.so; castcheck run --plugin a.so"), "plug-in a.so: ");
  expect_usage_error(with_source("int other;", "castcheck run"), "no symbol castcheck_plugin_abi");
  expect_usage_error(
      with_source("uint32_t castcheck_plugin_abi(void) { return 5; }", "castcheck run"),
      "needs ABI version 5");
}

TEST(Plugin, RefusesBadOffers) {
  const std::string start =
      "int f(const castcheck_call* c) { return 0; }\n"
      "int g(const castcheck_step* s, castcheck_reply* r) { return 0; }\n"
      "#define OFFER(flags, f, ...) h->offer_cell(h, (castcheck_cell){__VA_ARGS__}, flags, f, 0);\n"
      "CASTCHECK_PLUGIN(h) {";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "offers nothing"},
      {"OFFER(0, f, 1, 26)", "`to` is 26"},
      {"OFFER(0, f, 1, 2, CASTCHECK_HYBRID)", "`hybrid` exists only"},
      {"OFFER(4, f, 1, 2)", "`flags` is 4"},
      {"OFFER(0, 0, 1, 2)", "has no function"},
      {"OFFER(0, f, 1, 2) OFFER(0, f, 1, 2)", "is offered twice"},
      {"h->offer_operation(h, 99, g, 0);", "`operation` is 99"},
      {"h->offer_operation(h, CASTCHECK_ADD, g, 0);", "without CASTCHECK_RESET"},
      {"h->fail(h, \"no device found\");", "cannot start: no device found"},
      {"__builtin_trap();", "did not start"},
  };
  for (const auto& [body, cause] : cases) {
    expect_usage_error(with_source(start + body + "}", "castcheck run"), cause);
  }
}

// The numbers and offsets of version 1, as a library built long ago has them.
TEST(Plugin, KeepsTheLayoutOfVersionOne) {
  const std::string source = R"(
    #define AT(type, member, offset) (offsetof(castcheck_##type, member) == offset)
    typedef char frozen[sizeof(void*) != 8 || (
      sizeof(castcheck_cell) == 20 && sizeof(castcheck_tensor) == 40 &&
      AT(call, input, 32) && AT(call, accumulated_flags, 64) && AT(host, fail, 32) &&
      AT(step, x, 48) && AT(step, source, 64) && AT(step, mask, 168) &&
      AT(step, transpose_count, 216) && AT(reply, message, 32) && CASTCHECK_PEEK_STATUS == 14 &&
      CASTCHECK_IS_FLOAT_EQUAL == 22) ? 1 : -1];
    static uint16_t widen(uint8_t x) { return x << 8; }
    CASTCHECK_ELEMENTWISE(convert, uint8_t, uint16_t, widen)
    uint32_t castcheck_plugin_abi(void) { return 1; }
    void castcheck_plugin(castcheck_host* h) { h->offer_cell(h, (castcheck_cell){4, 2}, 0, convert, 0); })";
  const Outcome run = with_source(source, "castcheck run --from e5m2 --to f16");
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST(Plugin, ABadReplyIsAFinding) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"r->message[0] = 'x'; return 7;", "bad-reply: returned error 7: 'x'"},
      {"r->count = r->capacity + 1; return 0;", "bad-reply: claimed"},
      {"r->codes[r->capacity] = 1; return 0;", "overrun: "},
      {"__builtin_trap();", "crash: killed by signal"},
      {"return 0;", "expected 1 elements, got 0"},
  };
  for (const auto& [body, finding] : cases) {
    const Outcome run = with_source(
        "static int g(const castcheck_step* s, castcheck_reply* r) {" + body +
            "}\nCASTCHECK_PLUGIN(h) { h->offer_operation(h, CASTCHECK_CEIL_DIV, g, 0); }",
        "echo 'ceil_div i32 7 2' | castcheck device -");
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_THAT(run.out, HasSubstr(finding));
  }
}

TEST(Plugin, TooWideAResultTypeIsAFinding) {
  const std::string source = R"(
    static double widen(float x) { return x; }
    CASTCHECK_ELEMENTWISE(convert, float, double, widen)
    CASTCHECK_PLUGIN(h) {
      h->offer_cell(h, (castcheck_cell){CASTCHECK_F32, CASTCHECK_F16}, 0, convert, 0);
    })";
  const Outcome run = with_source(source, "castcheck run --level quick --to f16");
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(run.out, HasSubstr("overrun: wrote past the end of its output"));
}

TEST(Plugin, ListShowsWhatItOffers) {
  const std::string cells = with_catalogue("accumulated_flags", "castcheck list targets").out;
  EXPECT_THAT(cells, HasSubstr("cells     4\nproducts  none\n"));
  EXPECT_THAT(cells, testing::ContainsRegex("f32 +f16 +on +ascend +accumulated +rint"));
  const std::string device = with_catalogue("int_polarity_inverted", "castcheck list targets").out;
  EXPECT_THAT(device, HasSubstr("products  ascend950\n"));
  EXPECT_THAT(device, HasSubstr(" add\nscalar    none\n"));
}

TEST(Plugin, PlaysADeviceScript) {
  const std::string add = "echo 'add i8 [100] [100]' | castcheck device -";
  EXPECT_EQ(with_catalogue("full_device", add).status, 0);
  const Outcome wrong = with_catalogue("int_polarity_inverted", add);
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.out, HasSubstr("expected C8 (-56), got 7F (127)"));
  expect_usage_error(with_catalogue("always_global_mode", add),
                     "line 1: the target does not offer");
  expect_usage_error(with_catalogue("values_only", add), "does not model ascend950");
}

TEST(Plugin, AScriptPassesOverAReadThatTheTargetLacks) {
  const std::string source = R"(
    static int ok(const castcheck_step* s, castcheck_reply* r) { return 0; }
    CASTCHECK_PLUGIN(h) {
      h->offer_operation(h, CASTCHECK_RESET, ok, 0);
      h->offer_operation(h, CASTCHECK_SET_CTRL_SPR, ok, 0);
    })";
  const Outcome some =
      with_source(source, "printf 'peek_status\\nset_ctrl_spr 48 48 1' | castcheck device -");
  EXPECT_EQ(some.status, 0) << some.err;
  EXPECT_THAT(some.out, HasSubstr("1 line skipped"));
  const Outcome none = with_source(source, "echo peek_status | castcheck device -");
  EXPECT_EQ(none.status, 2);
  EXPECT_THAT(none.out, HasSubstr("INCOMPLETE"));
}

TEST(Plugin, TheReplayCommandOfAHangCarriesTheTimeout) {
  const Outcome run = with_catalogue("normalises_zero", "castcheck run --from e5m2 --timeout 0.3");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("castcheck_catalogue.so --timeout 0.3"));
}

}  // namespace
}  // namespace castcheck::test
