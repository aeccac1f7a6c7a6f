// Zero-inflated Poisson counts with an effect for each site, non-centred. The positive counts use Stan's fused likelihood.
data { int N, K, J; matrix[N, K] X; array[N] int site, y; }
transformed data {
  array[N] int order = sort_indices_asc(y);
  int zero_count = 0;
  for (n in 1:N) zero_count += y[n] == 0;
  array[zero_count] int zeros = order[:zero_count], zero_site = site[zeros];
  array[N - zero_count] int positives = order[zero_count + 1:], positive_site = site[positives], positive_y = y[positives];
  matrix[zero_count, K] zero_X = X[zeros];
  matrix[N - zero_count, K] positive_X = X[positives];
}
parameters { vector[K] beta; real<lower=0, upper=1> inflation; real<lower=0> sigma; vector<multiplier=sigma>[J] effect; }
model {
  beta ~ normal(0, 2); inflation ~ beta(2, 2); sigma ~ std_normal(); effect ~ normal(0, sigma);
  positive_y ~ poisson_log_glm(positive_X, effect[positive_site], beta);
  target += zero_count * log(inflation) + (N - zero_count) * log1m(inflation)
            + sum(log1p_exp(-logit(inflation) - exp(zero_X * beta + effect[zero_site])));
}
