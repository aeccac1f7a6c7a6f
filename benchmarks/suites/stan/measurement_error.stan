// The measurements determine each exposure, so those are centred.
data { int N; matrix[N, 2] w; array[N] int y; }
parameters { real intercept, slope, mu; real<lower=0> tau, sigma; vector[N] exposure; }
model {
  [intercept, slope, mu] ~ normal(0, 2); [tau, sigma] ~ std_normal();
  exposure ~ normal(mu, tau); w[, 1] ~ normal(exposure, sigma); w[, 2] ~ normal(exposure, sigma);
  y ~ bernoulli_logit(intercept + slope * exposure);
}
