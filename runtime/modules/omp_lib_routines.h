! The routines of omp_lib. This file suits both source forms.
      integer(4), parameter :: openmp_version = 202111

      interface
        pure function omp_get_num_threads()
          integer(4) :: omp_get_num_threads
        end function
        pure function omp_get_max_threads()
          integer(4) :: omp_get_max_threads
        end function
        pure function omp_get_thread_num()
          integer(4) :: omp_get_thread_num
        end function
        pure function omp_get_num_procs()
          integer(4) :: omp_get_num_procs
        end function
        pure function omp_get_thread_limit()
          integer(4) :: omp_get_thread_limit
        end function
        pure function omp_get_supported_active_levels()
          integer(4) :: omp_get_supported_active_levels
        end function
        pure function omp_get_max_active_levels()
          integer(4) :: omp_get_max_active_levels
        end function
        pure function omp_get_level()
          integer(4) :: omp_get_level
        end function
        pure function omp_get_active_level()
          integer(4) :: omp_get_active_level
        end function
        pure function omp_get_proc_bind()
          integer(4) :: omp_get_proc_bind
        end function
        pure function omp_get_num_places()
          integer(4) :: omp_get_num_places
        end function
        pure function omp_get_place_num()
          integer(4) :: omp_get_place_num
        end function
        pure function omp_get_partition_num_places()
          integer(4) :: omp_get_partition_num_places
        end function
        pure function omp_get_num_teams()
          integer(4) :: omp_get_num_teams
        end function
        pure function omp_get_team_num()
          integer(4) :: omp_get_team_num
        end function
        pure function omp_get_max_teams()
          integer(4) :: omp_get_max_teams
        end function
        pure function omp_get_teams_thread_limit()
          integer(4) :: omp_get_teams_thread_limit
        end function
        pure function omp_get_max_task_priority()
          integer(4) :: omp_get_max_task_priority
        end function
        pure function omp_get_default_device()
          integer(4) :: omp_get_default_device
        end function
        pure function omp_get_num_devices()
          integer(4) :: omp_get_num_devices
        end function
        pure function omp_get_device_num()
          integer(4) :: omp_get_device_num
        end function
        pure function omp_get_initial_device()
          integer(4) :: omp_get_initial_device
        end function
        pure function omp_in_parallel()
          logical(4) :: omp_in_parallel
        end function
        pure function omp_get_dynamic()
          logical(4) :: omp_get_dynamic
        end function
        pure function omp_get_cancellation()
          logical(4) :: omp_get_cancellation
        end function
        pure function omp_get_nested()
          logical(4) :: omp_get_nested
        end function
        pure function omp_in_final()
          logical(4) :: omp_in_final
        end function
        pure function omp_in_explicit_task()
          logical(4) :: omp_in_explicit_task
        end function
        pure function omp_is_initial_device()
          logical(4) :: omp_is_initial_device
        end function
        function omp_get_wtime()
          real(8) :: omp_get_wtime
        end function
        pure function omp_get_wtick()
          real(8) :: omp_get_wtick
        end function
        function omp_get_place_num_procs(place_num)
          integer(4), intent(in) :: place_num
          integer(4) :: omp_get_place_num_procs
        end function
        subroutine omp_get_place_proc_ids(place_num, ids)
          integer(4), intent(in) :: place_num
          integer(4), intent(out) :: ids(*)
        end subroutine
        subroutine omp_get_partition_place_nums(place_nums)
          integer(4), intent(out) :: place_nums(*)
        end subroutine
        subroutine omp_set_affinity_format(format)
          character(*), intent(in) :: format
        end subroutine
        function omp_get_affinity_format(buffer)
          character(*), intent(out) :: buffer
          integer(4) :: omp_get_affinity_format
        end function
        subroutine omp_display_affinity(format)
          character(*), intent(in) :: format
        end subroutine
        function omp_capture_affinity(buffer, format)
          character(*), intent(out) :: buffer
          character(*), intent(in) :: format
          integer(4) :: omp_capture_affinity
        end function
        function omp_pause_resource(kind, device_num)
          integer(4), intent(in) :: kind, device_num
          integer(4) :: omp_pause_resource
        end function
        function omp_pause_resource_all(kind)
          integer(4), intent(in) :: kind
          integer(4) :: omp_pause_resource_all
        end function
        function omp_control_tool(command, modifier)
          integer(4), intent(in) :: command, modifier
          integer(4) :: omp_control_tool
        end function
        subroutine omp_init_lock_with_hint(svar, hint)
          integer(8), intent(out) :: svar
          integer(4), intent(in) :: hint
        end subroutine
        subroutine omp_init_nest_lock(nvar)
          integer(8), intent(out) :: nvar
        end subroutine
        subroutine omp_init_nest_lock_with_hint(nvar, hint)
          integer(8), intent(out) :: nvar
          integer(4), intent(in) :: hint
        end subroutine
        subroutine omp_destroy_nest_lock(nvar)
          integer(8), intent(inout) :: nvar
        end subroutine
        subroutine omp_set_nest_lock(nvar)
          integer(8), intent(inout) :: nvar
        end subroutine
        subroutine omp_unset_nest_lock(nvar)
          integer(8), intent(inout) :: nvar
        end subroutine
        function omp_test_nest_lock(nvar)
          integer(8), intent(inout) :: nvar
          integer(4) :: omp_test_nest_lock
        end function
        subroutine omp_fulfill_event(event)
          integer(8), intent(in) :: event
        end subroutine
        subroutine omp_destroy_allocator(allocator)
          integer(8), intent(in) :: allocator
        end subroutine
        subroutine omp_set_default_allocator(allocator)
          integer(8), intent(in) :: allocator
        end subroutine
        function omp_get_default_allocator()
          integer(8) :: omp_get_default_allocator
        end function
        function omp_alloc(size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: size, allocator
          type(c_ptr) :: omp_alloc
        end function
        function omp_aligned_alloc(alignment, size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: alignment, size, allocator
          type(c_ptr) :: omp_aligned_alloc
        end function
        function omp_calloc(nmemb, size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: nmemb, size, allocator
          type(c_ptr) :: omp_calloc
        end function
        function omp_aligned_calloc(alignment, nmemb, size, allocator)  &
     &    bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: alignment, nmemb, size, allocator
          type(c_ptr) :: omp_aligned_calloc
        end function
        function omp_realloc(ptr, size, allocator, free_allocator)      &
     &    bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: size, allocator, free_allocator
          type(c_ptr) :: omp_realloc
        end function
        subroutine omp_free(ptr, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: allocator
        end subroutine
        function omp_target_alloc(size, device_num) bind(c,             &
     &    name='pyf_omp_target_alloc')
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: size
          integer(4), value :: device_num
          type(c_ptr) :: omp_target_alloc
        end function
        subroutine omp_target_free(device_ptr, device_num) bind(c,      &
     &    name='pyf_omp_target_free')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: device_ptr
          integer(4), value :: device_num
        end subroutine
        function omp_target_is_present(ptr, device_num) bind(c,         &
     &    name='pyf_omp_target_is_present')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
          integer(4) :: omp_target_is_present
        end function
        function omp_target_is_accessible(ptr, size, device_num) bind(c,&
     &    name='pyf_omp_target_is_accessible')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: size
          integer(4), value :: device_num
          integer(4) :: omp_target_is_accessible
        end function
        function omp_target_memcpy(dst, src, length, dst_offset,        &
     &    src_offset, dst_device_num, src_device_num) bind(c,           &
     &    name='pyf_omp_target_memcpy')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: length, dst_offset, src_offset
          integer(4), value :: dst_device_num, src_device_num
          integer(4) :: omp_target_memcpy
        end function
        function omp_target_memcpy_async(dst, src, length, dst_offset,  &
     &    src_offset, dst_device_num, src_device_num, depobj_count,     &
     &    depobj_list) bind(c, name='pyf_omp_target_memcpy_async')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: length, dst_offset, src_offset
          integer(4), value :: dst_device_num, src_device_num,          &
     &      depobj_count
          integer(16), intent(in), optional :: depobj_list(*)
          integer(4) :: omp_target_memcpy_async
        end function
        function omp_target_memcpy_rect(dst, src, element_size,         &
     &    num_dims, volume, dst_offsets, src_offsets, dst_dimensions,   &
     &    src_dimensions, dst_device_num, src_device_num) bind(c,       &
     &    name='pyf_omp_target_memcpy_rect')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: element_size
          integer(4), value :: num_dims, dst_device_num, src_device_num
          integer(8), intent(in) :: volume(*), dst_offsets(*),          &
     &      src_offsets(*), dst_dimensions(*), src_dimensions(*)
          integer(4) :: omp_target_memcpy_rect
        end function
        function omp_target_memcpy_rect_async(dst, src, element_size,   &
     &    num_dims, volume, dst_offsets, src_offsets, dst_dimensions,   &
     &    src_dimensions, dst_device_num, src_device_num, depobj_count, &
     &    depobj_list) bind(c, name='pyf_omp_target_memcpy_rect_async')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: element_size
          integer(4), value :: num_dims, dst_device_num, src_device_num,&
     &      depobj_count
          integer(8), intent(in) :: volume(*), dst_offsets(*),          &
     &      src_offsets(*), dst_dimensions(*), src_dimensions(*)
          integer(16), intent(in), optional :: depobj_list(*)
          integer(4) :: omp_target_memcpy_rect_async
        end function
        function omp_target_associate_ptr(host_ptr, device_ptr, size,   &
     &    device_offset, device_num) bind(c,                            &
     &    name='pyf_omp_target_associate_ptr')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: host_ptr, device_ptr
          integer(8), value :: size, device_offset
          integer(4), value :: device_num
          integer(4) :: omp_target_associate_ptr
        end function
        function omp_target_disassociate_ptr(ptr, device_num) bind(c,   &
     &    name='pyf_omp_target_disassociate_ptr')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
          integer(4) :: omp_target_disassociate_ptr
        end function
        function omp_get_mapped_ptr(ptr, device_num) bind(c,            &
     &    name='pyf_omp_get_mapped_ptr')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
          type(c_ptr) :: omp_get_mapped_ptr
        end function
        function omp_get_num_interop_properties(interop)                &
     &    bind(c, name='pyf_omp_get_num_interop_properties')
          integer(8), value :: interop
          integer(4) :: omp_get_num_interop_properties
        end function
        function omp_get_interop_int(interop, property_id, ret_code)    &
     &    bind(c, name='pyf_omp_get_interop_int')
          integer(8), value :: interop
          integer(4), value :: property_id
          integer(4), optional, intent(out) :: ret_code
          integer(8) :: omp_get_interop_int
        end function
        function omp_get_interop_ptr(interop, property_id, ret_code)    &
     &    bind(c, name='pyf_omp_get_interop_ptr')
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: interop
          integer(4), value :: property_id
          integer(4), optional, intent(out) :: ret_code
          type(c_ptr) :: omp_get_interop_ptr
        end function
        function omp_get_interop_str(interop, property_id, ret_code)
          integer(8), value :: interop
          integer(4), value :: property_id
          integer(4), optional, intent(out) :: ret_code
          character(:), pointer :: omp_get_interop_str
        end function
        function omp_get_interop_name(interop, property_id)
          integer(8), value :: interop
          integer(4), value :: property_id
          character(:), pointer :: omp_get_interop_name
        end function
        function omp_get_interop_type_desc(interop, property_id)
          integer(8), value :: interop
          integer(4), value :: property_id
          character(:), pointer :: omp_get_interop_type_desc
        end function
        function omp_get_interop_rc_desc(interop, ret_code)
          integer(8), value :: interop
          integer(4), value :: ret_code
          character(:), pointer :: omp_get_interop_rc_desc
        end function
        function omp_target_memset(ptr, val, count, device_num)         &
     &    bind(c, name='pyf_omp_target_memset')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: val, device_num
          integer(8), value :: count
          type(c_ptr) :: omp_target_memset
        end function
        function omp_target_memset_async(ptr, val, count, device_num,   &
     &    depobj_count, depobj_list)                                    &
     &    bind(c, name='pyf_omp_target_memset_async')
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: val, device_num, depobj_count
          integer(8), value :: count
          integer(16), optional :: depobj_list(*)
          type(c_ptr) :: omp_target_memset_async
        end function
        function omp_get_uid_from_device(device_num)
          integer(4), intent(in) :: device_num
          character(:), pointer :: omp_get_uid_from_device
        end function
        function omp_get_device_from_uid(uid)
          character(*), intent(in) :: uid
          integer(4) :: omp_get_device_from_uid
        end function
        function omp_get_device_memspace(dev, memspace)
          integer(4), intent(in) :: dev
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_device_memspace
        end function
        function omp_get_device_and_host_memspace(dev, memspace)
          integer(4), intent(in) :: dev
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_device_and_host_memspace
        end function
        function omp_get_devices_memspace(ndevs, devs, memspace)
          integer(4), intent(in) :: ndevs, devs(*)
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_devices_memspace
        end function
        function omp_get_devices_and_host_memspace(                     &
     &    ndevs, devs, memspace)
          integer(4), intent(in) :: ndevs, devs(*)
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_devices_and_host_memspace
        end function
        function omp_get_devices_all_memspace(memspace)
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_devices_all_memspace
        end function
        function omp_get_device_allocator(dev, memspace)
          integer(4), intent(in) :: dev
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_device_allocator
        end function
        function omp_get_device_and_host_allocator(dev, memspace)
          integer(4), intent(in) :: dev
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_device_and_host_allocator
        end function
        function omp_get_devices_allocator(ndevs, devs, memspace)
          integer(4), intent(in) :: ndevs, devs(*)
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_devices_allocator
        end function
        function omp_get_devices_and_host_allocator(                    &
     &    ndevs, devs, memspace)
          integer(4), intent(in) :: ndevs, devs(*)
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_devices_and_host_allocator
        end function
        function omp_get_devices_all_allocator(memspace)
          integer(8), intent(in) :: memspace
          integer(8) :: omp_get_devices_all_allocator
        end function
        function omp_is_free_agent()
          logical(4) :: omp_is_free_agent
        end function
        function omp_ancestor_is_free_agent(level)
          integer(4), intent(in) :: level
          logical(4) :: omp_ancestor_is_free_agent
        end function
        function omp_get_max_progress_width(device_num)
          integer(4), intent(in) :: device_num
          integer(4) :: omp_get_max_progress_width
        end function
      end interface

      interface omp_set_num_threads
        subroutine omp_set_num_threads(num_threads)
          integer(4), intent(in) :: num_threads
        end subroutine
        subroutine omp_set_num_threads_8(num_threads)
          integer(8), intent(in) :: num_threads
        end subroutine
      end interface

      interface omp_set_dynamic
        subroutine omp_set_dynamic(dynamic_threads)
          logical(4), intent(in) :: dynamic_threads
        end subroutine
        subroutine omp_set_dynamic_8(dynamic_threads)
          logical(8), intent(in) :: dynamic_threads
        end subroutine
      end interface

      interface omp_set_nested
        subroutine omp_set_nested(nested)
          logical(4), intent(in) :: nested
        end subroutine
        subroutine omp_set_nested_8(nested)
          logical(8), intent(in) :: nested
        end subroutine
      end interface

      interface omp_set_max_active_levels
        subroutine omp_set_max_active_levels(max_levels)
          integer(4), intent(in) :: max_levels
        end subroutine
        subroutine omp_set_max_active_levels_8(max_levels)
          integer(8), intent(in) :: max_levels
        end subroutine
      end interface

      interface omp_set_num_teams
        subroutine omp_set_num_teams(num_teams)
          integer(4), intent(in) :: num_teams
        end subroutine
        subroutine omp_set_num_teams_8(num_teams)
          integer(8), intent(in) :: num_teams
        end subroutine
      end interface

      interface omp_set_teams_thread_limit
        subroutine omp_set_teams_thread_limit(thread_limit)
          integer(4), intent(in) :: thread_limit
        end subroutine
        subroutine omp_set_teams_thread_limit_8(thread_limit)
          integer(8), intent(in) :: thread_limit
        end subroutine
      end interface

      interface omp_set_default_device
        subroutine omp_set_default_device(device_num)
          integer(4), intent(in) :: device_num
        end subroutine
        subroutine omp_set_default_device_8(device_num)
          integer(8), intent(in) :: device_num
        end subroutine
      end interface

      interface omp_display_env
        subroutine omp_display_env(verbose)
          logical(4), intent(in) :: verbose
        end subroutine
        subroutine omp_display_env_8(verbose)
          logical(8), intent(in) :: verbose
        end subroutine
      end interface

      interface omp_get_team_size
        function omp_get_team_size(level)
          integer(4), intent(in) :: level
          integer(4) :: omp_get_team_size
        end function
        function omp_get_team_size_8(level)
          integer(8), intent(in) :: level
          integer(4) :: omp_get_team_size_8
        end function
      end interface

      interface omp_get_ancestor_thread_num
        function omp_get_ancestor_thread_num(level)
          integer(4), intent(in) :: level
          integer(4) :: omp_get_ancestor_thread_num
        end function
        function omp_get_ancestor_thread_num_8(level)
          integer(8), intent(in) :: level
          integer(4) :: omp_get_ancestor_thread_num_8
        end function
      end interface

      interface omp_set_schedule
        subroutine omp_set_schedule(kind, chunk_size)
          integer(4), intent(in) :: kind, chunk_size
        end subroutine
        subroutine omp_set_schedule_8(kind, chunk_size)
          integer(4), intent(in) :: kind
          integer(8), intent(in) :: chunk_size
        end subroutine
      end interface

      interface omp_get_schedule
        subroutine omp_get_schedule(kind, chunk_size)
          integer(4), intent(out) :: kind, chunk_size
        end subroutine
        subroutine omp_get_schedule_8(kind, chunk_size)
          integer(4), intent(out) :: kind
          integer(8), intent(out) :: chunk_size
        end subroutine
      end interface

      interface omp_init_allocator
        function omp_init_allocator(memspace, ntraits, traits)
          import :: omp_alloctrait
          integer(8), intent(in) :: memspace
          integer(4), intent(in) :: ntraits
          type(omp_alloctrait), intent(in) :: traits(*)
          integer(8) :: omp_init_allocator
        end function
        function omp_init_allocator_8(memspace, ntraits, traits)
          import :: omp_alloctrait
          integer(8), intent(in) :: memspace, ntraits
          type(omp_alloctrait), intent(in) :: traits(*)
          integer(8) :: omp_init_allocator_8
        end function
      end interface

      interface omp_init_lock
        subroutine omp_init_lock(svar)
          integer(8), intent(out) :: svar
        end subroutine
        subroutine omp_init_lock_4(svar)
          integer(4), intent(out) :: svar
        end subroutine
      end interface

      interface omp_destroy_lock
        subroutine omp_destroy_lock(svar)
          integer(8), intent(inout) :: svar
        end subroutine
        subroutine omp_destroy_lock_4(svar)
          integer(4), intent(inout) :: svar
        end subroutine
      end interface

      interface omp_set_lock
        subroutine omp_set_lock(svar)
          integer(8), intent(inout) :: svar
        end subroutine
        subroutine omp_set_lock_4(svar)
          integer(4), intent(inout) :: svar
        end subroutine
      end interface

      interface omp_unset_lock
        subroutine omp_unset_lock(svar)
          integer(8), intent(inout) :: svar
        end subroutine
        subroutine omp_unset_lock_4(svar)
          integer(4), intent(inout) :: svar
        end subroutine
      end interface

      interface omp_test_lock
        function omp_test_lock(svar)
          integer(8), intent(inout) :: svar
          logical(4) :: omp_test_lock
        end function
        function omp_test_lock_4(svar)
          integer(4), intent(inout) :: svar
          logical(4) :: omp_test_lock_4
        end function
      end interface
