// The functions of castcheck._core. castcheck/_core.pyi has their signatures.
#pragma once

#include "python/core/bridge.h"

namespace castcheck::python {

PyObject* format_names(const Arguments& arguments);
PyObject* format_facts(const Arguments& arguments);
PyObject* load_profiles(const Arguments& arguments);
PyObject* plan_cell(const Arguments& arguments);
PyObject* convert_buffer(const Arguments& arguments);
PyObject* convert_aligned(const Arguments& arguments);
PyObject* require_codes(const Arguments& arguments);
PyObject* exact_codes(const Arguments& arguments);
PyObject* value_code(const Arguments& arguments);
PyObject* inputs_of_level(const Arguments& arguments);

PyObject* block_facts(const Arguments& arguments);
PyObject* quantize_buffer(const Arguments& arguments);
PyObject* dequantize_buffer(const Arguments& arguments);
PyObject* block_inputs(const Arguments& arguments);

PyObject* new_device(const Arguments& arguments);
PyObject* operate(const Arguments& arguments);
PyObject* overflows(const Arguments& arguments);

}  // namespace castcheck::python
