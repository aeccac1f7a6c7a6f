package parallax.cca.sparse;

import static parallax.cca.classical.internal.solve.SharedOptions.MAX_ITER;
import static parallax.cca.classical.internal.solve.SharedOptions.TOL;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import parallax.BadInputException;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Candidates;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Ranks;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.linear.IterativeEstimator;
import parallax.cca.sparse.internal.MatchingPursuit;
import parallax.cca.sparse.internal.Penalty;
import parallax.cca.sparse.internal.PilotComponent;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Orthogonal matching pursuit on the Eckart-Young loss: CCA on a set number of features from each view, chosen greedily
 * and without regard to their units. An iteration is a round over all views. Nothing is shrunk, so it overfits when
 * features outnumber samples.
 */
public final class OmpCca extends IterativeEstimator<OmpCca, SparseFit> {
    private static final Option<List<Integer>> COUNTS = Option.integer(
                    "nNonzeroCoefs", 1, Range.from(1), "The number of features to keep.")
            .perView()
            .automatic(Penalty.AUTOMATIC)
            .withCandidates(shape -> Candidates.listCounts(
                    shape,
                    shape.options().get(Options.LATENT_DIMENSIONS),
                    view -> Math.min(view.featureCount() / 2, shape.sampleCount() / OmpCca.MIN_SAMPLES_PER_FEATURE)));
    private static final int MIN_SAMPLES_PER_FEATURE = 5;
    private static final String FEWER = "Lower " + COUNTS + ", or use a method that shrinks, such as pmd.";
    private static final Method METHOD = Method.named(
                    "omp", "CCA on a set number of features per view, chosen greedily. For more samples than features.")
            .with(COUNTS, MAX_ITER.byDefault(10), TOL)
            .takingMoments()
            .imputingCells(true);

    private OmpCca(Options options) {
        super(METHOD, options, OmpCca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static OmpCca defaults() {
        return new OmpCca(METHOD.defaults());
    }

    /** Sets the number of features to keep: one value for all views, or one for each. */
    public OmpCca nNonzeroCoefs(int... values) {
        return withEach(COUNTS, values);
    }

    @Override
    protected SparseFit train(FitContext context) {
        Problem given = Problem.of(context);
        double[][] scales = new double[given.size()][];
        Arrays.setAll(scales, i -> given.design(i).normalizers(Math.sqrt(given.degrees())));
        Problem standardised = given.map(i -> given.design(i).scaled(scales[i])).compressed();
        Solution solution = context.options().isSet(COUNTS)
                ? pursue(context, standardised, context.perView(COUNTS))
                : pursueAutomatically(context, standardised);
        return new SparseFit(context, solution.map((i, w) -> Matrices.scaledRows(scales[i], w)));
    }

    /**
     * A greedy search of a wide view finds noise, so it is confined to the features that the pilot estimates of the components
     * select. Of those it keeps at most one for every {@link #MIN_SAMPLES_PER_FEATURE} samples.
     */
    private static Solution pursueAutomatically(FitContext context, Problem problem) {
        int k = context.latentDimensions();
        List<BitSet> selected =
                Stream.generate(BitSet::new).limit(problem.size()).toList();
        Problem deflated = problem;
        for (int d = 0; d < k; d++) {
            PilotComponent pilot = PilotComponent.estimate(deflated);
            for (int i = 0; i < problem.size(); i++) {
                // Each component adds a feature at least, so that there are enough for k.
                int count = pilot.countSupport(i);
                do {
                    Arrays.stream(pilot.selectFeatures(i, count++)).forEach(selected.get(i)::set);
                } while (selected.get(i).cardinality() <= d);
            }
            deflated = deflated.deflated(pilot.copyScores());
        }
        int[][] features = selected.stream().map(set -> set.stream().toArray()).toArray(int[][]::new);
        double[] counts = new double[problem.size()];
        Arrays.setAll(
                counts,
                i -> Math.max(
                        k,
                        Math.min(
                                Math.min(features[i].length, problem.design(i).varying() - 1),
                                Math.floor(problem.count() / MIN_SAMPLES_PER_FEATURE))));
        return pursue(context, problem.map(i -> problem.design(i).select(features[i])), counts)
                .map((i, w) ->
                        Matrices.scatteredRows(w, features[i], problem.design(i).columns()));
    }

    private static Solution pursue(FitContext context, Problem problem, double[] requestedCounts) {
        int k = context.latentDimensions();
        int[] counts = new int[requestedCounts.length];
        for (int i = 0; i < counts.length; i++) {
            if (requestedCounts[i] < k) {
                throw new BadInputException(
                        COUNTS + " must be at least " + Options.LATENT_DIMENSIONS + ", which is " + k + ".");
            }
            counts[i] = (int) Math.min(requestedCounts[i], problem.design(i).varying());
        }
        Ranks.refuseTrivial(problem, counts, FEWER);
        return new MatchingPursuit(context, problem, counts).solve(Multiset.ridgeStart(problem, k));
    }
}
