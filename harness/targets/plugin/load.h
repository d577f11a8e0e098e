// Loads a plug-in, and collects and checks what it offers.
#pragma once

#include <cfenv>
#include <map>
#include <string>

#include "harness/targets/declared.h"
#include "harness/targets/float_controls.h"
#include "harness/targets/plugin/step.h"
#include "harness/targets/target.h"

namespace castcheck {

struct OfferedCell {
  castcheck_cell numbers;  // as the plug-in gave them
  Support support;
  castcheck_convert_fn convert = nullptr;
  void* context = nullptr;
};

struct OfferedBlocks {
  castcheck_block_fn convert = nullptr;
  void* context = nullptr;
};

struct OfferedOperation {
  castcheck_operation_fn execute = nullptr;
  void* context = nullptr;
};

struct LoadedPlugin {
  std::string name;
  std::map<Conversion, OfferedCell> cells;
  DeclaredBlocks<OfferedBlocks> blocks;
  std::array<OfferedOperation, kPluginOperationCount> operations;
  std::fenv_t environment;  // as loading left it: -ffast-math turns on flushing, for example
};

// For a sanitized plug-in this starts the program again, so call it before anything is consumed.
void prepare_program_for_plugin(const std::string& path);

// The library stays loaded. Throws std::runtime_error with the cause.
LoadedPlugin load_plugin(const std::string& path);

// Inside a catch block: the exception that a plug-in let escape, in words.
std::string escaped_exception();

}  // namespace castcheck
