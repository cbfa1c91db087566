wedge = 15
convolve = 40
background = { epsilon = 0.998, q = 0.56 }
streams = { { epsilon = -1.4, mu = 205, r = 22, theta = 1.2, phi = 1.5, sigma = 3.5 } }
area = {
   { r_min = 16, r_max = 22.5, r_steps = 50, mu_min = 135, mu_max = 240, mu_steps = 80,
     nu_min = -1.25, nu_max = 1.25, nu_steps = 16 },
   { r_min = 16, r_max = 22.5, r_steps = 20, mu_min = 180, mu_max = 182, mu_steps = 4,
     nu_min = -0.5, nu_max = 0.5, nu_steps = 4 },
}
