# Times one chain of R's GFA package with a spike for each loading, at its other defaults, and keeps every draw after burn-in.
# Arguments: its directory, k, the output directory, and a CSV file for each view.
arguments <- commandArgs(trailingOnly = TRUE)
source(file.path(arguments[1], "R", "GFA.R"))
views <- lapply(arguments[-(1:3)], function(file) scale(as.matrix(read.csv(file, row.names = 1)), scale = FALSE))
options <- modifyList(getDefaultOpts(), list(spikeW = "element", iter.saved = 2500, verbose = 0, save.posterior = list(X = FALSE)))
set.seed(1)
time <- system.time(fit <- suppressWarnings(gfa(views, options, K = as.integer(arguments[2]))))
for (view in seq_along(views)) {
  features <- fit$groups[[view]]
  write_draws <- function(draws, name) writeBin(as.vector(draws), file.path(arguments[3], paste0(name, view - 1)), endian = "big")
  write_draws(aperm(fit$posterior$W[, features, , drop = FALSE], c(1, 3, 2)), "W")
  write_draws(fit$posterior$tau[, features[1]], "noise")
}
result <- list(seconds = time[["elapsed"]], cpu_seconds = time[["user.self"]] + time[["sys.self"]], chains = 1, draws = 2500, factors = fit$K)
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA), "\n")
