package parallax.benchmarks.calibration;

import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.AhrensDieterMarsagliaTsangGammaSampler;
import org.apache.commons.rng.sampling.distribution.PoissonSampler;
import org.apache.commons.rng.sampling.distribution.TSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.Gfa;
import parallax.cca.bayesian.submodel.LoadingPrior;
import parallax.cca.bayesian.submodel.ObservationModel;

/** An option of GFA, with the noise that it is meant for. Scenarios combine, and a new one needs only a constant here and its name in the suite. */
enum Scenario {
    ONE_VIEW {
        @Override
        Views adaptViews(Views views, UniformRandomProvider random) {
            Views first = views;
            for (String other : views.names().subList(1, views.size())) {
                first = first.without(other);
            }
            return first;
        }
    },
    SPIKE_AND_SLAB(gfa -> gfa.loadingPrior(LoadingPrior.SPIKE_AND_SLAB)),
    HORSESHOE(gfa -> gfa.loadingPrior(LoadingPrior.HORSESHOE)),
    NON_NEGATIVE(gfa -> gfa.nonNegative(true)),
    OUTCOME(gfa -> gfa.calibrationFolds(0)) {
        @Override
        Views adaptViews(Views views, UniformRandomProvider random) {
            return views.withOutcome(SampleTable.withoutIds(views.samples())
                    .withNumbers("outcome", random.doubles(views.samples()).toArray()));
        }
    },
    SAMPLE_GROUPS {
        @Override
        Views adaptViews(Views views, UniformRandomProvider random) {
            double[] groups = IntStream.range(0, views.samples())
                    .mapToDouble(row -> findGroup(row, views.samples()))
                    .toArray();
            return views.withSampleGroups(SampleTable.withoutIds(groups.length).withNumbers("group", groups));
        }

        /** Later groups get larger means and more noise. */
        @Override
        View redrawNoise(View view, UniformRandomProvider random) {
            ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
            DMatrixRMaj cells = view.values();
            for (int cell = 0; cell < cells.data.length; cell++) {
                cells.data[cell] += findGroup(cell / cells.numCols, cells.numRows)
                        * (cell % cells.numCols % 3 + normal.sample() / 2);
            }
            return View.wrap(view.name(), null, null, cells);
        }

        /** Two to six groups of consecutive rows. */
        private int findGroup(int row, int rowCount) {
            return row * Math.min(6, 2 + rowCount / 16) / rowCount;
        }
    },
    SMOOTH {
        @Override
        Views adaptViews(Views views, UniformRandomProvider random) {
            return views.withCoordinates(SampleTable.withoutIds(views.samples())
                    .withNumbers("time", random.doubles(views.samples()).toArray()));
        }
    },
    POISSON(ObservationModel.POISSON),
    NEGATIVE_BINOMIAL(ObservationModel.NEGATIVE_BINOMIAL),
    STUDENT_T(ObservationModel.STUDENT_T);

    private static final double LOG_SIZE_SD = 0.7;

    @SuppressWarnings("ImmutableEnumChecker") // It holds no state.
    private final UnaryOperator<Gfa> option;

    private final ObservationModel likelihood;

    Scenario() {
        this(UnaryOperator.identity());
    }

    Scenario(UnaryOperator<Gfa> option) {
        this.option = option;
        likelihood = ObservationModel.GAUSSIAN;
    }

    Scenario(ObservationModel likelihood) {
        option = UnaryOperator.identity();
        this.likelihood = likelihood;
    }

    static Scenario parse(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** Selects views, or adds what is known of their samples. */
    Views adaptViews(Views views, UniformRandomProvider random) {
        return views;
    }

    Gfa configure(Gfa estimator, Views views) {
        Gfa configured = option.apply(estimator);
        for (String view : views.names()) {
            configured = likelihood == ObservationModel.GAUSSIAN ? configured : configured.likelihood(view, likelihood);
        }
        return configured;
    }

    /** Replaces the cells that are present by noise of this scenario's likelihood. Features differ in level, and counts in their rows' sizes too. */
    View redrawNoise(View view, UniformRandomProvider random) {
        if (likelihood == ObservationModel.GAUSSIAN) {
            return view;
        }
        ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
        double[] levels = normal.samples(view.features()).toArray();
        double[] logSizes =
                normal.samples(view.samples()).map(draw -> LOG_SIZE_SD * draw).toArray();
        DMatrixRMaj cells = view.values();
        for (int cell = 0; cell < cells.data.length; cell++) {
            if (!Double.isNaN(cells.data[cell])) {
                cells.data[cell] = drawCell(levels[cell % cells.numCols], logSizes[cell / cells.numCols], random);
            }
        }
        return View.wrap(view.name(), null, null, cells);
    }

    private double drawCell(double level, double logSize, UniformRandomProvider random) {
        if (likelihood == ObservationModel.STUDENT_T) {
            return Math.exp(level / 2) * TSampler.of(random, 3).sample();
        }
        double overdispersion = likelihood == ObservationModel.POISSON
                ? 1
                : AhrensDieterMarsagliaTsangGammaSampler.of(random, 2, 0.5).sample();
        return PoissonSampler.of(random, Math.exp(1 + level + logSize) * overdispersion)
                .sample();
    }
}
