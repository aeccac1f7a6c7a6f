package parallax.internal.rows.linear;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.internal.rows.linear.ScoreParameters.RowPrior;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;

/**
 * How a mean-field fit's parameters differ between rows. The rows of one {@link Stratum} have a plain {@link FactorModel} in their standardised
 * scores, since the prior's sds can move into the loadings and its means into the intercepts.
 *
 * @param views one for each view, or none if the rows have no groups
 */
public record RowVariation(ScoreParameters scores, List<GroupParameters> views) {
    static RowVariation restore(ModelState state, List<ViewParameters> pooled) {
        ScoreParameters scores =
                ScoreParameters.restore(state.part("scores"), pooled.get(0).loadings().numCols);
        int groupCount = scores.groupShares().length;
        List<ModelState> views = state.parts("views", groupCount > 1 ? pooled.size() : 0);
        return new RowVariation(
                scores,
                IntStream.range(0, views.size())
                        .mapToObj(index -> GroupParameters.restore(
                                views.get(index), pooled.get(index).features(), groupCount))
                        .toList());
    }

    ModelState toState() {
        return ModelState.builder()
                .part("scores", scores.toState())
                .parts("views", views.stream().map(GroupParameters::toState).toList())
                .build();
    }

    /** The number of groups, which is 1 if the rows have none. */
    public int countGroups() {
        return scores.groupShares().length;
    }

    RowVariation keeping(int[] factors, double[] multipliers) {
        return new RowVariation(scores.keeping(factors, multipliers), views);
    }

    /** The parameters of each view for the standardised scores of a stratum. Factors beyond those of {@link #scores} are standard already. */
    List<ViewParameters> standardize(List<ViewParameters> pooled, Stratum stratum) {
        RowPrior prior = scores.computePrior(stratum);
        return IntStream.range(0, pooled.size())
                .mapToObj(index -> foldPrior(
                        views.isEmpty()
                                ? pooled.get(index)
                                : selectGroup(pooled.get(index), views.get(index), stratum.group()),
                        prior))
                .toList();
    }

    private static ViewParameters selectGroup(ViewParameters view, GroupParameters groups, int group) {
        double[] mean = view.mean().clone();
        DMatrixRMaj uncertainty = Objects.requireNonNull(view.uncertainty()).copy();
        for (int j = 0; j < mean.length; j++) {
            mean[j] += groups.meanOffsets().get(j, group);
            uncertainty.set(j, uncertainty.numCols - 1, groups.meanVariances().get(j, group));
        }
        return view.withEstimates(
                view.loadings(),
                mean,
                Matrices.scaledRows(Matrices.column(groups.noiseRatios(), group), view.noise()),
                uncertainty);
    }

    private static ViewParameters foldPrior(ViewParameters view, RowPrior prior) {
        DMatrixRMaj loadings = view.loadings().copy();
        double[] mean = view.mean().clone();
        DMatrixRMaj uncertainty = Objects.requireNonNull(view.uncertainty()).copy();
        int k = loadings.numCols;
        for (int j = 0; j < mean.length; j++) {
            for (int factor = 0; factor < prior.means().length; factor++) {
                double scoreMean = prior.means()[factor];
                double scoreSd = prior.sds()[factor];
                mean[j] += loadings.data[j * k + factor] * scoreMean;
                loadings.data[j * k + factor] *= scoreSd;
                uncertainty.data[j * (k + 1) + k] += uncertainty.data[j * (k + 1) + factor] * scoreMean * scoreMean;
                uncertainty.data[j * (k + 1) + factor] *= scoreSd * scoreSd;
            }
        }
        return view.withEstimates(loadings, mean, view.noise(), uncertainty);
    }
}
