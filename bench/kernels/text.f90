! Strings, internal files, and formatted, list-directed and unformatted files.
include 'timing.inc'

module text
  use timing
  implicit none
  character(*), parameter :: sentence = 'the quick brown fox, 12.5e3 jumps over; the lazy dog = 42'
contains
  real(dp) function growing()
    character(:), allocatable :: s
    integer :: i, round
    growing = 0
    do round = 1, 300
      s = ''
      do i = 1, 2000
        s = s//achar(97 + mod(i + round, 26))//','
      end do
      growing = growing + index(s, 'z')
    end do
  end function

  real(dp) function tokens()
    character(200) :: line
    character(32) :: word
    integer :: first, last, round
    tokens = 0
    do round = 1, 80000
      line = sentence(1 + mod(round, 5):)
      last = 0
      do
        first = verify(line(last + 1:), ' ,;')
        if (first == 0) exit
        first = first + last
        last = first + scan(line(first:), ' ,;') - 2
        word = line(first:last)
        if (word == 'the' .or. word == 'dog') tokens = tokens + 1
        if (trim(word) == 'fox') tokens = tokens + len_trim(word)
      end do
    end do
  end function

  real(dp) function keywords()
    character(16), parameter :: names(8) = [character(16) :: 'density', 'pressure', 'energy', &
                                            'velocity', 'time', 'step', 'output', 'unknown']
    character(16) :: name
    integer :: i
    keywords = 0
    do i = 1, 2000000
      name = names(1 + mod(i, 8))
      select case (trim(name))
      case ('density', 'rho')
        keywords = keywords + 1
      case ('energy', 'e')
        keywords = keywords + 2
      case ('output')
        keywords = keywords + 3
      case ('pressure', 'p')
        keywords = keywords + 4
      case ('step', 'time')
        keywords = keywords + 5
      case ('velocity')
        keywords = keywords + 6
      end select
    end do
  end function

  real(dp) function letters()
    character(len(sentence)) :: line
    integer :: i, round, total
    total = 0
    do round = 1, 150000
      line = sentence(1 + mod(round, 5):)
      do i = 1, len_trim(line)
        select case (line(i:i))
        case ('a':'z', 'A':'Z')
          if (index('aeiou', line(i:i)) > 0) total = total + 1
        case ('0':'9')
          total = total + 2
        case (' ', ',')
          line(i:i) = '_'
        end select
      end do
    end do
    letters = total
  end function

  real(dp) function name_sort()
    character(12) :: names(3000), held
    integer(int64) :: state
    integer :: i, j
    state = 1
    do i = 1, size(names)
      do j = 1, 12
        names(i)(j:j) = achar(97 + int(26*next_random(state)))
      end do
    end do
    do i = 2, size(names)
      held = names(i)
      do j = i - 1, 1, -1
        if (names(j) <= held) exit
        names(j + 1) = names(j)
      end do
      names(j + 1) = held
    end do
    name_sort = 0
    do i = 1, size(names)
      do j = 1, size(names)
        if (names(j) == names(i)) exit
      end do
      name_sort = name_sort + j*iachar(names(i)(3:3))
    end do
  end function

  real(dp) function paths()
    character(256) :: folder, name, path
    integer :: i
    folder = '/data/run'
    paths = 0
    do i = 1, 500000
      name = '  '//sentence(1:1 + mod(i, 9))
      path = trim(folder)//'/'//trim(adjustl(name))//'.dat'
      paths = paths + index(path, '.', back=.true.) + len(trim(path))
    end do
  end function

  real(dp) function internal_write()
    character(40) :: buffer
    integer :: i
    internal_write = 0
    do i = 1, 30000
      write (buffer, '(a, i0, a, f8.3)') 'step_', i, '_', 0.001_dp*i
      internal_write = internal_write + len_trim(buffer)
      write (buffer, '(i5.5)') i
    end do
  end function

  real(dp) function internal_read()
    character(40) :: buffer
    real(dp) :: x, y
    integer :: i, n
    internal_read = 0
    do i = 1, 30000
      buffer = '  123 4.56789 -1.25e-'//achar(48 + mod(i, 10))
      read (buffer, *) n, x, y
      read (buffer, '(i5, f8.0)') n, x
      internal_read = internal_read + n + x + y
    end do
  end function

  real(dp) function list_files()
    real(dp) :: x(3)
    integer :: unit, i, n
    open (newunit=unit, status='scratch')
    do i = 1, 15000
      write (unit, *) i, sqrt(real(i, dp)), 1.0_dp/i
    end do
    rewind (unit)
    list_files = 0
    do i = 1, 15000
      read (unit, *) n, x(:2)
      list_files = list_files + n + x(1) + x(2)
    end do
    close (unit)
  end function

  real(dp) function line_files()
    character(256) :: line
    integer :: unit, i, status
    open (newunit=unit, status='scratch')
    do i = 1, 100000
      write (unit, '(a)') sentence(1 + mod(i, 20):)
    end do
    rewind (unit)
    line_files = 0
    do
      read (unit, '(a)', iostat=status) line
      if (status /= 0) exit
      line_files = line_files + len_trim(line)
    end do
    close (unit)
  end function

  real(dp) function record_files()
    real(dp) :: a(20, 20)
    integer :: unit, i, j, k, n
    a = 1
    open (newunit=unit, status='scratch', form='unformatted')
    do k = 1, 1000
      write (unit) k, ((a(i, j), i = 1, 20), j = 1, 20)
      do j = 1, 20
        write (unit) k, a(j, :)
      end do
    end do
    rewind (unit)
    record_files = 0
    do k = 1, 1000
      read (unit) n, ((a(i, j), i = 1, 20), j = 1, 20)
      do j = 1, 20
        read (unit) n, a(j, :)
      end do
      record_files = record_files + n + a(3, 3)
    end do
    close (unit)
  end function

  real(dp) function stream_files()
    character :: byte
    integer :: unit, i
    open (newunit=unit, status='scratch', access='stream')
    do i = 1, 300000
      write (unit) achar(mod(i, 100))
    end do
    rewind (unit)
    stream_files = 0
    do i = 1, 300000
      read (unit) byte
      stream_files = stream_files + iachar(byte)
    end do
    close (unit)
  end function

  real(dp) function direct_files()
    real(dp) :: x(16)
    integer :: unit, i
    open (newunit=unit, status='scratch', access='direct', recl=128)
    do i = 1, 20000
      x = i
      write (unit, rec=i) x
    end do
    direct_files = 0
    do i = 1, 20000
      read (unit, rec=1 + mod(i*7919, 20000)) x
      direct_files = direct_files + x(2)
    end do
    close (unit)
  end function

  real(dp) function genome()
    character(:), allocatable :: strand, mirror
    integer :: i, k, n, total
    n = 20000 + command_argument_count()/9
    allocate (character(n) :: strand, mirror)
    do i = 1, n
      k = 1 + mod(i*i/7, 4)
      strand(i:i) = 'ACGT'(k:k)
    end do
    total = 0
    do k = 1, 1000
      do i = 1, n
        mirror(n + 1 - i:n + 1 - i) = merge('T', strand(i:i), strand(i:i) == 'A')
      end do
      do i = 1, n - 3
        if (mirror(i:i + 2) == 'TCG') total = total + 1
        if (strand(i:i + 3) == strand(k:k + 3)) total = total + 1
      end do
    end do
    genome = total
  end function
end module

program main
  use text
  implicit none
  call measure('growing', growing)
  call measure('tokens', tokens)
  call measure('keywords', keywords)
  call measure('letters', letters)
  call measure('name_sort', name_sort)
  call measure('paths', paths)
  call measure('internal_write', internal_write)
  call measure('internal_read', internal_read)
  call measure('list_files', list_files)
  call measure('line_files', line_files)
  call measure('record_files', record_files)
  call measure('stream_files', stream_files)
  call measure('direct_files', direct_files)
  call measure('genome', genome)
end program
