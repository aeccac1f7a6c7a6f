package parallax.examples.lessons;

import java.io.IOException;
import java.util.Arrays;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Distribution;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.report.Chart;
import parallax.tensor.Dim;

/** Lesson 1: a coin, its trace and its exact posterior. */
public final class Coin {
    static final double[] TOSSES = {1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1, 1};

    static final Model COIN = Model.of(m -> {
        Dim toss = m.dim("toss", TOSSES.length);
        Expr bias = m.sample("bias", Beta.shapes(2, 2));
        m.observe("heads", Bernoulli.probability(bias), TOSSES, toss);
    });

    private Coin() {}

    /** Bayes' rule by hand: each head adds 1 to the first shape of the prior, and each tail to the second. */
    static Beta exactPosterior() {
        double heads = Arrays.stream(TOSSES).sum();
        return Beta.shapes(2 + heads, 2 + TOSSES.length - heads);
    }

    static double[] density(Distribution distribution, double[] points) {
        return distribution
                .logDensity(Expr.of(points, Dim.of("point", points.length)))
                .exp()
                .value()
                .toArray();
    }

    public static void main(String[] args) throws IOException {
        System.out.println(COIN.trace());

        Posterior posterior = Nuts.defaults().fit(COIN);
        System.out.println(posterior.summary());
        Expr favoursHeads = posterior.site("bias").greaterThan(0.5);
        System.out.printf("P(bias > 0.5) = %.2f%n", posterior.mean(favoursHeads).get());

        double[] biases = Plots.grid(0, 1, 101);
        Plots.show(
                "Coin",
                Chart.titled("Belief about the bias, before and after 9 heads in 12 tosses")
                        .axes("bias", "density")
                        .histogram("NUTS draws", posterior.draws("bias").values())
                        .line("exact posterior", biases, density(exactPosterior(), biases))
                        .line("prior", biases, density(Beta.shapes(2, 2), biases)));
    }
}
