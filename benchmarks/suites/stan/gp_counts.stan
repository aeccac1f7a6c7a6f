// A latent Gaussian process with Poisson counts, non-centred.
data { int N; array[N] real x; array[N] int y; }
parameters { real<lower=0> rho, alpha; real mu; vector[N] z; }
transformed parameters { vector[N] f = cholesky_decompose(add_diag(gp_exp_quad_cov(x, alpha, rho), 1e-6)) * z; }
model {
  rho ~ inv_gamma(5, 5); alpha ~ std_normal(); mu ~ normal(0, 2); z ~ std_normal();
  y ~ poisson_log(mu + f);
}
