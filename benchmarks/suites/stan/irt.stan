// A two-parameter item response model of a complete table. Each item has many responses, so its parameters are centred.
data { int P, I; array[P, I] int y; }
transformed data {
  array[P * I] int responses;
  for (i in 1:I) responses[(i - 1) * P + 1:i * P] = y[, i];
}
parameters { vector[P] ability; vector[I] easiness, log_discrimination; real<lower=0> sigma_easiness, sigma_discrimination; }
model {
  [sigma_easiness, sigma_discrimination] ~ std_normal();
  ability ~ std_normal(); easiness ~ normal(0, sigma_easiness); log_discrimination ~ normal(0, sigma_discrimination);
  responses ~ bernoulli_logit(to_vector(append_col(ability, rep_vector(1, P)) * append_col(exp(log_discrimination), easiness)'));
}
