VPATH = src:app
FFLAGS = -O2 -Wall -fopenmp $(if $(MPI),-DWITH_MPI)

main: main.o series.o series_body.o square.o
	$(FC) $(FFLAGS) $^ -o $@
main.o series_body.o: series.o

%.o: %.f90
	$(FC) $(FFLAGS) -c $<
%.o: %.F90
	$(FC) $(FFLAGS) -c $<
