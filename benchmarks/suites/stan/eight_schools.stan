// Normal effects with known standard errors. The effects are integrated out, and drawn afterwards.
data { int J; vector[J] y, sigma; }
transformed data { vector[J] error_variance = square(sigma); }
parameters { real mu; real<lower=0> tau; }
model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); y ~ normal(mu, sqrt(error_variance + square(tau))); }
generated quantities {
  array[J] real theta;
  {
    vector[J] weight = square(tau) ./ (error_variance + square(tau));
    theta = normal_rng(mu + weight .* (y - mu), sqrt(weight .* error_variance));
  }
}
