#include <ISO_Fortran_binding.h>

/* Points `view` at matrix(1::2, 2), numbered from 7. */
int odd_rows(CFI_cdesc_t *view, CFI_cdesc_t *matrix) {
  CFI_CDESC_T(1) storage;
  CFI_cdesc_t *section = (CFI_cdesc_t *)&storage;
  CFI_index_t lower[] = {0, 1}, upper[] = {4, 1}, beyond[] = {6, 1}, strides[] = {2, 0};
  return CFI_establish(section, NULL, CFI_attribute_other, CFI_type_int, 0, 1, NULL) ||
         CFI_section(section, matrix, lower, beyond, strides) != CFI_ERROR_OUT_OF_BOUNDS ||
         CFI_section(section, matrix, lower, upper, strides) || CFI_is_contiguous(section) ||
         !CFI_is_contiguous(matrix) || CFI_setpointer(view, section, (CFI_index_t[]){7});
}

int squares(CFI_cdesc_t *table) {
  CFI_index_t lower = -1, upper = 2;
  if (table->type != CFI_type_double || CFI_allocate(table, &lower, &upper, 0)) return 1;
  for (CFI_index_t i = lower; i <= upper; i++) *(double *)CFI_address(table, &i) = i * i;
  return CFI_allocate(table, &lower, &upper, 0) != CFI_ERROR_BASE_ADDR_NOT_NULL;
}
