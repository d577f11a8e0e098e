/* The --exec protocol for a table of instructions, each of which converts one element. */
#ifndef EXAMPLES_INSTRUCTIONS_SERVE_H
#define EXAMPLES_INSTRUCTIONS_SERVE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INEXACT = 0x01, UNDERFLOW = 0x02, OVERFLOW = 0x04, INVALID = 0x10 };

/* An instruction runs with `control` in the floating-point control register. */
typedef uint64_t (*Instruction)(uint64_t code, uint64_t control, uint8_t* flags);

typedef struct {
  Instruction instruction;
  uint64_t control;
  size_t input_size, result_size;
} Declaration;

enum { MOST_DECLARATIONS = 4096, LONGEST_LINE = 64 };
static Declaration declarations[MOST_DECLARATIONS];
static size_t declaration_count;
static char declared_text[MOST_DECLARATIONS * LONGEST_LINE];
static size_t declared_size;

/* Of a format whose name ends in its bits, such as bf16. */
static size_t size_of(const char* format) {
  return strtoul(strpbrk(format, "123456789"), NULL, 10) / 8;
}

/* `rest` is SAT PROFILE, and then any options. */
static void declare(const char* from, const char* to, const char* round, const char* rest,
                    Instruction instruction, uint64_t control) {
  const int size =
      snprintf(declared_text + declared_size, LONGEST_LINE, "\n%s %s %s %s", from, to, round, rest);
  if (size >= LONGEST_LINE || declaration_count + 1 == MOST_DECLARATIONS) abort();
  declared_size += size;
  declarations[declaration_count++] =
      (Declaration){instruction, control, size_of(from), size_of(to)};
}

/* These processors are little-endian, as the protocol is. */
static void send_u32(uint32_t number) { fwrite(&number, 4, 1, stdout); }

static int answer(const Declaration* declared, size_t count, int wants_flags) {
  const size_t input_size = declared->input_size, result_size = declared->result_size;
  uint8_t* const inputs = malloc(count * (input_size + result_size + 1) + 1);
  if (inputs == NULL || fread(inputs, input_size, count, stdin) != count) {
    free(inputs);
    return 0;
  }
  uint8_t* const results = inputs + count * input_size;
  uint8_t* const flags = results + count * result_size;
  for (size_t i = 0; i < count; ++i) {
    uint64_t code = 0;
    memcpy(&code, inputs + i * input_size, input_size);
    code = declared->instruction(code, declared->control, &flags[i]);
    memcpy(results + i * result_size, &code, result_size);
  }
  const size_t size = count * (result_size + (wants_flags ? 1 : 0));
  fputs("\211RE\376", stdout); /* codes of the target format follow */
  send_u32(size);
  fwrite(results, 1, size, stdout);
  free(inputs);
  return 1;
}

/* Answers castcheck until it is done. The result is main's. */
static int serve(const char* name) {
  struct {
    uint8_t kind, cell[5], wants_flags, element_format;
    uint32_t declaration, count;
  } request;
  fputs("\211CASTCHK", stdout);
  send_u32(2);
  send_u32(strlen(name) + declared_size);
  printf("%s%s", name, declared_text);
  while (fflush(stdout) == 0 && fread(&request, sizeof request, 1, stdin) == 1) {
    /* Each declaration has one cell, so the line that names it says nothing new. */
    char names[256];
    if (request.kind == 2 && fgets(names, sizeof names, stdin) == NULL) return 1;
    if (!answer(&declarations[request.declaration], request.count, request.wants_flags)) return 1;
  }
  return 0;
}

#endif /* EXAMPLES_INSTRUCTIONS_SERVE_H */
