wedge = 15
convolve = 4
background = { epsilon = 0.998, q = 0.56 }
streams = {}
area = { { r_min = 16, r_max = 22.5, r_steps = 4, mu_min = 135, mu_max = 240, mu_steps = 4,
           nu_min = -1.25, nu_max = 1.25, nu_steps = 2 } }
