// ARMA(1, 1). Only the moving-average term needs a loop.
data { int T; vector[T] y; }
parameters { real mu, phi, theta; real<lower=0> sigma; }
model {
  vector[T] innovation = y - mu - phi * append_row(mu, y[:T - 1]);
  for (t in 2:T) innovation[t] -= theta * innovation[t - 1];
  mu ~ normal(0, 10); [phi, theta] ~ normal(0, 2); sigma ~ cauchy(0, 2.5);
  innovation ~ normal(0, sigma);
}
