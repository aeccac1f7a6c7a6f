// The autoregression is non-centred.
data { int T, K; matrix[T, K] X; array[T] int y; }
parameters { vector[K] beta; real<lower=-1, upper=1> phi; real<lower=0> sigma; vector[T] shock; }
model {
  vector[T] state = sigma * shock;
  state[1] /= sqrt(1 - square(phi));
  for (t in 2:T) state[t] += phi * state[t - 1];
  beta ~ normal(0, 2); sigma ~ std_normal(); shock ~ std_normal(); y ~ poisson_log_glm(X, state, beta);
}
