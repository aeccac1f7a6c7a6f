# Times CCAGFA at its defaults. Arguments: its folder, k, the number of starts, the rows, and a file of doubles per view.
arguments <- commandArgs(trailingOnly = TRUE)
source(file.path(arguments[1], "R", "CCAGFA.R"))
rows <- as.integer(arguments[4])
views <- lapply(arguments[-(1:4)], function(file) {
  cells <- readBin(file, "double", file.size(file) / 8, endian = "little")
  scale(matrix(cells, nrow = rows, byrow = TRUE), scale = FALSE)
})
options <- modifyList(getDefaultOpts(), list(verbose = 0))
starts <- lapply(seq_len(as.integer(arguments[3])), function(seed) {
  set.seed(seed)
  seconds <- system.time(fit <- GFA(views, as.integer(arguments[2]), options))[["elapsed"]]
  list(seconds = seconds, elbo = tail(fit$cost, 1), factors = fit$K)
})
cat(jsonlite::toJSON(list(starts = starts), auto_unbox = TRUE, digits = NA), "\n")
