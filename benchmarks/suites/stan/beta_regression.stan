data { int N, K; matrix[N, K] X; vector[N] y; }
parameters { vector[K] beta, gamma; }
model {
  beta ~ normal(0, 2); gamma ~ normal(0, 2);
  y ~ beta_proportion(inv_logit(X * beta), exp(X * gamma));
}
