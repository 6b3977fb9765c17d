# The parts of this layer, lowest first: each includes and calls only those before it.
subdir('device')
subdir('profile')
subdir('memory')
subdir('queue')
