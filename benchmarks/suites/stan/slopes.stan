// Correlated varying intercepts and slopes, non-centred, on Stan's fused likelihood. The first column of X is the intercept.
data { int N, K, J; array[N] int group, y; matrix[N, K] X; }
parameters { vector[K] mu; vector<lower=0>[K] tau; cholesky_factor_corr[K] L; matrix[J, K] z; }
model {
  matrix[J, K] deviation = z * diag_pre_multiply(tau, L)';
  vector[N] varying = deviation[group, 1];
  for (k in 2:K) varying += deviation[group, k] .* X[:, k];
  mu ~ normal(0, 2); tau ~ std_normal(); L ~ lkj_corr_cholesky(2); to_vector(z) ~ std_normal();
  y ~ bernoulli_logit_glm(X, varying, mu);
}
generated quantities { matrix[J, K] beta = rep_matrix(mu', J) + z * diag_pre_multiply(tau, L)'; }
