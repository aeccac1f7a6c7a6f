/** Outside the Maven sources, so that packaging/check can build the same program for both paths. */
module consumer {
    requires parallax.cca.bayesian;
}
