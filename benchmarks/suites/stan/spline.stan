// A penalised spline under Student-t noise. Its weights are a random walk, non-centred.
data { int N, K; matrix[N, K] basis; vector[N] y; }
parameters { real intercept; real<lower=0> tau, sigma; real<lower=0> nu; vector<multiplier=tau>[K] steps; }
transformed parameters { vector[K] weights = intercept + cumulative_sum(steps); }
model {
  intercept ~ normal(0, 2); [tau, sigma] ~ std_normal(); nu ~ gamma(2, 0.1); steps ~ normal(0, tau);
  y ~ student_t(nu, basis * weights, sigma);
}
