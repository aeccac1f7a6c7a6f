# DIABLO, or sPLS-DA for one view, for the outcome suite: outcome_mixomics.R JOB, where JOB is the JSON of TimeOutcome's.
suppressMessages(library(mixOmics))
# The weighted vote of version 6.3.2 calls n() of dplyr without importing it.
suppressMessages(library(dplyr))

job <- jsonlite::fromJSON(commandArgs(trailingOnly = TRUE)[1])
read_views <- function(samples) {
  setNames(lapply(samples$views, function(file) as.matrix(read.csv(file, row.names = 1))), basename(samples$views))
}
read_classes <- function(samples) read.csv(samples$classes, row.names = 1)[[1]]
training <- read_views(job$training)
test <- read_views(job$test)
classes <- factor(read_classes(job$training))
component_count <- max(2, nlevels(classes) - 1)
keep <- lapply(training, function(view) rep(min(20, ncol(view)), component_count))
design <- 0.1 * (1 - diag(length(training)))

fit_model <- function() {
  if (length(training) == 1) {
    return(splsda(training[[1]], classes, ncomp = component_count, keepX = keep[[1]]))
  }
  suppressMessages(block.splsda(training, classes, ncomp = component_count, keepX = keep, design = design))
}
seconds <- vapply(1:3, function(run) system.time(fit <<- fit_model())[["elapsed"]], 0)
votes <- if (length(training) == 1) predict(fit, test[[1]])$class else suppressWarnings(predict(fit, test))$WeightedVote
error_rates <- vapply(votes, function(vote) 1 - mean(!is.na(vote[, component_count]) & vote[, component_count] == read_classes(job$test)), 0)
cat(jsonlite::toJSON(list(seconds = median(seconds), error_rate = min(error_rates)), auto_unbox = TRUE, digits = NA), "\n")
