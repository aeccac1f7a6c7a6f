// Occupancy is summed out. It is certain at the sites with a detection, which use Stan's fused likelihood.
data { int N, V, K; matrix[N, K] X; matrix[N, V] effort; array[N, V] int y; }
transformed data {
  array[N] int is_seen;
  for (n in 1:N) is_seen[n] = max(y[n]);
  int seen_count = sum(is_seen);
  array[N] int order = sort_indices_desc(is_seen);
  matrix[seen_count, K] seen_X = X[order[:seen_count]];
  matrix[N - seen_count, K] unseen_X = X[order[seen_count + 1:]];
  matrix[seen_count * V, 1] seen_effort = to_matrix(to_vector(effort[order[:seen_count]]'));
  matrix[N - seen_count, V] unseen_effort = effort[order[seen_count + 1:]];
  array[seen_count * V] int seen_y = to_array_1d(y[order[:seen_count]]);
}
parameters { vector[K] beta; real baseline, slope; }
model {
  vector[N - seen_count] logits = unseen_X * beta;
  beta ~ normal(0, 2); [baseline, slope] ~ normal(0, 2);
  1 ~ bernoulli_logit_glm(seen_X, 0, beta);
  seen_y ~ bernoulli_logit_glm(seen_effort, baseline, [slope]');
  0 ~ bernoulli_logit(logits);
  target += log1p_exp(logits - log1p_exp(baseline + slope * unseen_effort) * ones_vector(V));
}
