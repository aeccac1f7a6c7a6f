// Each team has many matches, so its effects are centred.
data { int N, K, J; matrix[N, K] X; array[N] int scorer, opponent, y; }
parameters { vector[K] beta; vector[J] attack, defence; real<lower=0> sigma_attack, sigma_defence; }
model {
  beta ~ std_normal(); [sigma_attack, sigma_defence] ~ std_normal();
  attack ~ normal(0, sigma_attack); defence ~ normal(0, sigma_defence);
  y ~ poisson_log_glm(X, attack[scorer] - defence[opponent], beta);
}
