// GARCH(1, 1) under flat priors. The recursion is on the variance, so that it takes no square root.
data { int T; vector[T] y; real sigma1; }
parameters { real mu; real<lower=0> alpha0; real<lower=0, upper=1> alpha1; real<lower=0, upper=1 - alpha1> beta1; }
model {
  vector[T] variances = append_row(square(sigma1), alpha0 + alpha1 * square(y[:T - 1] - mu));
  for (t in 2:T) variances[t] += beta1 * variances[t - 1];
  y ~ normal(mu, sqrt(variances));
}
