// Imath's half, as OpenEXR uses it.
#include <Imath/half.h>
#include <castcheck/plugin.h>

CASTCHECK_ELEMENTWISE(narrow, float, Imath::half, Imath::half)
CASTCHECK_ELEMENTWISE(widen, Imath::half, float, float)

CASTCHECK_PLUGIN(host) {
  host->set_name(host, IMATH_PACKAGE_STRING);
  host->offer_cell(host, {CASTCHECK_F32, CASTCHECK_F16}, CASTCHECK_NO_FLAGS, narrow, nullptr);
  host->offer_cell(host, {CASTCHECK_F16, CASTCHECK_F32}, CASTCHECK_NO_FLAGS, widen, nullptr);
}
