executable('gpuarray-fft-sweep', 'fft_sweep.c', dependencies: fourier_oracles)
