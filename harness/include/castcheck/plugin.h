/* castcheck's plug-in interface, for C99 and C++. A plug-in needs this header and links nothing.
 *
 * A plug-in built against any version of this header works with every later castcheck: constants
 * keep their numbers, castcheck_cell and castcheck_tensor never change, and every other struct is
 * allocated by castcheck and only grows at its end.
 *
 * Each worker process loads the plug-in afresh and calls it from one thread. Pointers that
 * castcheck passes are valid until the call returns. */
#ifndef CASTCHECK_PLUGIN_H
#define CASTCHECK_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CASTCHECK_EXPORT extern "C" __attribute__((visibility("default")))
extern "C" {
#else
#define CASTCHECK_EXPORT __attribute__((visibility("default")))
#endif

#define CASTCHECK_ABI_VERSION 4

/* clang-format off */
enum { /* formats */
  CASTCHECK_F64, CASTCHECK_F32, CASTCHECK_F16, CASTCHECK_BF16, CASTCHECK_E5M2, CASTCHECK_E4M3FN,
  CASTCHECK_E5M2FNUZ, CASTCHECK_E4M3FNUZ, CASTCHECK_E3M2, CASTCHECK_E2M3, CASTCHECK_E2M1,
  CASTCHECK_E1M2, CASTCHECK_HIF4, CASTCHECK_E8M0, CASTCHECK_HIF8, CASTCHECK_I4, CASTCHECK_U4,
  CASTCHECK_I8, CASTCHECK_U8, CASTCHECK_I16, CASTCHECK_U16, CASTCHECK_I32, CASTCHECK_U32,
  CASTCHECK_I64, CASTCHECK_U64, CASTCHECK_BOOL,
  /* further types of `overflows` */
  CASTCHECK_COMPLEX64 = 256, CASTCHECK_COMPLEX128, CASTCHECK_OTHER_TYPE
};
enum { /* round modes */
  CASTCHECK_RINT, CASTCHECK_ROUND, CASTCHECK_FLOOR, CASTCHECK_CEIL, CASTCHECK_TRUNC, CASTCHECK_ODD,
  CASTCHECK_HYBRID,
  /* a further mode of the device's casts */
  CASTCHECK_TRUNCWITHOVERFLOW = 256
};
enum { CASTCHECK_SAT_OFF, CASTCHECK_SAT_ON };
enum { CASTCHECK_IEEE, CASTCHECK_ASCEND }; /* profiles */
enum { /* exception flags, with TestFloat's values */
  CASTCHECK_INEXACT = 0x01, CASTCHECK_UNDERFLOW = 0x02, CASTCHECK_OVERFLOW = 0x04,
  CASTCHECK_INVALID = 0x10
};
enum { /* what a converter can report; the last two may be combined */
  CASTCHECK_NO_FLAGS = 0, CASTCHECK_ELEMENT_FLAGS = 1, CASTCHECK_ACCUMULATED_FLAGS = 2
};
enum { /* what a plug-in's functions return; any other number is an error too */
  CASTCHECK_OK = 0,
  CASTCHECK_ERROR = 1,
  CASTCHECK_REFUSED = 1000,    /* operations only: the device or helper rejects these operands */
  CASTCHECK_UNSUPPORTED = 1001 /* operations only: not modelled, so nothing is judged */
};
/* clang-format on */

/* ---- Conversion ---- */

/* Members left out of an initializer mean rint, saturation off, ieee. What has no constant above
 * gets its number from castcheck_host's format_named, round_named or profile_named. */
typedef struct castcheck_cell {
  int32_t from, to, round, saturate, profile;
} castcheck_cell;

/* The buffers do not overlap, and are aligned for one element. A code takes the low bits of 1, 2,
 * 4 or 8 bytes; a signed integer's result may also be sign-extended. */
typedef struct castcheck_call {
  void* context;       /* as given with the offer */
  castcheck_cell cell; /* as offered */
  const void* input;
  void* output;
  size_t count;
  /* At most one of these is not null, and only one that the offer named. */
  uint8_t* element_flags;     /* write `count` bytes */
  uint8_t* accumulated_flags; /* one byte, zero on entry: the union over the call */
  /* Since version 2. For sr-a:N, sr-b:N and sr-c:N, each input's R, below 2^N; otherwise null. */
  const uint32_t* random;
} castcheck_call;

typedef int (*castcheck_convert_fn)(const castcheck_call* call);

/* ---- Block formats, since version 4 ---- */

enum {                       /* how a function takes its blocks; these may be combined */
       CASTCHECK_PACKED = 1, /* four-bit elements lie two to a byte, the first in the low half */
       CASTCHECK_WHOLE_BLOCKS = 2 /* it never gets a short block */
};

/* One matrix in row-major order. Blocks run along a row, and the scales are in row-major order
 * too, one for each block. The buffers do not overlap, and those that a function has no use for
 * are null. Packed rows have no gap between them. */
typedef struct castcheck_block_call {
  void* context; /* as given with the offer */
  size_t rows, columns;
  const void* input; /* read by a quantizer and a fake quantizer */
  void* scales;      /* these two are written by a quantizer, and read by a dequantizer */
  void* elements;
  void* values; /* written by a dequantizer and a fake quantizer */
  /* Under t=amax, a quantizer may store the tensor scale that it derived. Otherwise null. */
  float* tensor_scale;
} castcheck_block_call;

typedef int (*castcheck_block_fn)(const castcheck_block_call* call);

/* ---- Device operations and scalar helpers ---- */

/* clang-format off */
enum { /* operations, and the members of castcheck_step that each reads */
  CASTCHECK_RESET,               /* product, cores: start a new device, at reset */
  CASTCHECK_SET_SATURATION_FLAG, /* flag, x (0 or 1) */
  CASTCHECK_GET_SATURATION_FLAG, /* flag */
  CASTCHECK_SET_CTRL_SPR,        /* first, last, x */
  CASTCHECK_GET_CTRL_SPR,        /* first, last */
  CASTCHECK_RESET_CTRL_SPR,      /* first, last */
  CASTCHECK_ASTYPE,              /* source, to, round, saturate, mask, layout, merging */
  CASTCHECK_VCAST,               /* source, to, round, saturate, cast, unsigned_mode, shape,
                                    broadcast, transpose */
  CASTCHECK_ADD, CASTCHECK_SUB, CASTCHECK_MUL, /* source, right */
  CASTCHECK_ALLOC_FLOAT_STATUS,
  CASTCHECK_CLEAR_FLOAT_STATUS, CASTCHECK_GET_FLOAT_STATUS, /* source is `addr` */
  CASTCHECK_PEEK_STATUS,         /* one core's sticky status, as a simulator can read it */
  /* The scalar helpers need no device. Each reads type, x and y. */
  CASTCHECK_OVERFLOWS,           /* also to; y is the imaginary part */
  CASTCHECK_FLOOR_DIV, CASTCHECK_CEIL_DIV, CASTCHECK_FLOOR_ALIGN, CASTCHECK_CEIL_ALIGN,
  CASTCHECK_KERNEL_CEIL_DIV, CASTCHECK_KERNEL_CEIL_ALIGN, CASTCHECK_IS_FLOAT_EQUAL,
  CASTCHECK_START                /* since version 3. product, cores, start: as RESET, at any start */
};
enum { CASTCHECK_AT_RESET, CASTCHECK_AT_KERNEL, CASTCHECK_AT_COMPILED }; /* starts */
enum { /* products */
  CASTCHECK_ASCEND950, CASTCHECK_ATLAS_A2, CASTCHECK_ATLAS_A3, CASTCHECK_ATLAS_200I_500_A2,
  CASTCHECK_ATLAS_INFERENCE, CASTCHECK_ATLAS_TRAINING
};
enum { CASTCHECK_FLAG_FLOAT, CASTCHECK_FLAG_FLOAT8, CASTCHECK_FLAG_INT, CASTCHECK_FLAG_CAST };
enum { CASTCHECK_CAST_SIGNED, CASTCHECK_CAST_UNSIGNED, CASTCHECK_BITCAST };
enum { CASTCHECK_SI2SI, CASTCHECK_SI2UI, CASTCHECK_UI2SI, CASTCHECK_UI2UI };
enum { CASTCHECK_ABSENT = -1 }; /* for round, saturate and unsigned_mode */
/* clang-format on */

/* One code for each element, in row-major order. Four-bit elements are not packed. */
typedef struct castcheck_tensor {
  int32_t format;
  const uint64_t* codes;
  size_t count;
  const size_t* shape;
  size_t rank;
} castcheck_tensor;

/* Operands may be invalid on purpose, to see them refused. Every pointer has its stated length. */
typedef struct castcheck_step {
  void* context; /* as given with the offer */
  int32_t operation;
  uint32_t core;

  int32_t product;
  uint32_t cores;
  int32_t flag, first, last;
  int32_t type, to;
  uint64_t x, y; /* codes */
  castcheck_tensor source, right;
  int32_t round, saturate, layout, merging, cast, unsigned_mode;
  const uint8_t* mask; /* 256 bytes of 0 or 1, one for each byte of the register */
  const size_t *shape, *broadcast, *transpose;
  size_t rank, broadcast_count, transpose_count;
  int32_t start; /* since version 3 */
} castcheck_step;

typedef struct castcheck_reply {
  uint64_t* codes; /* the result; `capacity` is enough for a right one */
  size_t capacity;
  size_t count;      /* how many were written; 0 on entry */
  uint64_t* addr;    /* a copy of source.codes, for the two status operators to change */
  char message[256]; /* optional: the cause of a refusal or an error */
} castcheck_reply;

typedef int (*castcheck_operation_fn)(const castcheck_step* step, castcheck_reply* reply);

/* ---- Saying what a plug-in offers ---- */

typedef struct castcheck_host castcheck_host;
struct castcheck_host {
  uint32_t abi_version; /* castcheck's own, which is at least the plug-in's */
  /* For reports. The text is copied. By default it is the file's name. */
  void (*set_name)(castcheck_host* host, const char* name);
  void (*offer_cell)(castcheck_host* host, castcheck_cell cell, int flags,
                     castcheck_convert_fn convert, void* context);
  /* Each operation is optional. A device needs CASTCHECK_RESET or CASTCHECK_START. */
  void (*offer_operation)(castcheck_host* host, int operation, castcheck_operation_fn execute,
                          void* context);
  /* The plug-in cannot start. castcheck prints the reason and exits with status 2. */
  void (*fail)(castcheck_host* host, const char* reason);
  /* Since version 2. The number for a castcheck_cell of any name that the command line takes, such
   * as "e5m6:nan=ieee", "sr-a:16" or "arm+fz". One thing gets one number, which is its constant if
   * it has one. An unknown name gives -1, and acts as `fail`. */
  int32_t (*format_named)(castcheck_host* host, const char* name);
  int32_t (*round_named)(castcheck_host* host, const char* name);
  int32_t (*profile_named)(castcheck_host* host, const char* name);
  /* Since version 4. `block` is as --block takes it, such as "mx:e2m1:rule=rceil"; the text is
   * copied. `from` and `to` are CASTCHECK_F32, CASTCHECK_F16 or CASTCHECK_BF16. A fake quantizer
   * gives only the dequantized values. */
  void (*offer_quantizer)(castcheck_host* host, int from, const char* block, int options,
                          castcheck_block_fn quantize, void* context);
  void (*offer_dequantizer)(castcheck_host* host, const char* block, int to, int options,
                            castcheck_block_fn dequantize, void* context);
  void (*offer_fake_quantizer)(castcheck_host* host, int from, const char* block, int to,
                               int options, castcheck_block_fn fake_quantize, void* context);
};

#ifdef __cplusplus
}
#endif

/* Begins the function that makes the offers: CASTCHECK_PLUGIN(host) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types. */
#define CASTCHECK_PLUGIN(host)                                                           \
  CASTCHECK_EXPORT uint32_t castcheck_plugin_abi(void);                                  \
  CASTCHECK_EXPORT uint32_t castcheck_plugin_abi(void) { return CASTCHECK_ABI_VERSION; } \
  CASTCHECK_EXPORT void castcheck_plugin(castcheck_host* host);                          \
  CASTCHECK_EXPORT void castcheck_plugin(castcheck_host* host)

/* Defines the castcheck_convert_fn `name`, which applies `To function(From)` to each element. */
#define CASTCHECK_ELEMENTWISE(name, From, To, function)                 \
  static int name(const castcheck_call* call) {                         \
    for (size_t i = 0; i < call->count; ++i) {                          \
      ((To*)call->output)[i] = function(((const From*)call->input)[i]); \
    }                                                                   \
    return CASTCHECK_OK;                                                \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif /* CASTCHECK_PLUGIN_H */
