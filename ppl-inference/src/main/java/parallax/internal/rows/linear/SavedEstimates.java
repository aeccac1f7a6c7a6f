package parallax.internal.rows.linear;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;

/** Turns {@link Estimates} into plain values and back. A view's draws are stacked, one matrix under another. */
public final class SavedEstimates {
    private static final String MEAN_VARIATION = "row_variation";
    private static final String DRAW_VARIATION = "row_variation_of_draws";

    private SavedEstimates() {}

    public static void save(Estimates estimates, ModelState.Builder state) {
        List<ModelState> views = new ArrayList<>();
        for (ViewParameters mean : estimates.mean().views()) {
            int position = views.size();
            ModelState.Builder view = stacked(List.of(mean))
                    .text("likelihood", mean.likelihood().name().toLowerCase(Locale.ROOT));

            if (!estimates.draws().isEmpty()) {
                view.part(
                        "draws",
                        stacked(estimates.draws().stream()
                                        .map(draw -> draw.views().get(position))
                                        .toList())
                                .build());
            }
            views.add(view.build());
        }
        saveVariation(estimates.mean(), MEAN_VARIATION, state);
        estimates.draws().stream().findFirst().ifPresent(draw -> saveVariation(draw, DRAW_VARIATION, state));
        state.number("draws", estimates.draws().size())
                .parts("views", views)
                .matrix("variance_explained", estimates.varianceExplained());
    }

    public static Estimates restore(ModelState state, int[] featureCounts) {
        List<ModelState> views = state.parts("views", featureCounts.length);
        DMatrixRMaj explained = state.matrix("variance_explained", views.size(), ModelState.ANY);
        int count = state.count("draws");
        List<ViewParameters> means = new ArrayList<>();
        List<List<ViewParameters>> draws = new ArrayList<>();
        for (ModelState view : views) {
            int p = featureCounts[means.size()];
            CellLikelihood likelihood =
                    CellLikelihood.valueOf(view.text("likelihood").toUpperCase(Locale.ROOT));
            means.add(unstacked(view, 1, p, explained.numCols, likelihood).get(0));
            // The draws keep the factors that are not reported.
            draws.add(
                    count == 0
                            ? List.of()
                            : unstacked(
                                    view.part("draws"),
                                    count,
                                    p,
                                    views.get(0)
                                            .part("draws")
                                            .matrix("loadings", ModelState.ANY, ModelState.ANY)
                                            .numCols,
                                    likelihood));
        }
        return new Estimates(
                restoreModel(means, state, MEAN_VARIATION),
                IntStream.range(0, count)
                        .mapToObj(draw -> restoreModel(
                                draws.stream().map(view -> view.get(draw)).toList(), state, DRAW_VARIATION))
                        .toList(),
                explained);
    }

    private static void saveVariation(FactorModel model, String key, ModelState.Builder state) {
        if (model.variation() != null) {
            state.part(key, model.variation().toState());
        }
    }

    private static FactorModel restoreModel(List<ViewParameters> views, ModelState state, String key) {
        return new FactorModel(views, state.has(key) ? RowVariation.restore(state.part(key), views) : null);
    }

    private static ModelState.Builder stacked(List<ViewParameters> sets) {
        ModelState.Builder state = ModelState.builder()
                .matrix("loadings", stack(sets, ViewParameters::loadings))
                .matrix("intercepts", stack(sets, set -> DMatrixRMaj.wrap(set.features(), 1, set.mean())))
                .matrix("noise", stack(sets, ViewParameters::noise));
        if (sets.get(0).shapes() != null) {
            state.matrix(
                    "shapes",
                    stack(sets, set -> DMatrixRMaj.wrap(set.features(), 1, Objects.requireNonNull(set.shapes()))));
        }
        if (sets.get(0).rowEffectSd() > 0) {
            state.vector(
                    "row_effect_sds",
                    sets.stream().mapToDouble(ViewParameters::rowEffectSd).toArray());
        }
        return sets.get(0).uncertainty() == null
                ? state
                : state.matrix("uncertainty", stack(sets, set -> Objects.requireNonNull(set.uncertainty())));
    }

    private static DMatrixRMaj stack(List<ViewParameters> sets, Function<ViewParameters, DMatrixRMaj> part) {
        return CommonOps_DDRM.concatRowsMulti(sets.stream().map(part).toArray(DMatrixRMaj[]::new));
    }

    private static List<ViewParameters> unstacked(
            ModelState state, int count, int p, int k, CellLikelihood likelihood) {
        DMatrixRMaj uncertainty = state.has("uncertainty") ? state.matrix("uncertainty", count * p, k + 1) : null;
        DMatrixRMaj loadings = state.matrix("loadings", count * p, k);
        DMatrixRMaj intercepts = state.matrix("intercepts", count * p, 1);
        boolean diagonal = state.matrix("noise", count * p, ModelState.ANY).numCols == 1;
        DMatrixRMaj noise = state.matrix("noise", count * p, diagonal ? 1 : p);
        DMatrixRMaj shapes = likelihood.hasShape() ? state.matrix("shapes", count * p, 1) : null;
        double[] rowEffectSds = state.has("row_effect_sds") ? state.vector("row_effect_sds", count) : new double[count];
        return IntStream.range(0, count)
                .mapToObj(i -> new ViewParameters(
                        likelihood,
                        Matrices.rows(loadings, i * p, p),
                        Matrices.rows(intercepts, i * p, p).data,
                        Matrices.rows(noise, i * p, p),
                        uncertainty == null ? null : Matrices.rows(uncertainty, i * p, p),
                        shapes == null ? null : Matrices.rows(shapes, i * p, p).data,
                        rowEffectSds[i]))
                .toList();
    }
}
