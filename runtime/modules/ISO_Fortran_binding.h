/* C descriptors of Fortran objects, as Fortran 2018 section 18.5 defines them. */
#ifndef ISO_FORTRAN_BINDING_H
#define ISO_FORTRAN_BINDING_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CFI_VERSION 1
#define CFI_MAX_RANK 15

typedef ptrdiff_t CFI_index_t;
typedef int8_t CFI_rank_t;
typedef int8_t CFI_attribute_t;
typedef int16_t CFI_type_t;

typedef struct CFI_dim_t {
  CFI_index_t lower_bound, extent, sm;
} CFI_dim_t;

#define CFI_CDESC_T(r)         \
  struct {                     \
    void *base_addr;           \
    size_t elem_len;           \
    int version;               \
    CFI_rank_t rank;           \
    CFI_attribute_t attribute; \
    CFI_type_t type;           \
    CFI_dim_t dim[r];          \
  }

typedef struct CFI_cdesc_t {
  void *base_addr;
  size_t elem_len;
  int version;
  CFI_rank_t rank;
  CFI_attribute_t attribute;
  CFI_type_t type;
  CFI_dim_t dim[];
} CFI_cdesc_t;

#define CFI_attribute_pointer 0
#define CFI_attribute_allocatable 1
#define CFI_attribute_other 2

#define CFI_SUCCESS 0
#define CFI_ERROR_BASE_ADDR_NULL 2
#define CFI_ERROR_BASE_ADDR_NOT_NULL 3
#define CFI_INVALID_ELEM_LEN 4
#define CFI_INVALID_RANK 5
#define CFI_INVALID_TYPE 6
#define CFI_INVALID_ATTRIBUTE 7
#define CFI_INVALID_EXTENT 8
#define CFI_INVALID_STRIDE 9
#define CFI_INVALID_DESCRIPTOR 10
#define CFI_ERROR_MEM_ALLOCATION 11
#define CFI_ERROR_OUT_OF_BOUNDS 12

/* A type code is a category in the low byte and a kind in the high one. */
#define CFI_type_mask 0xff
#define CFI_type_kind_shift 8
#define CFI_type_Integer 1
#define CFI_type_Logical 2
#define CFI_type_Real 3
#define CFI_type_Complex 4
#define CFI_type_Character 5
#define CFI_type_struct 6
#define CFI_type_cptr 7
#define CFI_type_cfunptr 8
#define CFI_type_other (-1)
#define CFI_TYPE_CODE_(category, kind) (CFI_type_##category + ((kind) << CFI_type_kind_shift))

#define CFI_type_signed_char CFI_TYPE_CODE_(Integer, 1)
#define CFI_type_short CFI_TYPE_CODE_(Integer, 2)
#define CFI_type_int CFI_TYPE_CODE_(Integer, 4)
#define CFI_type_long CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_long_long CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_size_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_intmax_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_intptr_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_ptrdiff_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_int8_t CFI_TYPE_CODE_(Integer, 1)
#define CFI_type_int16_t CFI_TYPE_CODE_(Integer, 2)
#define CFI_type_int32_t CFI_TYPE_CODE_(Integer, 4)
#define CFI_type_int64_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_int128_t CFI_TYPE_CODE_(Integer, 16)
#define CFI_type_int_least8_t CFI_TYPE_CODE_(Integer, 1)
#define CFI_type_int_least16_t CFI_TYPE_CODE_(Integer, 2)
#define CFI_type_int_least32_t CFI_TYPE_CODE_(Integer, 4)
#define CFI_type_int_least64_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_int_least128_t CFI_TYPE_CODE_(Integer, 16)
#define CFI_type_int_fast8_t CFI_TYPE_CODE_(Integer, 1)
#define CFI_type_int_fast16_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_int_fast32_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_int_fast64_t CFI_TYPE_CODE_(Integer, 8)
#define CFI_type_int_fast128_t CFI_TYPE_CODE_(Integer, 16)
#define CFI_type_float CFI_TYPE_CODE_(Real, 4)
#define CFI_type_double CFI_TYPE_CODE_(Real, 8)
#define CFI_LONG_DOUBLE_KIND_ (__LDBL_MANT_DIG__ == 64 ? 10 : 16)
#define CFI_type_long_double CFI_TYPE_CODE_(Real, CFI_LONG_DOUBLE_KIND_)
#define CFI_type_float128 CFI_TYPE_CODE_(Real, 16)
#define CFI_type_float_Complex CFI_TYPE_CODE_(Complex, 4)
#define CFI_type_double_Complex CFI_TYPE_CODE_(Complex, 8)
#define CFI_type_long_double_Complex CFI_TYPE_CODE_(Complex, CFI_LONG_DOUBLE_KIND_)
#define CFI_type_float128_Complex CFI_TYPE_CODE_(Complex, 16)
#define CFI_type_Bool CFI_TYPE_CODE_(Logical, 1)
#define CFI_type_char CFI_TYPE_CODE_(Character, 1)
#define CFI_type_ucs4_char CFI_TYPE_CODE_(Character, 4)

void *CFI_address(const CFI_cdesc_t *dv, const CFI_index_t subscripts[]);
int CFI_allocate(CFI_cdesc_t *dv, const CFI_index_t lower_bounds[],
                 const CFI_index_t upper_bounds[], size_t elem_len);
int CFI_deallocate(CFI_cdesc_t *dv);
int CFI_establish(CFI_cdesc_t *dv, void *base_addr, CFI_attribute_t attribute, CFI_type_t type,
                  size_t elem_len, CFI_rank_t rank, const CFI_index_t extents[]);
int CFI_is_contiguous(const CFI_cdesc_t *dv);
int CFI_section(CFI_cdesc_t *result, const CFI_cdesc_t *source, const CFI_index_t lower_bounds[],
                const CFI_index_t upper_bounds[], const CFI_index_t strides[]);
int CFI_select_part(CFI_cdesc_t *result, const CFI_cdesc_t *source, size_t displacement,
                    size_t elem_len);
int CFI_setpointer(CFI_cdesc_t *result, CFI_cdesc_t *source, const CFI_index_t lower_bounds[]);

#ifdef __cplusplus
}
#endif

#endif
