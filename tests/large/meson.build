executable('gpuarray-fft-sweep', 'fft_sweep.c', dependencies: fourier_oracles)
executable('gpuarray-waiting-soak', 'waiting_soak.c', dependencies: fourier_oracles)
