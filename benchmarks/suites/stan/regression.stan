// A Gaussian regression on sufficient statistics, in coordinates that the QR decomposition of X decorrelates.
// Each prior is flat if its scale is 0. Otherwise it is Student's t, or normal if its degrees of freedom are 0.
functions {
  real prior_lpdf(real x, real df, real location, real scale) {
    return df > 0 ? student_t_lupdf(x | df, location, scale) : normal_lupdf(x | location, scale);
  }
}
data {
  int N, K; matrix[N, K] X; vector[N] y;
  real intercept_df, intercept_location, intercept_scale, slope_location, slope_scale, sigma_df, sigma_scale;
}
transformed data {
  matrix[K, K] R_inverse = inverse(qr_thin_R(X));
  vector[K] estimate = R_inverse * (qr_thin_Q(X)' * y);
  real mean_square = dot_self(y - X * estimate) / N;
  matrix[K, K] root = sqrt(mean_square) * R_inverse;
}
parameters { vector[K] z; real<offset=log(mean_square) / 2, multiplier=inv_sqrt(2 * N)> log_sigma; }
transformed parameters { vector[K] beta = estimate + root * z; real sigma = exp(log_sigma); }
model {
  if (intercept_scale > 0) beta[1] ~ prior(intercept_df, intercept_location, intercept_scale);
  if (slope_scale > 0) beta[2:] ~ normal(slope_location, slope_scale);
  if (sigma_scale > 0) sigma ~ prior(sigma_df, 0, sigma_scale);
  target += (1 - N) * log_sigma - 0.5 * mean_square * (N + dot_self(z)) / square(sigma);
}
