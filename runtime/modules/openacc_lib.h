! The OpenACC constants and routines, for fixed and free form alike.
! The routines are in runtime/device/openacc.c.
      integer(4), parameter :: openacc_version = 202211
      integer(4), parameter :: acc_device_kind = 4
      integer(4), parameter :: acc_handle_kind = 8
      integer(4), parameter :: acc_device_property_kind = 4
      integer(4), parameter :: acc_device_property = 4

      integer(4), parameter :: acc_device_none = 0
      integer(4), parameter :: acc_device_default = 1
      integer(4), parameter :: acc_device_host = 2
      integer(4), parameter :: acc_device_not_host = 4
      integer(4), parameter :: acc_device_nvidia = 5
      integer(4), parameter :: acc_device_radeon = 8
      integer(4), parameter :: acc_device_sim = 16
      integer(4), parameter :: acc_device_current = -1

      integer(4), parameter :: acc_async_noval = -1
      integer(4), parameter :: acc_async_sync = -2
      integer(4), parameter :: acc_async_default = -3

      integer(4), parameter :: acc_property_memory = 1
      integer(4), parameter :: acc_property_free_memory = 2
      integer(4), parameter :: acc_property_shared_memory_support = 3
      integer(4), parameter :: acc_property_name = 65537
      integer(4), parameter :: acc_property_vendor = 65538
      integer(4), parameter :: acc_property_driver = 65539

      interface
        function acc_get_num_devices(dev_type)                          &
     &      bind(c, name="pyf_acc_get_num_devices")
          integer(4), value :: dev_type
          integer(4) :: acc_get_num_devices
        end function
        subroutine acc_set_device_type(dev_type)                        &
     &      bind(c, name="pyf_acc_set_device_type")
          integer(4), value :: dev_type
        end subroutine
        function acc_get_device_type()                                  &
     &      bind(c, name="pyf_acc_get_device_type")
          integer(4) :: acc_get_device_type
        end function
        subroutine acc_set_device_num(dev_num, dev_type)                &
     &      bind(c, name="pyf_acc_set_device_num")
          integer(4), value :: dev_num, dev_type
        end subroutine
        function acc_get_device_num(dev_type)                           &
     &      bind(c, name="pyf_acc_get_device_num")
          integer(4), value :: dev_type
          integer(4) :: acc_get_device_num
        end function
        function acc_get_property(dev_num, dev_type, property)          &
     &      bind(c, name="pyf_acc_get_property")
          integer(4), value :: dev_num, dev_type, property
          integer(8) :: acc_get_property
        end function
        subroutine acc_init(dev_type) bind(c, name="pyf_acc_init")
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_init_device(dev_num, dev_type)                   &
     &      bind(c, name="pyf_acc_init_device")
          integer(4), value :: dev_num, dev_type
        end subroutine
        subroutine acc_shutdown(dev_type)                               &
     &      bind(c, name="pyf_acc_shutdown")
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_shutdown_device(dev_num, dev_type)               &
     &      bind(c, name="pyf_acc_shutdown_device")
          integer(4), value :: dev_num, dev_type
        end subroutine
        function acc_on_device(dev_type)                                &
     &      bind(c, name="pyf_acc_on_device")
          integer(4), value :: dev_type
          logical(4) :: acc_on_device
        end function
        function acc_async_test(wait_arg)                               &
     &      bind(c, name="pyf_acc_async_test")
          integer(4), value :: wait_arg
!DIR$ IGNORE_TKR (kv) wait_arg
          logical(4) :: acc_async_test
        end function
        function acc_async_test_device(wait_arg, dev_num)               &
     &      bind(c, name="pyf_acc_async_test_device")
          integer(4), value :: wait_arg, dev_num
!DIR$ IGNORE_TKR (kv) wait_arg
          logical(4) :: acc_async_test_device
        end function
        function acc_async_test_all()                                   &
     &      bind(c, name="pyf_acc_async_test_all")
          logical(4) :: acc_async_test_all
        end function
        function acc_async_test_all_device(dev_num)                     &
     &      bind(c, name="pyf_acc_async_test_all_device")
          integer(4), value :: dev_num
          logical(4) :: acc_async_test_all_device
        end function
        subroutine acc_wait(wait_arg) bind(c, name="pyf_acc_wait")
          integer(4), value :: wait_arg
!DIR$ IGNORE_TKR (kv) wait_arg
        end subroutine
        subroutine acc_wait_device(wait_arg, dev_num)                   &
     &      bind(c, name="pyf_acc_wait_device")
          integer(4), value :: wait_arg, dev_num
!DIR$ IGNORE_TKR (kv) wait_arg
        end subroutine
        subroutine acc_wait_async(wait_arg, async_arg)                  &
     &      bind(c, name="pyf_acc_wait_async")
          integer(4), value :: wait_arg, async_arg
!DIR$ IGNORE_TKR (kv) wait_arg, async_arg
        end subroutine
        subroutine acc_wait_device_async(wait_arg, async_arg, dev_num)  &
     &      bind(c, name="pyf_acc_wait_device_async")
          integer(4), value :: wait_arg, async_arg, dev_num
!DIR$ IGNORE_TKR (kv) wait_arg, async_arg
        end subroutine
        subroutine acc_wait_all() bind(c, name="pyf_acc_wait_all")
        end subroutine
        subroutine acc_wait_all_device(dev_num)                         &
     &      bind(c, name="pyf_acc_wait_all_device")
          integer(4), value :: dev_num
        end subroutine
        subroutine acc_wait_all_async(async_arg)                        &
     &      bind(c, name="pyf_acc_wait_all_async")
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine acc_wait_all_device_async(async_arg, dev_num)        &
     &      bind(c, name="pyf_acc_wait_all_device_async")
          integer(4), value :: async_arg, dev_num
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        function acc_get_default_async()                                &
     &      bind(c, name="pyf_acc_get_default_async")
          integer(4) :: acc_get_default_async
        end function
        subroutine acc_set_default_async(async_arg)                     &
     &      bind(c, name="pyf_acc_set_default_async")
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine acc_get_property_string(                             &
     &      dev_num, dev_type, property, string)                        &
     &      bind(c, name="pyf_acc_get_property_string")
          integer(4), value :: dev_num, dev_type, property
          character(*), intent(out) :: string
        end subroutine
        function acc_wait_any(count, wait_arg)                          &
     &      bind(c, name="pyf_acc_wait_any")
          integer(4), value :: count
          integer(4), intent(in) :: wait_arg(*)
!DIR$ IGNORE_TKR (kv) wait_arg
          integer(4) :: acc_wait_any
        end function
        function acc_wait_any_device(count, wait_arg, dev_num)          &
     &      bind(c, name="pyf_acc_wait_any_device")
          integer(4), value :: count, dev_num
          integer(4), intent(in) :: wait_arg(*)
!DIR$ IGNORE_TKR (kv) wait_arg
          integer(4) :: acc_wait_any_device
        end function
! nvfortran's own, up to acc_set_cuda_stream.
        subroutine acc_set_device(dev_type)                             &
     &      bind(c, name="pyf_acc_set_device")
          integer(4), value :: dev_type
        end subroutine
        function acc_get_device() bind(c, name="pyf_acc_get_device")
          integer(4) :: acc_get_device
        end function
        function acc_get_memory() bind(c, name="pyf_acc_get_memory")
          integer(8) :: acc_get_memory
        end function
        function acc_get_free_memory()                                  &
     &      bind(c, name="pyf_acc_get_free_memory")
          integer(8) :: acc_get_free_memory
        end function
        subroutine acc_clear_freelists()                                &
     &      bind(c, name="pyf_acc_clear_freelists")
        end subroutine
        subroutine acc_present_dump()                                   &
     &      bind(c, name="pyf_acc_present_dump")
        end subroutine
        function acc_get_cuda_stream(async_arg)                         &
     &      bind(c, name="pyf_acc_get_cuda_stream")
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
          integer(8) :: acc_get_cuda_stream
        end function
        subroutine acc_set_cuda_stream(async_arg, stream)               &
     &      bind(c, name="pyf_acc_set_cuda_stream")
          integer(4), value :: async_arg
          integer(8), value :: stream
!DIR$ IGNORE_TKR (kv) async_arg, stream
        end subroutine
        function acc_malloc(bytes) bind(c, name="pyf_acc_malloc")
          use iso_c_binding, only: c_ptr
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
          type(c_ptr) :: acc_malloc
        end function
        subroutine acc_free(data_dev) bind(c, name="pyf_acc_free")
!DIR$ IGNORE_TKR (tkrdv) data_dev
          type(*), dimension(*) :: data_dev
        end subroutine
        subroutine acc_map_data(data_arg, data_dev, bytes)              &
     &      bind(c, name="pyf_acc_map_data")
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
          type(*), dimension(*) :: data_arg
!DIR$ IGNORE_TKR (tkrdv) data_dev
          type(*), dimension(*) :: data_dev
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
        end subroutine
        subroutine acc_unmap_data(data_arg)                             &
     &      bind(c, name="pyf_acc_unmap_data")
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
          type(*), dimension(*) :: data_arg
        end subroutine
        function acc_deviceptr(data_arg)                                &
     &      bind(c, name="pyf_acc_deviceptr")
          use iso_c_binding, only: c_ptr
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_arg
          type(*), dimension(*) :: data_arg
          type(c_ptr) :: acc_deviceptr
        end function
        function acc_hostptr(data_dev) bind(c, name="pyf_acc_hostptr")
          use iso_c_binding, only: c_ptr
!DIR$ IGNORE_TKR (tkrdv) data_dev
          type(*), dimension(*) :: data_dev
          type(c_ptr) :: acc_hostptr
        end function
        subroutine acc_memcpy_to_device(                                &
     &      data_dev_dest, data_host_src, bytes)                        &
     &      bind(c, name="pyf_acc_memcpy_to_device")
!DIR$ IGNORE_TKR (tkrdv) data_dev_dest
          type(*), dimension(*) :: data_dev_dest
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_src
          type(*), dimension(*) :: data_host_src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
        end subroutine
        subroutine acc_memcpy_from_device(                              &
     &      data_host_dest, data_dev_src, bytes)                        &
     &      bind(c, name="pyf_acc_memcpy_from_device")
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_dest
          type(*), dimension(*) :: data_host_dest
!DIR$ IGNORE_TKR (tkrdv) data_dev_src
          type(*), dimension(*) :: data_dev_src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
        end subroutine
        subroutine acc_memcpy_device(data_dev_dest, data_dev_src, bytes)&
     &      bind(c, name="pyf_acc_memcpy_device")
!DIR$ IGNORE_TKR (tkrdv) data_dev_dest, data_dev_src
          type(*), dimension(*) :: data_dev_dest, data_dev_src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
        end subroutine
        subroutine acc_memcpy_d2d(dest, src, bytes, dev_dest, dev_src)  &
     &      bind(c, name="pyf_acc_memcpy_d2d")
!GCC$ ATTRIBUTES NO_ARG_CHECK :: dest, src
          type(*), dimension(*) :: dest, src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
          integer(4), value :: dev_dest, dev_src
        end subroutine
        subroutine acc_memcpy_to_device_async(                          &
     &      data_dev_dest, data_host_src, bytes, async_arg)             &
     &      bind(c, name="pyf_acc_memcpy_to_device_async")
!DIR$ IGNORE_TKR (tkrdv) data_dev_dest
          type(*), dimension(*) :: data_dev_dest
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_src
          type(*), dimension(*) :: data_host_src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine acc_memcpy_from_device_async(                        &
     &      data_host_dest, data_dev_src, bytes, async_arg)             &
     &      bind(c, name="pyf_acc_memcpy_from_device_async")
!GCC$ ATTRIBUTES NO_ARG_CHECK :: data_host_dest
          type(*), dimension(*) :: data_host_dest
!DIR$ IGNORE_TKR (tkrdv) data_dev_src
          type(*), dimension(*) :: data_dev_src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine acc_memcpy_device_async(                             &
     &      data_dev_dest, data_dev_src, bytes, async_arg)              &
     &      bind(c, name="pyf_acc_memcpy_device_async")
!DIR$ IGNORE_TKR (tkrdv) data_dev_dest, data_dev_src
          type(*), dimension(*) :: data_dev_dest, data_dev_src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine acc_memcpy_d2d_async(                                &
     &      dest, src, bytes, dev_dest, dev_src, async_arg)             &
     &      bind(c, name="pyf_acc_memcpy_d2d_async")
!GCC$ ATTRIBUTES NO_ARG_CHECK :: dest, src
          type(*), dimension(*) :: dest, src
          integer(8), value :: bytes
!DIR$ IGNORE_TKR (kv) bytes
          integer(4), value :: dev_dest, dev_src
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
      end interface

      interface acc_async_wait
        procedure acc_wait
      end interface
      interface acc_async_wait_all
        procedure acc_wait_all
      end interface

      interface acc_is_present
        function pyf_acc_is_present(data_arg) bind(c)
          type(*), dimension(..) :: data_arg
          logical(4) :: pyf_acc_is_present
        end function
        function pyf_acc_is_present_32(data_arg, bytes) bind(c)
          type(*), dimension(..) :: data_arg
          integer(4), value :: bytes
          logical(4) :: pyf_acc_is_present_32
        end function
        function pyf_acc_is_present_64(data_arg, bytes) bind(c)
          type(*), dimension(..) :: data_arg
          integer(8), value :: bytes
          logical(4) :: pyf_acc_is_present_64
        end function
      end interface

      abstract interface
        subroutine pyf_whole(data_arg) bind(c)
          type(*), dimension(..) :: data_arg
        end subroutine
        subroutine pyf_pointer(ptr_addr) bind(c)
          type(*), dimension(..) :: ptr_addr
        end subroutine
        subroutine pyf_pointer_async(ptr_addr, async_arg) bind(c)
          type(*), dimension(..) :: ptr_addr
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine pyf_32(data_arg, bytes) bind(c)
          type(*), dimension(..) :: data_arg
          integer(4), value :: bytes
        end subroutine
        subroutine pyf_64(data_arg, bytes) bind(c)
          type(*), dimension(..) :: data_arg
          integer(8), value :: bytes
        end subroutine
        subroutine pyf_async(data_arg, async_arg) bind(c)
          type(*), dimension(..) :: data_arg
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine pyf_async_32(data_arg, bytes, async_arg) bind(c)
          type(*), dimension(..) :: data_arg
          integer(4), value :: bytes, async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
        subroutine pyf_async_64(data_arg, bytes, async_arg) bind(c)
          type(*), dimension(..) :: data_arg
          integer(8), value :: bytes
          integer(4), value :: async_arg
!DIR$ IGNORE_TKR (kv) async_arg
        end subroutine
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_copyin
      procedure(pyf_32), bind(c) :: pyf_acc_copyin_32
      procedure(pyf_64), bind(c) :: pyf_acc_copyin_64
      procedure(pyf_async), bind(c) :: pyf_acc_copyin_async
      procedure(pyf_async_32), bind(c) :: pyf_acc_copyin_async_32
      procedure(pyf_async_64), bind(c) :: pyf_acc_copyin_async_64
      interface acc_copyin
        procedure pyf_acc_copyin, pyf_acc_copyin_32, pyf_acc_copyin_64
      end interface
      interface acc_copyin_async
        procedure pyf_acc_copyin_async
        procedure pyf_acc_copyin_async_32
        procedure pyf_acc_copyin_async_64
      end interface
      interface acc_pcopyin
        procedure pyf_acc_copyin, pyf_acc_copyin_32, pyf_acc_copyin_64
      end interface
      interface acc_present_or_copyin
        procedure pyf_acc_copyin, pyf_acc_copyin_32, pyf_acc_copyin_64
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_create
      procedure(pyf_32), bind(c) :: pyf_acc_create_32
      procedure(pyf_64), bind(c) :: pyf_acc_create_64
      procedure(pyf_async), bind(c) :: pyf_acc_create_async
      procedure(pyf_async_32), bind(c) :: pyf_acc_create_async_32
      procedure(pyf_async_64), bind(c) :: pyf_acc_create_async_64
      interface acc_create
        procedure pyf_acc_create, pyf_acc_create_32, pyf_acc_create_64
      end interface
      interface acc_create_async
        procedure pyf_acc_create_async
        procedure pyf_acc_create_async_32
        procedure pyf_acc_create_async_64
      end interface
      interface acc_pcreate
        procedure pyf_acc_create, pyf_acc_create_32, pyf_acc_create_64
      end interface
      interface acc_present_or_create
        procedure pyf_acc_create, pyf_acc_create_32, pyf_acc_create_64
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_copyout
      procedure(pyf_32), bind(c) :: pyf_acc_copyout_32
      procedure(pyf_64), bind(c) :: pyf_acc_copyout_64
      procedure(pyf_async), bind(c) :: pyf_acc_copyout_async
      procedure(pyf_async_32), bind(c) :: pyf_acc_copyout_async_32
      procedure(pyf_async_64), bind(c) :: pyf_acc_copyout_async_64
      interface acc_copyout
        procedure pyf_acc_copyout
        procedure pyf_acc_copyout_32
        procedure pyf_acc_copyout_64
      end interface
      interface acc_copyout_async
        procedure pyf_acc_copyout_async
        procedure pyf_acc_copyout_async_32
        procedure pyf_acc_copyout_async_64
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_copyout_finalize
      procedure(pyf_32), bind(c) :: pyf_acc_copyout_finalize_32
      procedure(pyf_64), bind(c) :: pyf_acc_copyout_finalize_64
      procedure(pyf_async), bind(c) :: pyf_acc_copyout_finalize_async
      procedure(pyf_async_32), bind(c) ::                               &
     &    pyf_acc_copyout_finalize_async_32
      procedure(pyf_async_64), bind(c) ::                               &
     &    pyf_acc_copyout_finalize_async_64
      interface acc_copyout_finalize
        procedure pyf_acc_copyout_finalize
        procedure pyf_acc_copyout_finalize_32
        procedure pyf_acc_copyout_finalize_64
      end interface
      interface acc_copyout_finalize_async
        procedure pyf_acc_copyout_finalize_async
        procedure pyf_acc_copyout_finalize_async_32
        procedure pyf_acc_copyout_finalize_async_64
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_delete
      procedure(pyf_32), bind(c) :: pyf_acc_delete_32
      procedure(pyf_64), bind(c) :: pyf_acc_delete_64
      procedure(pyf_async), bind(c) :: pyf_acc_delete_async
      procedure(pyf_async_32), bind(c) :: pyf_acc_delete_async_32
      procedure(pyf_async_64), bind(c) :: pyf_acc_delete_async_64
      interface acc_delete
        procedure pyf_acc_delete, pyf_acc_delete_32, pyf_acc_delete_64
      end interface
      interface acc_delete_async
        procedure pyf_acc_delete_async
        procedure pyf_acc_delete_async_32
        procedure pyf_acc_delete_async_64
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_delete_finalize
      procedure(pyf_32), bind(c) :: pyf_acc_delete_finalize_32
      procedure(pyf_64), bind(c) :: pyf_acc_delete_finalize_64
      procedure(pyf_async), bind(c) :: pyf_acc_delete_finalize_async
      procedure(pyf_async_32), bind(c) ::                               &
     &    pyf_acc_delete_finalize_async_32
      procedure(pyf_async_64), bind(c) ::                               &
     &    pyf_acc_delete_finalize_async_64
      interface acc_delete_finalize
        procedure pyf_acc_delete_finalize
        procedure pyf_acc_delete_finalize_32
        procedure pyf_acc_delete_finalize_64
      end interface
      interface acc_delete_finalize_async
        procedure pyf_acc_delete_finalize_async
        procedure pyf_acc_delete_finalize_async_32
        procedure pyf_acc_delete_finalize_async_64
      end interface

! The compiler turns a call of one of these into a directive.
      procedure(pyf_pointer), bind(c, name='pyf_acc_attach') ::         &
     &    acc_attach
      procedure(pyf_pointer), bind(c, name='pyf_acc_detach') ::         &
     &    acc_detach
      procedure(pyf_pointer), bind(c, name='pyf_acc_detach_finalize')   &
     &    :: acc_detach_finalize
      procedure(pyf_pointer_async),                                     &
     &    bind(c, name='pyf_acc_attach_async') :: acc_attach_async
      procedure(pyf_pointer_async),                                     &
     &    bind(c, name='pyf_acc_detach_async') :: acc_detach_async
      procedure(pyf_pointer_async),                                     &
     &    bind(c, name='pyf_acc_detach_finalize_async') ::              &
     &    acc_detach_finalize_async

      procedure(pyf_whole), bind(c) :: pyf_acc_update_device
      procedure(pyf_32), bind(c) :: pyf_acc_update_device_32
      procedure(pyf_64), bind(c) :: pyf_acc_update_device_64
      procedure(pyf_async), bind(c) :: pyf_acc_update_device_async
      procedure(pyf_async_32), bind(c) :: pyf_acc_update_device_async_32
      procedure(pyf_async_64), bind(c) :: pyf_acc_update_device_async_64
      interface acc_update_device
        procedure pyf_acc_update_device
        procedure pyf_acc_update_device_32
        procedure pyf_acc_update_device_64
      end interface
      interface acc_update_device_async
        procedure pyf_acc_update_device_async
        procedure pyf_acc_update_device_async_32
        procedure pyf_acc_update_device_async_64
      end interface

      procedure(pyf_whole), bind(c) :: pyf_acc_update_self
      procedure(pyf_32), bind(c) :: pyf_acc_update_self_32
      procedure(pyf_64), bind(c) :: pyf_acc_update_self_64
      procedure(pyf_async), bind(c) :: pyf_acc_update_self_async
      procedure(pyf_async_32), bind(c) :: pyf_acc_update_self_async_32
      procedure(pyf_async_64), bind(c) :: pyf_acc_update_self_async_64
      interface acc_update_self
        procedure pyf_acc_update_self
        procedure pyf_acc_update_self_32
        procedure pyf_acc_update_self_64
      end interface
      interface acc_update_self_async
        procedure pyf_acc_update_self_async
        procedure pyf_acc_update_self_async_32
        procedure pyf_acc_update_self_async_64
      end interface
