// A regression whose coefficients follow random walks, non-centred.
data { int T, K; matrix[T, K] X; vector[T] y; }
parameters { vector[K] start; vector<lower=0>[K] drift; real<lower=0> sigma; matrix[T, K] shock; }
model {
  vector[T] walks = rep_vector(0, T);
  for (k in 1:K) walks += X[, k] .* cumulative_sum(shock[, k]) * drift[k];
  start ~ normal(0, 2); drift ~ normal(0, 0.5); sigma ~ std_normal(); to_vector(shock) ~ std_normal();
  y ~ normal_id_glm(X, walks, start, sigma);
}
