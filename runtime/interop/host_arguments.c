/* What the entry points for Python say of an argument that does not fit. */
#include <inttypes.h>
#include <stdio.h>

#include "recovery.h"

typedef struct {
  char text[400];
} spelling;

static spelling shape_of(const pyf_descriptor *data) {
  spelling result;
  char *end = result.text;
  for (int d = 0; d < data->rank; d++) {
    end += sprintf(end, d ? ", " : "shape (");
    int64_t extent = data->dim[d].extent;
    end += extent < 0 ? sprintf(end, "*") : sprintf(end, "%" PRId64, extent);
  }
  end += sprintf(end, "%s", data->rank == 1 ? ",)" : data->rank ? ")" : "");
  if (PYF_CATEGORY(data->type) == PYF_CHARACTER)
    sprintf(end, "%slength %zu", data->rank ? " and " : "",
            data->element_size / PYF_KIND(data->type));
  return result;
}

void pyf_fail_argument(const char *what, const pyf_descriptor *given,
                       const pyf_descriptor *declared) {
  pyf_failure failure = {.kind = PYF_BAD_ARGUMENT};
  snprintf(failure.text, sizeof failure.text, "%s must have %s, but has %s", what,
           shape_of(declared).text, shape_of(given).text);
  pyf_raise(&failure);
}
