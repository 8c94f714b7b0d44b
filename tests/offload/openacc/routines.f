! The library, through the include file and in fixed form, on two devices.
! FLAGS: -fopenacc -cpp
! ENV: PYFLANG_DEVICE=sim:2
! NO-GPU: it asks for the type and name of `sim`
      program routines
      use iso_c_binding
      implicit none
      include 'openacc_lib.h'
      integer, target :: a(4), b(4)
      integer(8) free
      type(c_ptr) p
      logical there
      character(8) name
      if (_OPENACC .ne. openacc_version) error stop 'version'
      if (acc_get_num_devices(acc_device_not_host) .ne. 2) stop 1
      if (acc_get_device_type() .ne. acc_device_sim) stop 2
      call acc_get_property_string(0, acc_device_sim,
     &                             acc_property_name, name)
      if (name .ne. 'sim') stop 3
c$acc serial copyout(there)
      there = acc_on_device(acc_device_not_host)
c$acc end serial
      if (.not. there .or. .not. acc_on_device(acc_device_host)) stop 4

      a = 1
      call acc_copyin(a)
      call acc_pcreate(a(2), 8)
      a = 2
      call acc_update_device_async(a(3:4), 1)
      call acc_wait(1)
      if (.not. acc_async_test_all()) stop 5
      call acc_set_device_num(1, acc_device_sim)
      if (acc_is_present(a)) stop 6
      call acc_create(b)
      call acc_memcpy_d2d(b, a, 16_8, 1, 0)
      call acc_copyout(b, 16_8)
      if (any(b .ne. [1, 1, 2, 2])) stop 7
c$acc set device_num(0) default_async(3)
      if (acc_get_default_async() .ne. 3) stop 8
      call acc_delete(a)
      if (.not. acc_is_present(a, 16)) stop 9
      call acc_copyout_finalize(a)
      if (any(a .ne. b) .or. acc_is_present(a)) stop 10

      free = acc_get_property(0, acc_device_current,
     &                        acc_property_free_memory)
      p = acc_malloc(16_8)
      if (acc_get_property(0, acc_device_current,
     &    acc_property_free_memory) .ne. free - 16) stop 11
      call acc_memcpy_to_device(p, [5, 6, 7, 8], 16_8)
      call acc_map_data(a, p, 16_8)
      if (.not. c_associated(acc_hostptr(p), c_loc(a))) stop 12
c$acc kernels copy(a)
      a = a + 1
c$acc end kernels
      call acc_unmap_data(a)
      call acc_memcpy_from_device(b, p, 16_8)
      call acc_free(p)
      if (any(b .ne. [6, 7, 8, 9]) .or. a(1) .ne. 1) stop 13

      call acc_copyin(a)
c$acc shutdown
c$acc init device_type(nvidia)
      if (acc_is_present(a)) stop 14
      call acc_set_device_type(acc_device_host)
      if (.not. acc_is_present(a)) stop 15
      end
