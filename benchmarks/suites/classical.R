# Times one R peer of the classical suite. Arguments: peer, k, penalty, rows, and a file of doubles for each view.
options(warn = -1)
args <- commandArgs(trailingOnly = TRUE)
k <- as.integer(args[2])
penalty <- as.numeric(args[3])
read_view <- function(path) matrix(readBin(path, "double", file.size(path) / 8), nrow = as.integer(args[4]), byrow = TRUE)
x <- read_view(args[5])
y <- read_view(args[6])

fit <- switch(args[1],
  cancor = function() with(cancor(x, y), list(xcoef[, 1:k, drop = FALSE], ycoef[, 1:k, drop = FALSE])),
  PMA = {
    loadNamespace("PMA")
    function() with(PMA::CCA(x, y, penaltyx = penalty, penaltyz = penalty, K = k, standardize = FALSE, trace = FALSE), list(u, v))
  },
  ccaPP = {
    suppressPackageStartupMessages(library(ccaPP))
    function() with(ccaGrid(x, y, k = k, method = "spearman"), list(A, B))
  }
)

now <- function() as.numeric(Sys.time())
start <- now()
weights <- fit()
first <- now() - start
# By R's own clock, which leaves out activating its environment.
from_launch <- proc.time()[["elapsed"]]
seconds <- c()
while (first < 2 && (length(seconds) < 3 || sum(seconds) < 0.5)) {
  start <- now()
  fit()
  seconds <- c(seconds, now() - start)
}
result <- list(first = first, from_launch = from_launch, warm = min(first, median(c(seconds, first))), weights = lapply(weights, unname))
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA), "\n")
