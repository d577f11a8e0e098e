// The options that several commands share. Each group has its source.
#pragma once

#include <set>

#include "harness/cli/command.h"
#include "harness/targets/engine.h"
#include "harness/targets/spec.h"
#include "harness/vectors/answers.h"
#include "reference/device/ctrl.h"
#include "reports/report.h"

namespace castcheck::cli {

// main() loads the files before the command runs.
Option profiles_option();

// ---- CELL and CELLS ----

Options cell_options();
Conversion read_cell(const Arguments& arguments);

// For arguments that have --ctrl.
reference::Ctrl read_ctrl(const Arguments& arguments);
reference::SaturationChoice read_saturation_choice(const Arguments& arguments);
// Warns on standard error of a --sat that it overrules, and of a cast that no instruction does.
Conversion read_cell_under_ctrl(const Arguments& arguments);
// For judging a device by a cell.
void warn_if_instruction_departs_from(const Conversion& cell);

Options filter_options();
CellFilter read_filter(const Arguments& arguments);

Option block_option(const std::string& help);
// --block, --from and --to. Refuses the options that only a plain cast has.
BlockFilter read_block_filter(const Arguments& arguments);

// identify_blocks.cpp; returns the exit status.
int identify_blocks(const Arguments& arguments, const TargetSpec& target);

// --suite, among those `offered`. Without it, a filter on cells or inputs means conversions alone,
// --block means blocks alone, and no filter means all.
std::set<Suite> read_suites(const Arguments& arguments, const std::vector<Suite>& offered);

// What `run` and `fuzz` check. Their --suite also takes `platform`, which only the built-in has.
struct Selection {
  std::set<Suite> suites;
  std::vector<Conversion> cells;
  std::optional<CellFilter> named_cells;  // see CampaignOptions
  std::optional<BlockFilter> blocks;
};

Selection read_selection(const Arguments& arguments, const std::vector<Suite>& offered,
                         const TargetSpec& target);

// ---- TARGET ----

Options target_options();

// The built-in implementation if no other is named.
TargetSpec read_target(const Arguments& arguments);

double read_timeout(const Arguments& arguments, double otherwise);

// For the commands that take a Verilog module too.
Options verilog_options();
// Builds the module. Nothing without --verilog.
std::optional<TargetSpec> read_verilog_target(const Arguments& arguments);
// A module does not say what it converts, so the filter does, and gets what it leaves out.
CellFilter filter_for_module(const Design& design, CellFilter filter);

Options jobs_options();
unsigned read_jobs(const Arguments& arguments);

Engine read_engine(const Arguments& arguments, const std::string& otherwise);

// ---- How answers are judged ----

// The part of a policy that changes the expected flags.
Options convention_options();
Options policy_options();
Policy read_policy(const Arguments& arguments);
// The built-in target is always judged strictly.
Policy read_policy(const Arguments& arguments, const TargetSpec& target);

// ---- Vector files ----

// Throws "NAME reason" for the first of these that is given.
void refuse_options(const Arguments& arguments, std::initializer_list<const char*> names,
                    const std::string& reason);

// gen_circuit.cpp: `gen` into a Verilog file writes the golden circuit.
bool names_a_circuit(const std::string& path);
int generate_circuit(const Arguments& arguments);

Option random_option();
// The file of R. Throws unless it is given for just the modes that take one.
std::optional<std::string> read_random_path(const Arguments& arguments, const Conversion& cell);

Option packed_option();
// Refuses a --packed that applies to neither format.
bool read_packed(const Arguments& arguments, Format from, Format to);

Option form_option();
// The form of those files whose names do not tell. Refuses a - without it, and one that no file
// has.
std::optional<Form> read_form(const Arguments& arguments, const std::vector<std::string>& read,
                              const std::vector<std::string>& written = {});

Option values_option();
// Refuses a --values that applies to none of the files.
bool read_values(const Arguments& arguments, const std::vector<std::string>& paths,
                 std::optional<Form> form);

// --form, --packed, --values, --offset, --count and --layout.
Options dump_options();
DumpLayout read_dump_layout(const Arguments& arguments);

// `paths` is INPUTS and RESULTS, or one file of vectors.
Answers read_answers(const Arguments& arguments, Format from, Format to,
                     const std::vector<std::string>& paths);

}  // namespace castcheck::cli
