package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FitRecord;
import parallax.cca.Outputs;
import parallax.cca.Prediction;
import parallax.cca.Scores;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.internal.smooth.SmoothFactors;
import parallax.cca.bayesian.internal.summary.LowerBound;
import parallax.cca.bayesian.internal.summary.Relevance;
import parallax.internal.rows.linear.ClosedFormInference;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.RowVariation;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;

/**
 * A fit with automatic relevance determination. Its components are the factors that were kept, in order of the variance
 * that they explain, summed over the views. Each has the sign that makes its largest loading positive, on the fitted
 * scale, in the first view where it is active.
 */
public final class ArdFit extends BayesianFit {
    private final Relevance relevance;

    ArdFit(FitRecord record, RowPredictor predictor, @Nullable LowerBound bound, Sampled sampled, Relevance relevance) {
        super(record, predictor, bound, sampled);
        this.relevance = relevance;
    }

    /** Restores a saved fit. */
    public ArdFit(FitRecord record, ModelState saved, @Nullable Estimator<?> source) {
        super(record, saved, source);

        relevance = Relevance.restore(
                saved,
                record.scalings().stream()
                        .mapToInt(scaling -> scaling.featureNames().size())
                        .toArray(),
                components());
    }

    /** The precisions pin each component, up to its sign and its place. */
    @Override
    public boolean isRotationFree() {
        return false;
    }

    /** Returns the ARD precisions on the fitted scale: a row for each view, a column for each component. */
    public Table relevance() {
        return Table.ofComponents(
                "view",
                viewNames(),
                Matrices.rows(relevance.precisions(), 0, viewNames().size()));
    }

    /**
     * Returns the posterior probability that each of a view's {@link #weights} is not zero; empty unless their prior is sparse. Under a
     * horseshoe none is exactly zero, and this is the share of its least-squares estimate that a weight keeps.
     */
    public Optional<Table> inclusionProbabilities(String view) {
        return Optional.ofNullable(relevance.inclusions().get(indexOf(view))).map(scaling(view)::byFeature);
    }

    /**
     * Returns the share of a view's variance that each component explains within each sample group, with a row for each group. It is NaN for a
     * group that lacks the view.
     */
    public Table varianceExplainedByGroup(String view) {
        RowVariation variation = findVariation()
                .filter(found -> found.countGroups() > 1)
                .orElseThrow(() -> createRefusal("`sampleGroups`"));
        DMatrixRMaj counts = variation.views().get(indexOf(view)).cellCounts();
        List<FactorModel> groups = predictor().estimates().mean().listGroups();
        DMatrixRMaj shares = new DMatrixRMaj(groups.size(), components());
        for (int group = 0; group < groups.size(); group++) {
            double[] own = Vectors.sum(Matrices.column(counts, group)) == 0
                    ? Vectors.filled(components(), Double.NaN)
                    : groups.get(group).views().get(indexOf(view)).varianceExplained(Vectors.filled(components(), 1));
            System.arraycopy(own, 0, shares.data, group * own.length, own.length);
        }
        return Table.ofComponents("group", scaling(view).confounds().groups(), shares);
    }

    /**
     * Returns how each component varies along the samples' coordinates. The row {@code smoothness} is the share of its variance that a smooth
     * curve explains, and {@code length_scale_NAME} is that curve's length scale in the units of a coordinate. With sample groups, {@code sharedness}
     * is the share of the curves' variance that all groups have in common.
     */
    public Table smoothness() {
        return findSmoothFactors()
                .orElseThrow(() -> createRefusal("`coordinates`"))
                .summarize();
    }

    /**
     * Returns the mean and sd of each sample's scores, given its coordinates, its group and any data. For samples without data, pass
     * {@link #createEmptyViews}; {@link #impute} then gives their views.
     */
    public Prediction interpolate(Views data) {
        if (findSmoothFactors().isEmpty()) {
            throw createRefusal("`coordinates`");
        }
        Estimates.ScoreMoments scores =
                new ClosedFormInference(predictor().estimates(), predictor().effects()).computeScoreMoments(read(data));
        return new Prediction(
                Table.ofComponents("id", data.ids(), scores.means()),
                Table.ofComponents("id", data.ids(), scores.sds()));
    }

    /** Returns whether a component, counted from zero, has loadings in a view that stand out from the noise. */
    public boolean isActive(String view, int component) {
        return relevance.active()[indexOf(view)][Objects.checkIndex(component, components())];
    }

    /** Returns the views in which a component is active: one if it is private, and more if it is shared. */
    public List<String> viewsOf(int component) {
        return viewNames().stream().filter(view -> isActive(view, component)).toList();
    }

    /** Returns the components that are active in two views or more. */
    public List<Integer> sharedComponents() {
        return componentsWhere(views -> views.size() > 1);
    }

    /** Returns the components that are active in this view alone. */
    public List<Integer> privateComponents(String view) {
        return componentsWhere(List.of(viewNames().get(indexOf(view)))::equals);
    }

    private List<Integer> componentsWhere(Predicate<List<String>> test) {
        return IntStream.range(0, components())
                .filter(component -> test.test(viewsOf(component)))
                .boxed()
                .toList();
    }

    /** Only the pairs of views that share a component count, so a private one has NaN. */
    @Override
    protected double[] correlations(Scores scores) {
        return IntStream.range(0, components())
                .mapToDouble(component -> meanCorrelation(scores.pairwiseCorrelations(component), viewsOf(component)))
                .toArray();
    }

    private static double meanCorrelation(Table pairs, List<String> sharing) {
        int[] views = sharing.stream()
                .mapToInt(pairs.rowLabels()::indexOf)
                .filter(view -> view >= 0)
                .toArray();
        return Arrays.stream(views)
                .boxed()
                .flatMapToDouble(view ->
                        Arrays.stream(views).filter(other -> other < view).mapToDouble(other -> pairs.get(view, other)))
                .filter(correlation -> !Double.isNaN(correlation))
                .average()
                .orElse(Double.NaN);
    }

    @Override
    protected void save(ModelState.Builder parameters) {
        super.save(parameters);
        relevance.save(parameters.text("kind", "ard"));
    }

    @Override
    protected void addOutputs(Views data, Outputs.Builder outputs) {
        super.addOutputs(data, outputs);
        Map<String, List<Boolean>> active = new LinkedHashMap<>();
        for (String view : viewNames()) {
            active.put(
                    view,
                    IntStream.range(0, components())
                            .mapToObj(component -> isActive(view, component))
                            .toList());
            inclusionProbabilities(view).ifPresent(table -> outputs.table("inclusion_" + view, table));
        }
        outputs.table("relevance", relevance()).figure("active", active);
        if (findVariation().filter(variation -> variation.countGroups() > 1).isPresent()) {
            outputs.table("variance_explained_by_group", stackVarianceByGroup());
        }
        findSmoothFactors().ifPresent(smooth -> smooth.addTo(outputs));
    }

    /** A row GROUP/VIEW for each view of each group in turn. */
    private Table stackVarianceByGroup() {
        List<Table> byView =
                viewNames().stream().map(this::varianceExplainedByGroup).toList();
        List<String> labels = new ArrayList<>();
        DMatrixRMaj shares =
                new DMatrixRMaj(byView.size() * byView.get(0).rowLabels().size(), components());
        for (String group : byView.get(0).rowLabels()) {
            for (int view = 0; view < byView.size(); view++) {
                System.arraycopy(
                        byView.get(view).row(group), 0, shares.data, labels.size() * components(), components());
                labels.add(group + "/" + viewNames().get(view));
            }
        }
        return Table.ofComponents("group/view", labels, shares);
    }

    private Optional<RowVariation> findVariation() {
        return Optional.ofNullable(predictor().estimates().mean().variation());
    }

    private Optional<SmoothFactors> findSmoothFactors() {
        FourierBasis basis = predictor().basis();
        List<String> groups = scaling(viewNames().get(0)).confounds().groups();
        return findVariation()
                .map(RowVariation::scores)
                .flatMap(scores -> basis == null || scores.coefficients().numCols == 0
                        ? Optional.empty()
                        : Optional.of(new SmoothFactors(basis, scores, groups)));
    }

    private static BadInputException createRefusal(String annotation) {
        return new BadInputException(
                "That result needs a mean-field fit of gfa with " + annotation + ", and this is none.");
    }
}
