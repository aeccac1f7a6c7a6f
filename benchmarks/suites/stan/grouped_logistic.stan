// A logistic regression with an intercept for each group, on Stan's fused likelihood.
data {
  int N; int K; int G;
  matrix[N, K] X;
  array[N] int group;
  array[N] int y;
}
parameters { real mu; real<lower=0> tau; vector[G] a; vector[K] beta; }
model {
  mu ~ normal(0, 2);
  tau ~ std_normal();
  a ~ normal(mu, tau);
  beta ~ normal(0, 2);
  y ~ bernoulli_logit_glm(X, a[group], beta);
}
