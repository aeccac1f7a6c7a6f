package consumer;

import java.util.List;
import java.util.Random;
import parallax.cca.Views;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.Gfa;
import parallax.distribution.Beta;
import parallax.distribution.Binomial;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;

/** Fits a model of its own and a GFA that is large enough to use OpenBLAS, and fails if either answer is wrong. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Model coin = Model.of(m ->
                m.observe("heads", Binomial.trialsProbability(12, m.sample("bias", Beta.shapes(2, 2))), 9));
        double bias = Nuts.defaults().fit(coin).mean("bias").get();

        Random random = new Random(1);
        double[] factor = random.doubles(400, -2, 2).toArray();
        ArdFit fit = Gfa.defaults().latentDimensions(8).fit(Views.of(view(factor, random), view(factor, random)));

        if (Math.abs(bias - 11.0 / 16) > 0.015 || !fit.sharedComponents().equals(List.of(0))) {
            throw new AssertionError("The bias is " + bias + ", and the shared factors are " + fit.sharedComponents());
        }
    }

    private static double[][] view(double[] factor, Random random) {
        double[][] rows = new double[factor.length][300];
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < rows[i].length; j++) {
                rows[i][j] = factor[i] * Math.cos(j) + random.nextGaussian();
            }
        }
        return rows;
    }
}
