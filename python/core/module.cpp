#include "python/core/functions.h"

PyMODINIT_FUNC PyInit__core() {
  using namespace castcheck::python;
  static PyMethodDef methods[] = {
      method<format_names>("format_names"),   method<format_facts>("format_facts"),
      method<load_profiles>("load_profiles"), method<plan_cell>("plan_cell"),
      method<convert_buffer>("convert"),      method<convert_aligned>("convert_aligned"),
      method<require_codes>("require_codes"), method<exact_codes>("exact_codes"),
      method<value_code>("value_code"),       method<inputs_of_level>("inputs"),
      method<new_device>("new_device"),       method<operate>("operate"),
      method<overflows>("overflows"),         method<block_facts>("block_facts"),
      method<quantize_buffer>("quantize"),    method<dequantize_buffer>("dequantize"),
      method<block_inputs>("block_inputs"),   {},
  };
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "castcheck._core", nullptr, 0, methods};
  return PyModuleDef_Init(&module);
}
