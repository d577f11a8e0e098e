#include "model/profiles.h"

namespace castcheck {

std::span<const ShippedProfile> shipped_profiles() {
  // clang-format off
  static const std::vector<ShippedProfile> profiles = {
    {{"ieee"}, "", "IEEE 754 and the OCP formats"},
    {{"ascend",
      {{"nan_to_int", "zero"}, {"int_overflow", "wrap"}, {"nan_missing", "zero"},
       {"overflow", "inward_open"}, {"negative", "abs"}, {"below_least", "least"}},
      {{{"sat", "true"}, {"nan", "zero"}},
       {{"to", "e8m0"}, {"nan", "any"}, {"overflow", "largest"}, {"infinity", "largest"}}}},
     "", "Huawei's CANN documents"},
    {{"x86",
      {{"nan_to_int", "msb"}, {"int_overflow", "indefinite"}, {"nan", "payload"}},
      {{{"to", "unsigned"}, {"nan_to_int", "max"}},
       {{"sat", "true"}, {"nan_to_int", "zero"}},
       {{"from", "int"}, {"to", "int"}, {"flags", "false"}},
       {{"from", "f32"}, {"to", "bf16"}, {"flush_in", "true"}, {"flags", "false"}},
       {{"option", "daz"}, {"from", "f32 f64"}, {"flush_in", "true"}},
       {{"option", "ftz"}, {"to", "f32 f64"}, {"flush_out", "underflow_inexact"}}}},
     "", "the instructions of one AMD processor; saturation is assumed"},
    {{"arm",
      {{"nan_to_int", "zero"}, {"int_overflow", "clamp"}, {"nan", "payload"}, {"tininess", "before"}},
      {{{"from", "int"}, {"to", "int"}, {"flags", "false"}},
       {{"option", "dn"}, {"nan", "positive"}},
       {{"option", "fz"}, {"from", "f32 f64"}, {"flush_in", "true"}},
       {{"option", "fz"}, {"to", "f32 f64 bf16"}, {"flush_out", "underflow"}},
       {{"option", "fz16"}, {"from", "f16"}, {"to", "int f16"}, {"flush_in", "true"}}}},
     "", "AArch64 under qemu 7.2 and 10"},
    {{"riscv",
      {{"nan_to_int", "max"}, {"int_overflow", "clamp"}, {"nan", "positive"}},
      {{{"from", "int"}, {"to", "int"}, {"flags", "false"}}}},
     "", "RISC-V under qemu 7.2 and 10"},
    {{"wasm", {{"nan_to_int", "zero"}, {"int_overflow", "clamp"}, {"flags", "false"}}},
     "", "its specification, and node 20"},
    {{"rust", {{"base", "wasm"}}}, "", "its reference, and rustc 1.95"},
    {{"java", {{"base", "wasm"}, {"int_overflow", "via_i32"}}},
     "", "its specification, and OpenJDK 17"},
    {{"ptx",
      {{"nan_to_int", "zero"}, {"int_overflow", "clamp"}, {"nan_missing", "max"},
       {"negative", "abs"}, {"below_least", "least"}, {"flags", "false"}},
      {{{"from", "f64"}, {"nan_to_int", "msb"}},
       {{"to", "i64 u64"}, {"nan_to_int", "msb"}},
       {{"option", "ftz"}, {"from", "f32"}, {"flush_in", "true"}},
       {{"option", "ftz"}, {"to", "f32"}, {"flush_out", "underflow"}}}},
     "cuda", "the PTX 9.1 text and CUDA 13's host headers; no GPU"},
    {{"onnx24",
      {{"nan_missing", "max"}, {"below_least", "least"}, {"flags", "false"}},
      {{{"sat", "false"}, {"below_least", "nan"}}}},
     "", "the tables of ONNX's Cast, opset 24"},
    {{"onnx19",
      {{"base", "onnx24"}},
      {{{"to", "e4m3fnuz e5m2fnuz"}, {"infinity", "beyond"}}}},
     "", "the tables of ONNX's Cast, opsets 19 to 23"},
  };
  // clang-format on
  return profiles;
}

}  // namespace castcheck
