// Ordinal ratings with crossed effects of items and raters, non-centred.
data { int N, I, R, C; array[N] int item, rater, y; }
parameters {
  ordered[C - 1] cutpoints; real<lower=0> sigma_quality, sigma_leniency;
  vector<multiplier=sigma_quality>[I] quality; vector<multiplier=sigma_leniency>[R] leniency;
}
model {
  cutpoints ~ normal(0, 5); [sigma_quality, sigma_leniency] ~ std_normal();
  quality ~ normal(0, sigma_quality); leniency ~ normal(0, sigma_leniency);
  y ~ ordered_logistic(quality[item] + leniency[rater], cutpoints);
}
