// What the module's functions need of CPython. Only its stable ABI is used, so one build serves
// every version from 3.11 on. Arrays come as buffers, so it needs no header of NumPy's.
#pragma once

#include <patchlevel.h>
#if PY_VERSION_HEX >= 0x030B0000
#define Py_LIMITED_API 0x030B0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <new>
#include <span>
#include <string>

#include "model/text.h"

namespace castcheck::python {

// Python's own exception is already set.
struct Raised {};

template <class Pointer>
Pointer checked(Pointer result) {
  if (result == nullptr) throw Raised();
  return result;
}

// The bytes of an array, which stays in place while this lives. None has none.
class Buffer {
 public:
  explicit Buffer(PyObject* array, int access = PyBUF_SIMPLE) {
    if (array != Py_None && PyObject_GetBuffer(array, &view_, access) != 0) throw Raised();
  }
  ~Buffer() { PyBuffer_Release(&view_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  std::size_t size() const { return static_cast<std::size_t>(view_.len); }
  bool is_contiguous() const { return PyBuffer_IsContiguous(&view_, 'C') != 0; }
  std::span<const std::uint8_t> bytes() const { return {at(0), size()}; }
  std::uint8_t* at(std::size_t offset) const {
    return view_.buf == nullptr ? nullptr : static_cast<std::uint8_t*>(view_.buf) + offset;
  }
  void require_size(std::size_t wanted) const {
    if (view_.obj != nullptr && size() != wanted)
      throw std::invalid_argument("the arrays differ in length");
  }

 private:
  mutable Py_buffer view_{};
};

// Other threads run while `work` does, so it must not touch a Python object.
template <class Work>
auto without_gil(Work work) {
  const struct Release {
    PyThreadState* state = PyEval_SaveThread();
    ~Release() { PyEval_RestoreThread(state); }
  } release;
  return work();
}

class Arguments {
 public:
  Arguments(PyObject* const* items, Py_ssize_t count) : items_(items, count) {}

  std::size_t size() const { return items_.size(); }

  PyObject* operator[](std::size_t index) const {
    if (index >= size()) throw std::invalid_argument("too few arguments");
    return items_[index];
  }

  std::string text(std::size_t index) const {
    Py_ssize_t size = 0;
    const char* const letters = checked(PyUnicode_AsUTF8AndSize((*this)[index], &size));
    return {letters, static_cast<std::size_t>(size)};
  }

  std::uint64_t number(std::size_t index) const {
    const std::uint64_t value = PyLong_AsUnsignedLongLong((*this)[index]);
    if (value == ~std::uint64_t{0} && PyErr_Occurred() != nullptr) throw Raised();
    return value;
  }

  bool truth(std::size_t index) const { return (*this)[index] == Py_True; }

 private:
  std::span<PyObject* const> items_;
};

inline PyObject* new_none() { return Py_BuildValue(""); }

inline PyObject* new_text(std::string_view text) {
  return PyUnicode_FromStringAndSize(text.data(), std::ssize(text));
}

inline PyObject* new_bytearray(std::span<const std::uint8_t> bytes) {
  return PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(bytes.data()),
                                       std::ssize(bytes));
}

// An entry of the module's table. What `function` throws becomes a ValueError.
template <PyObject* (*function)(const Arguments&)>
PyMethodDef method(const char* name) {
  const auto call =
      +[](PyObject* /*module*/, PyObject* const* items, Py_ssize_t count) -> PyObject* {
    try {
      return function({items, count});
    } catch (const Raised&) {
      return nullptr;
    } catch (const std::bad_alloc&) {
      return PyErr_NoMemory();
    } catch (const std::exception& error) {
      PyErr_SetString(PyExc_ValueError, printable(error.what()).c_str());
      return nullptr;
    }
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)), METH_FASTCALL,
          nullptr};
}

}  // namespace castcheck::python
