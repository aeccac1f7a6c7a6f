package parallax.examples.lessons;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.ArdFit;
import parallax.cca.bayesian.Gfa;
import parallax.report.HeatMap;

/** Lesson 8: automatic relevance determination finds shared and private factors. */
public final class SharedAndPrivate {
    static final List<String> VIEWS = List.of("genes", "proteins", "lipids");

    /** How strongly each of four factors drives each view. */
    static final double[][] PLANTED = {
        {1.2, 1.0, 0.7, 0.0},
        {1.2, 1.0, 0.0, 0.0},
        {1.2, 0.0, 0.0, 0.5}
    };

    private SharedAndPrivate() {}

    static Views simulate(int samples, Random random) {
        DMatrixRMaj factors = RandomMatrices_DDRM.rectangleGaussian(samples, 4, 0, 1, random);
        List<View> views = new ArrayList<>();
        for (int view = 0; view < VIEWS.size(); view++) {
            DMatrixRMaj loadings = RandomMatrices_DDRM.rectangleGaussian(4, 30, 0, 1, random);
            CommonOps_DDRM.multRows(PLANTED[view], loadings);
            DMatrixRMaj values = RandomMatrices_DDRM.rectangleGaussian(samples, 30, 0, 1, random);
            CommonOps_DDRM.multAdd(factors, loadings, values);
            views.add(View.of(VIEWS.get(view), values.get2DData()));
        }
        return Views.of(views);
    }

    static ArdFit fit(Views views) {
        return Gfa.defaults().latentDimensions(10).fit(views);
    }

    private static HeatMap byFactor(String title, double[][] values) {
        List<String> factors = IntStream.rangeClosed(1, values[0].length)
                .mapToObj(String::valueOf)
                .toList();
        return HeatMap.of(title, VIEWS, factors, values).across("factor");
    }

    public static void main(String[] args) throws IOException {
        Views views = simulate(200, new Random(1));
        ArdFit fit = fit(views);

        System.out.println("Of 10 factors, " + fit.components() + " are left.");
        for (int factor = 0; factor < fit.components(); factor++) {
            System.out.println("Factor " + (factor + 1) + " drives " + String.join(", ", fit.viewsOf(factor)));
        }
        double[][] scales = VIEWS.stream()
                .map(view -> Plots.map(fit.relevance().row(view), alpha -> 1 / Math.sqrt(alpha)))
                .toArray(double[][]::new);
        Plots.show(
                "SharedAndPrivate",
                byFactor("Planted scale of the loadings", PLANTED),
                byFactor("Learnt scale, 1 / sqrt(alpha)", scales));
    }
}
