! A volatile string is read again each time, also where the runtime reads it.
! BUILD: -O3 -fopenmp
program volatile_text
  implicit none
  character(12), volatile :: request, reply
  request = ''
  reply = 'waiting'
  !$omp parallel sections num_threads(2)
  request = 'go'
  do while (reply /= 'done')
  end do
  !$omp section
  do while (len_trim(request) == 0)
  end do
  reply = 'done'
  !$omp end parallel sections
end program
