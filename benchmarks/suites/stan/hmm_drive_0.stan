// Two hidden states with two exponential emissions, on Stan's fused forward algorithm.
data { int N; row_vector[N] u, v; array[2] vector[2] alpha; }
transformed data { matrix[3, N] statistics = [rep_row_vector(1, N), -u, -v]; }
parameters { simplex[2] theta1, theta2; positive_ordered[2] phi, lambda; }
model {
  matrix[2, 3] coefficients = append_col(log(phi .* lambda), append_col(phi, lambda));
  theta1 ~ dirichlet(alpha[1]); theta2 ~ dirichlet(alpha[2]); phi ~ normal([0, 3], 1); lambda ~ normal([0, 3], 1);
  target += hmm_marginal(coefficients * statistics, [theta1', theta2'], [0.5, 0.5]');
}
