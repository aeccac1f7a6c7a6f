// A mixture of two normals, vectorised: the first component's density, times 1 plus the odds of the second.
data { int N; vector[N] y; }
transformed data { matrix[N, 3] powers = append_col(rep_vector(1, N), append_col(y, square(y))); row_vector[3] totals = rep_row_vector(1, N) * powers; }
parameters { ordered[2] mu; vector<lower=0>[2] sigma; real<lower=0, upper=1> theta; }
model {
  vector[2] precision = inv_square(sigma);
  matrix[3, 2] coefficients = [(log([theta, 1 - theta]' ./ sigma) - 0.5 * square(mu) .* precision)', (mu .* precision)', -0.5 * precision'];
  mu ~ normal(0, 2); sigma ~ normal(0, 2); theta ~ beta(5, 5);
  target += totals * coefficients[, 1] + sum(log1p_exp(powers * (coefficients[, 2] - coefficients[, 1])));
}
