// Concentrations after an oral dose in one compartment. Each subject has many measurements, so its log parameters are centred.
// They are the elimination rate, the excess of the absorption rate over it, and the volume.
data { int J, T; row_vector[T] time; vector[3] prior_mean; matrix[J, T] concentration; }
transformed data { vector[J * T] log_concentration = log(to_vector(concentration)); }
parameters { vector[3] mu; vector<lower=0>[3] tau; real<lower=0> sigma; array[3] vector[J] theta; }
model {
  vector[J] elimination = exp(theta[1]), excess = exp(theta[2]);
  matrix[J, T] log_mean = rep_matrix(log1p(elimination ./ excess) - theta[3], T) - elimination * time + log1m_exp(-excess * time);
  mu ~ normal(prior_mean, 1); tau ~ normal(0, 0.5); sigma ~ normal(0, 0.5);
  for (k in 1:3) theta[k] ~ normal(mu[k], tau[k]);
  log_concentration ~ normal(to_vector(log_mean), sigma);
}
