// Right-censored Weibull lifetimes with a normal frailty for each centre, non-centred.
data { int N, K, J; matrix[N, K] X; array[N] int centre; vector[N] time, censored; }
transformed data { vector[N] log_time = log(time), event = 1 - censored; real event_count = sum(event); }
parameters { vector[K] beta; real<lower=0> shape, sigma; vector<multiplier=sigma>[J] frailty; }
model {
  vector[N] log_hazard = shape * (log_time - X * beta - frailty[centre]);
  beta ~ normal(0, 2); shape ~ gamma(2, 1); sigma ~ std_normal(); frailty ~ normal(0, sigma);
  target += event_count * log(shape) + dot_product(event, log_hazard) - sum(exp(log_hazard));
}
