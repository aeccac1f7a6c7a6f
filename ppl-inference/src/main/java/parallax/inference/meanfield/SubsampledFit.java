package parallax.inference.meanfield;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import parallax.Progress;
import parallax.inference.internal.Settings;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.ConstantFolding;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.MemoryEstimate;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.inference.meanfield.internal.move.FactorProduct;
import parallax.inference.meanfield.internal.move.InitialValues;
import parallax.inference.meanfield.internal.subsample.RowSubsamples;
import parallax.inference.meanfield.internal.subsample.WarmStart;
import parallax.rewrite.Explanation;
import parallax.tensor.Dim;

/**
 * Runs coordinate ascent on each of the {@link RowSubsamples} in turn. Only the first has several starts.
 *
 * @param unfolded the ELBO of all rows, before {@code folding} has summed any data along them
 */
record SubsampledFit(
        RowSubsamples subsamples,
        Elbo unfolded,
        ConstantFolding folding,
        List<FactorProduct> products,
        InitialValues initialValues,
        Settings settings) {
    /** The optimum of a subsample is itself far from that of all rows, so its tolerance is this many times as large. */
    private static final double TOLERANCE_FACTOR = 1000;

    private static final double MAX_TOLERANCE = 1e-4;

    /** A factor that this many cells do not show has under about 1 / 3,000 of the variance of the noise, and a search costs five sweeps. */
    private static final double MAX_CELLS_BEFORE_BIRTH = 1e7;

    MultiStart.Result run(StoppingRule stoppingRule, ConvergenceProgress progress) {
        List<int[]> indices = subsamples.indices();
        Elbo first = selectRows(indices.get(0));
        MemoryEstimate.require(first);
        MultiStart.Result result = new MultiStart(
                        first, products, initialValues, settings, loosen(stoppingRule, indices.get(0)))
                .run(new ConvergenceProgress(Progress.NONE, 1));
        CoordinateAscent ascent = result.ascent();
        for (int step = 1; step < indices.size(); step++) {
            boolean isLast = step == indices.size() - 1;
            int[] rows = indices.get(step);
            Elbo whole = selectRows(rows);
            MemoryEstimate.requireForSweeps(AscentState.select(
                    folding.apply(unfolded), products, ascent.state().kept()));
            ascent.continueOn(
                    whole,
                    extend(whole, ascent.state(), indices.get(step - 1), rows),
                    isLast ? stoppingRule : loosen(stoppingRule, rows),
                    indices.get(step - 1).length * subsamples.width() < MAX_CELLS_BEFORE_BIRTH);
            ascent.run(settings.get(MeanField.MAX_SWEEPS), isLast ? progress : (gain, threshold, shareOfCap) -> {});
        }
        List<Explanation.Decision> decisions = new ArrayList<>(result.decisions());
        decisions.add(new Explanation.Decision("maxSweeps", subsamples.describe()));
        return new MultiStart.Result(ascent, decisions);
    }

    private static StoppingRule loosen(StoppingRule stoppingRule, int[] rows) {
        return new StoppingRule(Math.min(MAX_TOLERANCE, stoppingRule.tolerance() * TOLERANCE_FACTOR), rows.length);
    }

    private Elbo selectRows(int[] rows) {
        return folding.apply(
                rows.length == subsamples.row().size() ? unfolded : unfolded.select(subsamples.row(), rows));
    }

    private AscentState extend(Elbo whole, AscentState state, int[] fittedRows, int[] rows) {
        Dim row = subsamples.row();
        Elbo elbo = AscentState.select(whole, products, state.kept());
        VariationalPosterior approximation = new WarmStart(
                        elbo, rows.length == row.size() ? row : Dim.of(row.name(), rows.length), state.approximation())
                .run(Arrays.stream(fittedRows)
                        .map(index -> Arrays.binarySearch(rows, index))
                        .toArray());
        return new AscentState(elbo, approximation, elbo.value(approximation), state.kept());
    }
}
