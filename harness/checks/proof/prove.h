// Proves one cell of a design, or finds its wrong inputs. The solver only proposes inputs: whether
// an answer is wrong is for the simulation and the one judge to say.
#pragma once

#include "harness/checks/elements/exercise.h"
#include "harness/checks/proof/circuit.h"

namespace castcheck {

// `sample` is of the one cell. It is simulated too, with the counterexamples among its inputs.
Results prove(Target& target, const Circuit& circuit, const Exercise& sample);

}  // namespace castcheck
