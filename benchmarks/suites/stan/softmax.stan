// A multinomial logistic regression whose first class is the reference, on Stan's fused likelihood.
data { int N, K, C; matrix[N, K] X; array[N] int y; }
transformed data { vector[C] intercepts = rep_vector(0, C); }
parameters { matrix[K, C - 1] beta; }
model { to_vector(beta) ~ normal(0, 2); y ~ categorical_logit_glm(X, intercepts, append_col(rep_vector(0, K), beta)); }
