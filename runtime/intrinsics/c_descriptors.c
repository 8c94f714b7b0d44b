/* The functions of ISO_Fortran_binding.h. One that fails leaves its descriptors unchanged. */
#include <string.h>

#include "../modules/ISO_Fortran_binding.h"
#include "storage.h"

static bool is_character(CFI_type_t type) { return PYF_CATEGORY(type) == CFI_type_Character; }

static bool is_assumed_size(const CFI_cdesc_t *dv) {
  return dv->rank > 0 && dv->dim[dv->rank - 1].extent == -1;
}

/* The size that a type implies, or `given` for one that implies none. */
static size_t element_size(CFI_type_t type, size_t given) {
  size_t part = PYF_KIND(type) == 10 ? sizeof(long double) : (size_t)PYF_KIND(type);
  if (type == CFI_type_cptr || type == CFI_type_cfunptr) return sizeof(void *);
  if (type == CFI_type_other || type == CFI_type_struct || is_character(type)) return given;
  return PYF_CATEGORY(type) == CFI_type_Complex ? 2 * part : part;
}

static bool is_within(CFI_dim_t dim, CFI_index_t index) {
  return index >= dim.lower_bound && (dim.extent == -1 || index < dim.lower_bound + dim.extent);
}

static void *locate(const CFI_cdesc_t *dv, const CFI_index_t subscripts[]) {
  char *address = dv->base_addr;
  for (int d = 0; d < dv->rank; d++)
    address += (subscripts[d] - dv->dim[d].lower_bound) * dv->dim[d].sm;
  return address;
}

void *CFI_address(const CFI_cdesc_t *dv, const CFI_index_t subscripts[]) {
  if (!dv || !dv->base_addr) return NULL;
  for (int d = 0; d < dv->rank; d++)
    if (!is_within(dv->dim[d], subscripts[d])) return NULL;
  return locate(dv, subscripts);
}

int CFI_allocate(CFI_cdesc_t *dv, const CFI_index_t lower_bounds[],
                 const CFI_index_t upper_bounds[], size_t elem_len) {
  if (!dv) return CFI_INVALID_DESCRIPTOR;
  if (dv->attribute == CFI_attribute_other) return CFI_INVALID_ATTRIBUTE;
  if (dv->base_addr) return CFI_ERROR_BASE_ADDR_NOT_NULL;
  if (dv->rank > 0 && !(lower_bounds && upper_bounds)) return CFI_INVALID_EXTENT;
  if (!is_character(dv->type)) elem_len = dv->elem_len;
  CFI_dim_t dims[CFI_MAX_RANK];
  CFI_index_t size = (CFI_index_t)elem_len;
  for (int d = 0; d < dv->rank; d++) {
    CFI_index_t extent = upper_bounds[d] - lower_bounds[d] + 1;
    dims[d] = (CFI_dim_t){lower_bounds[d], extent < 0 ? 0 : extent, size};
    if (__builtin_mul_overflow(size, dims[d].extent, &size)) return CFI_ERROR_MEM_ALLOCATION;
  }
  if (!(dv->base_addr = pyf_try_allocate(size))) return CFI_ERROR_MEM_ALLOCATION;
  dv->elem_len = elem_len;
  memcpy(dv->dim, dims, dv->rank * sizeof *dims);
  return CFI_SUCCESS;
}

int CFI_deallocate(CFI_cdesc_t *dv) {
  if (!dv) return CFI_INVALID_DESCRIPTOR;
  if (!dv->base_addr) return CFI_ERROR_BASE_ADDR_NULL;
  if (dv->attribute == CFI_attribute_other) return CFI_INVALID_ATTRIBUTE;
  pyf_release(dv->base_addr);
  dv->base_addr = NULL;
  return CFI_SUCCESS;
}

int CFI_establish(CFI_cdesc_t *dv, void *base_addr, CFI_attribute_t attribute, CFI_type_t type,
                  size_t elem_len, CFI_rank_t rank, const CFI_index_t extents[]) {
  if (!dv) return CFI_INVALID_DESCRIPTOR;
  if (rank < 0 || rank > CFI_MAX_RANK) return CFI_INVALID_RANK;
  if (attribute < 0 || attribute > CFI_attribute_other) return CFI_INVALID_ATTRIBUTE;
  if (base_addr && attribute == CFI_attribute_allocatable) return CFI_ERROR_BASE_ADDR_NOT_NULL;
  if (type != CFI_type_other && (!PYF_CATEGORY(type) || PYF_CATEGORY(type) > CFI_type_cfunptr))
    return CFI_INVALID_TYPE;
  if (base_addr && !element_size(type, elem_len)) return CFI_INVALID_ELEM_LEN;
  for (int d = 0; base_addr && d < rank; d++)
    if (!extents || extents[d] < 0) return CFI_INVALID_EXTENT;
  *dv = (CFI_cdesc_t){base_addr, element_size(type, elem_len), CFI_VERSION, rank, attribute, type};
  CFI_index_t stride = (CFI_index_t)dv->elem_len;
  for (int d = 0; base_addr && d < rank; stride *= extents[d++])
    dv->dim[d] = (CFI_dim_t){0, extents[d], stride};
  return CFI_SUCCESS;
}

int CFI_is_contiguous(const CFI_cdesc_t *dv) {
  if (!dv || !dv->base_addr) return 0;
  return is_assumed_size(dv) || pyf_is_contiguous((const pyf_descriptor *)dv);
}

static int check_view(const CFI_cdesc_t *result, const CFI_cdesc_t *source) {
  if (!result || !source) return CFI_INVALID_DESCRIPTOR;
  if (result->attribute == CFI_attribute_allocatable) return CFI_INVALID_ATTRIBUTE;
  if (!source->base_addr) return CFI_ERROR_BASE_ADDR_NULL;
  return source->rank > 0 ? CFI_SUCCESS : CFI_INVALID_RANK;
}

int CFI_section(CFI_cdesc_t *result, const CFI_cdesc_t *source, const CFI_index_t lower_bounds[],
                const CFI_index_t upper_bounds[], const CFI_index_t strides[]) {
  int status = check_view(result, source), rank = 0;
  if (status) return status;
  if (result->elem_len != source->elem_len) return CFI_INVALID_ELEM_LEN;
  if (result->type != source->type) return CFI_INVALID_TYPE;
  if (!upper_bounds && is_assumed_size(source)) return CFI_INVALID_EXTENT;
  CFI_dim_t dims[CFI_MAX_RANK];
  CFI_index_t firsts[CFI_MAX_RANK];
  for (int d = 0; d < source->rank; d++) {
    CFI_dim_t whole = source->dim[d];
    CFI_index_t first = firsts[d] = lower_bounds ? lower_bounds[d] : whole.lower_bound;
    CFI_index_t last = upper_bounds ? upper_bounds[d] : whole.lower_bound + whole.extent - 1;
    CFI_index_t step = strides ? strides[d] : 1;
    if (!step && first != last) return CFI_ERROR_OUT_OF_BOUNDS;
    CFI_index_t extent = step ? (last - first + step) / step : 1;
    if (extent > 0 && !(is_within(whole, first) && is_within(whole, first + (extent - 1) * step)))
      return CFI_ERROR_OUT_OF_BOUNDS;
    CFI_index_t lower = result->attribute == CFI_attribute_pointer ? first : 0;
    if (step) dims[rank++] = (CFI_dim_t){lower, extent < 0 ? 0 : extent, whole.sm * step};
  }
  if (rank != result->rank) return CFI_INVALID_RANK;
  result->base_addr = locate(source, firsts);
  memcpy(result->dim, dims, rank * sizeof *dims);
  return CFI_SUCCESS;
}

int CFI_select_part(CFI_cdesc_t *result, const CFI_cdesc_t *source, size_t displacement,
                    size_t elem_len) {
  int status = check_view(result, source);
  if (status) return status;
  if (result->rank != source->rank) return CFI_INVALID_RANK;
  if (is_assumed_size(source)) return CFI_INVALID_DESCRIPTOR;
  if (!is_character(result->type)) elem_len = result->elem_len;
  if (displacement > source->elem_len || elem_len > source->elem_len - displacement)
    return CFI_ERROR_OUT_OF_BOUNDS;
  result->base_addr = (char *)source->base_addr + displacement;
  result->elem_len = elem_len;
  for (int d = 0; d < source->rank; d++) {
    result->dim[d] = source->dim[d];
    if (result->attribute != CFI_attribute_pointer) result->dim[d].lower_bound = 0;
  }
  return CFI_SUCCESS;
}

int CFI_setpointer(CFI_cdesc_t *result, CFI_cdesc_t *source, const CFI_index_t lower_bounds[]) {
  if (!result) return CFI_INVALID_DESCRIPTOR;
  if (result->attribute != CFI_attribute_pointer) return CFI_INVALID_ATTRIBUTE;
  if (source) {
    if (result->rank != source->rank) return CFI_INVALID_RANK;
    if (result->elem_len != source->elem_len) return CFI_INVALID_ELEM_LEN;
    if (result->type != source->type) return CFI_INVALID_TYPE;
    if (!source->base_addr && source->attribute != CFI_attribute_pointer)
      return CFI_ERROR_BASE_ADDR_NULL;
    if (source->base_addr && is_assumed_size(source)) return CFI_INVALID_EXTENT;
  }
  result->base_addr = source ? source->base_addr : NULL;
  for (int d = 0; result->base_addr && d < source->rank; d++) {
    result->dim[d] = source->dim[d];
    if (lower_bounds) result->dim[d].lower_bound = lower_bounds[d];
  }
  return CFI_SUCCESS;
}
