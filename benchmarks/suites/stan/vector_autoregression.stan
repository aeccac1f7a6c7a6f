// A first-order vector autoregression with correlated shocks, on sufficient statistics.
data { int T, K; matrix[T, K] y; }
transformed data { matrix[2 * K, 2 * K] R = qr_thin_R(append_col(y[:T - 1], y[2:])); }
parameters { matrix[K, K] A; vector<lower=0>[K] tau; cholesky_factor_corr[K] L; }
model {
  matrix[K, K] root = diag_pre_multiply(tau, L);
  to_vector(A) ~ normal(0, 0.5); tau ~ std_normal(); L ~ lkj_corr_cholesky(2);
  target += -(T - 1) * sum(log(diagonal(root))) - 0.5 * dot_self(to_vector(mdivide_left_tri_low(root, R[, K + 1:]' - A * R[, :K]')));
}
