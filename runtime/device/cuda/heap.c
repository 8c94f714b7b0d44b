/* The heap that kernels allocate from. The driver can neither copy from it nor free into it, so a
 * kernel does both. */
#include "gpu_state.h"

enum { THREADS = 128 };

/* gpu/log.f90 gives out addresses in which bit 4 is set, after the one that `malloc` gave;
 * those that are aligned further have their complement before that. */
static const char RECLAIMER[] =
    ".version 7.0\n.target sm_70\n.address_size 64\n"
    ".extern .func free\n(\n.param .b64 storage\n)\n;\n"
    ".visible .entry reclaim(.param .u64 to, .param .u64 from, .param .u64 size)\n{\n"
    "  .reg .pred %p<2>;\n  .reg .b16 %rs<1>;\n  .reg .b32 %r<2>;\n  .reg .b64 %rd<7>;\n"
    "  ld.param.u64 %rd0, [to];\n"
    "  ld.param.u64 %rd1, [from];\n"
    "  ld.param.u64 %rd2, [size];\n"
    "  mov.u32 %r0, %tid.x;\n"
    "  mov.u32 %r1, %ntid.x;\n"
    "  cvt.u64.u32 %rd3, %r0;\n"
    "  cvt.u64.u32 %rd4, %r1;\n"
    "$Lcopy:\n"
    "  setp.ge.u64 %p0, %rd3, %rd2;\n"
    "  @%p0 bra $Lcopied;\n"
    "  add.u64 %rd5, %rd1, %rd3;\n"
    "  ld.u8 %rs0, [%rd5];\n"
    "  add.u64 %rd5, %rd0, %rd3;\n"
    "  st.u8 [%rd5], %rs0;\n"
    "  add.u64 %rd3, %rd3, %rd4;\n"
    "  bra $Lcopy;\n"
    "$Lcopied:\n"
    "  bar.sync 0;\n"
    "  setp.ne.u32 %p0, %r0, 0;\n"
    "  @%p0 bra $Lend;\n"
    "  and.b64 %rd5, %rd1, 16;\n"
    "  setp.eq.u64 %p1, %rd5, 0;\n"
    "  @!%p1 bra $Lfree;\n"
    "  and.b64 %rd5, %rd1, 240;\n"
    "  setp.eq.u64 %p1, %rd5, 0;\n"
    "  @%p1 bra $Lend;\n"
    "  setp.lt.u64 %p1, %rd1, 256;\n"
    "  @%p1 bra $Lend;\n"
    "  ld.u64 %rd5, [%rd1+-16];\n"
    "  not.b64 %rd5, %rd5;\n"
    "  setp.ne.u64 %p1, %rd5, %rd1;\n"
    "  @%p1 bra $Lend;\n"
    "$Lfree:\n"
    "  ld.u64 %rd6, [%rd1+-8];\n"
    "  {\n  .param .b64 param0;\n"
    "  st.param.b64 [param0], %rd6;\n"
    "  call free, (param0);\n  }\n"
    "$Lend:\n"
    "  ret;\n}\n";

void pyf_gpu_reclaim(pyf_device *device, void *to, void *from, int64_t size, pyf_request request) {
  const char *where = request.where;
  gpu_state *gpu = pyf_gpu_enter(device, where);
  if (!gpu->reclaimer) {
    cuda_module module;
    CUDA(gpu, where, cuModuleLoadDataEx, &module, RECLAIMER, 0, NULL, NULL);
    CUDA(gpu, where, cuModuleGetFunction, &gpu->reclaimer, module, "reclaim");
  }
  cuda_address buffer = pyf_gpu_take(gpu, size, request);
  if (!buffer) pyf_fatal(where, "the GPU has no room to pass on what a kernel has allocated");
  void *arguments[] = {&buffer, &from, &size};
  cuda_stream stream = pyf_gpu_stream(gpu, request);
  CUDA(gpu, where, cuLaunchKernel, gpu->reclaimer, 1, 1, 1, THREADS, 1, 1, 0, stream, arguments,
       NULL);
  if (size) pyf_gpu_start_download(gpu, to, buffer, size, request);
  pyf_gpu_finish(gpu, request);
  pyf_gpu_give_back(gpu, buffer, size, request);
  pyf_gpu_leave(gpu);
}
