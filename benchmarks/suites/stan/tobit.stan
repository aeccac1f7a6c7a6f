// The uncensored rows use Stan's fused likelihood.
data { int N, K; matrix[N, K] X; vector[N] y; }
transformed data {
  array[N] int order = sort_indices_asc(y);
  int censored_count = 0;
  for (n in 1:N) censored_count += y[n] == 0;
  matrix[censored_count, K] censored_X = X[order[:censored_count]];
  matrix[N - censored_count, K] positive_X = X[order[censored_count + 1:]];
  vector[N - censored_count] positive_y = y[order[censored_count + 1:]];
}
parameters { vector[K] beta; real<lower=0> sigma; }
model {
  beta ~ normal(0, 2); sigma ~ normal(0, 2);
  positive_y ~ normal_id_glm(positive_X, 0, beta, sigma);
  target += std_normal_lcdf(censored_X * (-beta / sigma));
}
