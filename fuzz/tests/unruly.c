/* f32 to bf16, right in every answer. It misbehaves as $UNRULY says, mostly on infinity. */
#include <castcheck/plugin.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char* how = "";
static int number = 0;

static int is(const char* word) { return strcmp(how, word) == 0; }

static void misbehave(void) {
  if (is("exit")) exit(number);
  if (is("_exit")) _exit(number);
  if (is("quick_exit")) quick_exit(number);
  if (is("signal")) raise(number);
  if (is("overflow")) {
    volatile char* const bytes = malloc(4 + number);
    bytes[4] = 1;
    free((void*)bytes);
  }
  if (is("shift")) number = 1 << (32 + number);
  if (is("hang")) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (;;) pause();
  }
}

static void set_up(void) {
  static char* volatile kept;
  if (is("memory")) {
    kept = memset(malloc((size_t)number << 20), 1, (size_t)number << 20);
    usleep(1200000); /* libFuzzer looks once a second */
  }
  /* A wait that was cut short counts as a failure. */
  if (is("slow") && sleep(number) != 0) abort();
  (void)kept;
}

static uint16_t to_bf16(uint32_t code) {
  static int calls = 0;
  if (calls++ == 0) set_up();
  if (code == 0x7F800000) misbehave();
  if ((code & 0x7FFFFFFF) > 0x7F800000) return (uint16_t)(code >> 16 | 0x40);
  return (uint16_t)((code + 0x7FFF + (code >> 16 & 1)) >> 16);
}

CASTCHECK_ELEMENTWISE(convert, uint32_t, uint16_t, to_bf16)

CASTCHECK_PLUGIN(host) {
  if (getenv("UNRULY") != NULL) {
    char* const words = strdup(getenv("UNRULY"));
    const size_t end = strcspn(words, " ");
    number = atoi(words + end);
    words[end] = '\0';
    how = words;
  }
  if (getenv("CASTCHECK_FUZZ_FOLDER") != NULL) {
    if (is("slow")) sleep(number);
    /* Each start that fails takes one of the files 1, 2 and 3 with it. */
    if (is("start") && (unlink("1") == 0 || unlink("2") == 0 || unlink("3") == 0)) _exit(number);
    if (is("never")) _exit(number);
  }
  castcheck_cell cell = {CASTCHECK_F32, CASTCHECK_BF16, CASTCHECK_RINT, CASTCHECK_SAT_OFF,
                         CASTCHECK_IEEE};
  host->offer_cell(host, cell, CASTCHECK_NO_FLAGS, convert, NULL);
}
