package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Estimator;
import parallax.cca.FitRecord;
import parallax.cca.LatentModel;
import parallax.cca.Outputs;
import parallax.cca.Scaling;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.internal.summary.CanonicalCorrelations;
import parallax.cca.bayesian.internal.summary.LowerBound;
import parallax.cca.bayesian.internal.summary.McmcDiagnosticsSummary;
import parallax.graph.Expr;
import parallax.internal.rows.RowData;
import parallax.internal.rows.linear.CellLikelihood;
import parallax.internal.rows.linear.ClosedFormInference;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.ViewParameters;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;

/** A fitted Bayesian multi-view model. Its weights are the posterior mean of the aligned loadings W. */
public sealed class BayesianFit extends LatentModel permits ArdFit {
    private static final List<String> SUMMARY_COLUMNS = List.of("mean", "sd", "q5", "q95");

    /**
     * What a saved model does not keep.
     *
     * @param weights each view's loadings in the data's units, over its varying features and the components
     */
    record Sampled(Posterior posterior, List<Expr> weights, ModelTemplate template) {}

    private final RowPredictor predictor;
    private final List<Scaling> scalings;
    private final @Nullable LowerBound bound;
    private final @Nullable Sampled sampled;
    private final @Nullable McmcDiagnosticsSummary savedDiagnostics;
    private final @Nullable Table savedCorrelations;

    /** A by-product of {@link #jointScores}, which spares {@link #logLikelihood} of the same data a second iteration on every row. */
    private final Map<Views, Double> logDensitySums = Collections.synchronizedMap(new WeakHashMap<>());

    BayesianFit(FitRecord record, RowPredictor predictor, @Nullable LowerBound bound, Sampled sampled) {
        super(record);
        this.predictor = predictor;
        this.bound = bound;
        this.sampled = sampled;
        scalings = record.scalings();
        savedDiagnostics = null;
        savedCorrelations = null;
    }

    /**
     * Restores a saved fit, which does all that the original did but give its {@link #posterior}.
     *
     * @param source the estimator of a variant, if it was supplied
     */
    public BayesianFit(FitRecord record, ModelState saved, @Nullable Estimator<?> source) {
        super(record);
        predictor =
                RowPredictor.restore(record, saved, source instanceof Variant variant ? variant.definition() : null);
        scalings = record.scalings();
        bound = saved.has("elbo")
                ? new LowerBound(saved.number("elbo"), saved.vector("elbo_trace", ModelState.ANY))
                : null;
        sampled = null;
        savedDiagnostics = bound == null ? McmcDiagnosticsSummary.restore(saved.part("chains")) : null;
        savedCorrelations = saved.has("pairs")
                ? Table.of(
                        "pair",
                        saved.texts("pairs"),
                        SUMMARY_COLUMNS,
                        saved.matrix("canonical_correlations", ModelState.ANY, ModelState.ANY))
                : null;
    }

    /** Returns whether there is a {@link #posterior}, as there is unless the model was loaded. */
    public boolean hasPosterior() {
        return sampled != null;
    }

    /** Returns the aligned posterior. A site that enters one view's likelihood is in the data's units. */
    public Posterior posterior() {
        return getSampled().posterior;
    }

    /** Returns the model of other rows, prepared as in training, for {@link Posterior#conditionOn} or a held-out score. */
    public Model model(Views rows) {
        return getSampled().template.createModel(rows);
    }

    /** Returns a view's {@link #weights} as an expression over the {@link #posterior}'s sites, over the components and {@link ViewData#feature}. */
    public Expr weightsInPosterior(String view) {
        return getSampled().weights.get(indexOf(view));
    }

    /** Returns whether the model is linear in normal scores, with Gaussian, logit or log-rate views, so that new rows have a closed form. */
    public boolean isLinear() {
        return predictor.integrated() == null
                && !predictor.estimates().mean().hasHalfNormalScores()
                && predictor.estimates().mean().views().stream()
                        .noneMatch(view -> view.likelihood() == CellLikelihood.STUDENT_T);
    }

    /** Returns the evidence lower bound of a variational fit, in the data's units and with all constants. */
    public OptionalDouble elbo() {
        return bound == null ? OptionalDouble.empty() : OptionalDouble.of(bound.value());
    }

    /** Returns the ELBO after each sweep and each removal or return of factors, or its estimate at each step; nothing for NUTS. */
    public double[] elboTrace() {
        return bound == null ? new double[0] : bound.trace().clone();
    }

    /** Returns the kind of a view's data: {@code POISSON} for any counts, and {@code GAUSSIAN} for any real numbers. */
    public Likelihood likelihood(String view) {
        return predictor.getKind(indexOf(view));
    }

    @Override
    public String getLikelihoodName(String view) {
        return likelihood(view).name().toLowerCase(Locale.ROOT);
    }

    /** Returns the draws of the canonical correlations that the model implies between two views, largest first. */
    public Draws canonicalCorrelations(String view, String other) {
        if (view.equals(other)) {
            throw new BadInputException("Canonical correlations need two views, and both given are \"" + view + "\".");
        }
        return posterior()
                .draws(
                        indexOf(view) < indexOf(other)
                                ? CanonicalCorrelations.site(view, other)
                                : CanonicalCorrelations.site(other, view));
    }

    @Override
    public boolean isRotationFree() {
        return predictor.variant() == null || predictor.variant().isRotationFree();
    }

    @Override
    public List<String> coordinateNames() {
        return predictor.basis() == null
                ? List.of()
                : predictor.basis().ranges().names();
    }

    @Override
    public int components() {
        return predictor.estimates().mean().factors();
    }

    /** In a view of 0 and 1 or of counts they act on the log odds or the log rate. */
    @Override
    public Table weights(String view) {
        return scaling(view).generatorInDataUnits(meanOf(view).loadings());
    }

    /** In a view that is not Gaussian they are what the likelihood amounts to on the scale of the weights. */
    @Override
    public Table noiseVariances(String view) {
        double[] variances = scaling(view).scales();
        ViewParameters parameters = meanOf(view);
        Arrays.setAll(variances, j -> parameters.variance(j) * variances[j] * variances[j]);
        return Table.ofColumn("feature", scaling(view).featureNames(), "variance", variances);
    }

    @Override
    protected DMatrixRMaj viewScores(View data) {
        check(List.of(data));
        // The curves of smooth factors hold what all views say, and would make any two views' scores agree.
        FourierBasis basis = predictor.integrated() == null ? null : predictor.basis();
        return predictor
                .inference()
                .computeScores(RowPredictor.read(List.of(data), scalings, basis, coding -> coding.design(data)));
    }

    @Override
    public Table jointScores(Views data) {
        if (!(predictor.inference() instanceof ClosedFormInference closedForm
                && closedForm.estimates().draws().isEmpty())) {
            return Table.ofComponents("id", data.ids(), predictor.inference().computeScores(read(data)));
        }
        Estimates.ScoreMoments moments = closedForm.computeScoreMoments(read(data));
        logDensitySums.put(data, Vectors.sum(moments.logDensities()));
        return Table.ofComponents("id", data.ids(), moments.means());
    }

    @Override
    protected boolean scoresOneViewAsJoint() {
        return predictor.basis() == null;
    }

    /**
     * The density is the posterior predictive one, but for a variational fit under ARD that at the posterior means. Unless all
     * views are Gaussian, it is a lower bound where new rows have a closed form. Features that were constant in training do not count.
     */
    @Override
    public double logLikelihood(Views data) {
        Double known = logDensitySums.remove(data);
        double sum = known != null ? known : Vectors.sum(predictor.inference().computeLogDensities(read(data)));
        for (View view : data) {
            sum -= computeLogJacobian(view);
        }
        return sum / data.samples();
    }

    @Override
    protected Optional<double[]> impliedShares(String view) {
        return Optional.of(Matrices.rows(predictor.estimates().varianceExplained(), indexOf(view), 1).data);
    }

    @Override
    protected void forecast(Views data, String view, DMatrixRMaj means, DMatrixRMaj sds) {
        fillConstants(view, means);
        predictor.inference().forecast(read(data), indexOf(view), means, sds);
    }

    @Override
    protected void computeInterval(Views data, String view, double level, DMatrixRMaj lower, DMatrixRMaj upper) {
        predictor.inference().computeInterval(read(data), indexOf(view), level, lower, upper);
        fillConstants(view, lower);
        fillConstants(view, upper);
    }

    @Override
    protected List<String> findWarnings(Views data) {
        RowPredictor.Integrated integrated = predictor.integrated();
        List<String> ids = integrated == null
                ? List.of()
                : Arrays.stream(integrated.inference().findUnreliableRows(read(data)))
                        .mapToObj(data.ids()::get)
                        .toList();
        return ids.isEmpty()
                ? List.of()
                : List.of("The results of " + ids.size() + " of " + data.samples()
                        + " samples are unreliable, since the posterior of their"
                        + " latents is too far from normal for importance sampling: " + Labels.sample(ids)
                        + ". Check them for extreme values.");
    }

    @Override
    protected void save(ModelState.Builder parameters) {
        predictor.save(parameters.text("kind", "bayesian"));

        if (bound != null) {
            parameters.number("elbo", bound.value()).vector("elbo_trace", bound.trace());
        } else {
            parameters.part("chains", getMcmcDiagnostics().state());
        }
        if (!(this instanceof ArdFit)) {
            Table correlations = correlationTable();
            parameters
                    .texts("pairs", correlations.rowLabels())
                    .matrix("canonical_correlations", correlations.toMatrix());
        }
    }

    @Override
    protected void addOutputs(Views data, Outputs.Builder outputs) {
        super.addOutputs(data, outputs);
        if (!(this instanceof ArdFit)) {
            outputs.table("canonical_correlations", correlationTable());
        }
        if (bound != null) {
            List<String> steps = IntStream.rangeClosed(1, bound.trace().length)
                    .mapToObj(Integer::toString)
                    .toList();
            outputs.table("elbo_trace", Table.ofColumn("iteration", steps, "elbo", bound.trace()))
                    .figure("elbo", bound.value());
        } else {
            getMcmcDiagnostics().addTo(outputs);
        }
    }

    private McmcDiagnosticsSummary getMcmcDiagnostics() {
        return savedDiagnostics == null ? McmcDiagnosticsSummary.of(posterior().diagnostics()) : savedDiagnostics;
    }

    private Table correlationTable() {
        if (savedCorrelations != null) {
            return savedCorrelations;
        }
        List<Summary.Row> rows = new ArrayList<>();
        List<String> labels = new ArrayList<>();
        for (int i = 0; i < viewNames().size(); i++) {
            for (String other : viewNames().subList(i + 1, viewNames().size())) {
                List<Summary.Row> pairs = posterior()
                        .summary(CanonicalCorrelations.site(viewNames().get(i), other))
                        .rows();
                for (int pair = 0; pair < pairs.size(); pair++) {
                    rows.add(pairs.get(pair));
                    labels.add(viewNames().get(i) + " with " + other + " " + (pair + 1));
                }
            }
        }
        double[][] cells = rows.stream()
                .map(row -> new double[] {row.mean(), row.sd(), row.q5(), row.q95()})
                .toArray(double[][]::new);
        return Table.of(
                "pair",
                labels,
                SUMMARY_COLUMNS,
                DMatrixRMaj.wrap(
                        cells.length,
                        SUMMARY_COLUMNS.size(),
                        Arrays.stream(cells).flatMapToDouble(Arrays::stream).toArray()));
    }

    private Sampled getSampled() {
        if (sampled == null) {
            throw new IllegalStateException(
                    "A loaded model has no posterior. Save that with PosteriorFile, or fit the model again.");
        }
        return sampled;
    }

    private ViewParameters meanOf(String view) {
        return predictor.estimates().mean().views().get(indexOf(view));
    }

    RowPredictor predictor() {
        return predictor;
    }

    RowData read(Views data) {
        check(data);
        return RowPredictor.read(data, scalings, predictor.basis());
    }

    private void check(Iterable<View> views) {
        views.forEach(view -> predictor.check(indexOf(view.name()), view, scaling(view.name())));
    }

    /** A feature that was constant in training is predicted as its value. */
    private void fillConstants(String view, DMatrixRMaj cells) {
        ViewParameters parameters = meanOf(view);
        BitSet varying = parameters.varying();
        for (int j = varying.nextClearBit(0); j < cells.numCols; j = varying.nextClearBit(j + 1)) {
            for (int row = 0; row < cells.numRows; row++) {
                cells.set(row, j, parameters.mean()[j]);
            }
        }
    }

    /** The sum over a view's modelled cells of the log of what each was divided by. */
    private double computeLogJacobian(View view) {
        double[] scales = scaling(view.name()).scales();
        double[] counts = scaling(view.name()).countObserved(view);
        return meanOf(view.name()).varying().stream()
                .mapToDouble(j -> counts[j] * Math.log(scales[j]))
                .sum();
    }
}
