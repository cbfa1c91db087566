wedge = 15
convolve = 8
background = { epsilon = 0.998, q = 0.56 }
streams = { { epsilon = -1.4, mu = 205, r = 22, theta = 1.2, phi = 1.5, sigma = 3.5 } }
area = {
   { r_min = 16, r_max = 22.5, r_steps = 16, mu_min = 135, mu_max = 240, mu_steps = 40,
     nu_min = -1.25, nu_max = 1.25, nu_steps = 2 },
}
