package parallax.cca.bayesian;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.cca.FitContext;
import parallax.cca.FitRecord;
import parallax.cca.Options;
import parallax.cca.Scaling;
import parallax.cca.bayesian.RowPredictor.Integrated;
import parallax.cca.bayesian.internal.selection.ActiveFactorSelector;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.internal.summary.CanonicalCorrelations;
import parallax.cca.bayesian.internal.summary.LowerBound;
import parallax.cca.bayesian.internal.summary.Relevance;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.inference.meanfield.MeanFieldRun;
import parallax.internal.rows.ParameterDraws;
import parallax.internal.rows.RowData;
import parallax.internal.rows.linear.ConfoundEffects;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.MissingnessPatterns;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Turns the posterior of a multi-view model into a fit: in the data's units, and with its factors in order. */
final class PosteriorPostprocessor {
    /** A factor that explains less than this of every view changes no prediction beyond Monte Carlo error. */
    private static final double NEGLIGIBLE_SHARE = 1e-3;

    private final FitContext context;
    private final ModelTemplate template;
    private final @Nullable VariantModel variant;
    private final List<TrainingView> views;
    private final FittedSites sites;
    private final Posterior posterior;
    private final Dim factor;
    private final Estimates estimates;
    private final ConfoundEffects effects;
    private @Nullable Posterior allFactors;

    PosteriorPostprocessor(
            FitContext context,
            ModelTemplate template,
            @Nullable VariantModel variant,
            List<TrainingView> views,
            FittedSites sites) {
        this.variant = variant;
        this.context = context;
        this.template = template;
        this.views = views;
        this.sites = sites;
        posterior = sites.posterior();
        factor = sites.structure().factor();
        PosteriorReader reader = new PosteriorReader(sites);
        estimates = reader.readEstimates();
        effects = reader.readEffects();
    }

    /** The posterior of {@link #withAllFactors}. It is kept, since it holds its diagnostics once they are computed. */
    Posterior reportAllFactors() {
        if (allFactors == null) {
            allFactors = inDataUnits()
                    .listing(Stream.of(
                                    listParameters(),
                                    sites.views().stream()
                                            .filter(ViewSites::hasDerivedLoadings)
                                            .map(ViewSites::nameLoadings),
                                    listCorrelations())
                            .flatMap(names -> names)
                            .toList());
        }
        return allFactors;
    }

    BayesianFit withAllFactors() {
        Posterior reported = reportAllFactors();
        RowPredictor predictor =
                createPredictor(estimates, CommonOps_DDRM.identity(factor.size()), Matrices.indices(factor.size()));
        return new BayesianFit(finish(reported), predictor, findBound(), report(reported, UnaryOperator.identity()));
    }

    ActiveFactorSelector selectFactors(double minVarianceShare) {
        List<Scaling> scalings =
                template.schemas().stream().map(ViewSchema::scaling).toList();
        RowData rows =
                sites.hasClosedForm() ? RowPredictor.read(context.views(), scalings, null) : sites.readResponses();
        return new ActiveFactorSelector(
                new Estimates(
                        estimates
                                .mean()
                                .keeping(
                                        Matrices.indices(factor.size()),
                                        sites.scoreSds().toArray()),
                        List.of(),
                        estimates.varianceExplained()),
                views.stream().map(TrainingView::count).toList(),
                model -> MissingnessPatterns.of(rows, model, effects),
                minVarianceShare);
    }

    ArdFit withRelevance(ActiveFactorSelector selector, boolean dropsInactive) {
        int[] order = selector.order(dropsInactive);
        double[] signs = sites.structure().hasNonNegativeScores(posterior.trace())
                ? Vectors.filled(order.length, 1)
                : Arrays.stream(order).mapToDouble(selector::sign).toArray();
        if (Arrays.stream(order).noneMatch(selector::isActive)) {
            warnOfNoFactor();
        }
        Posterior reported = order(inDataUnits(), order, signs);
        DMatrixRMaj selection =
                Matrices.scaledColumns(Matrices.columns(CommonOps_DDRM.identity(factor.size()), order), signs);
        double[] multipliers = Vectors.product(signs, Matrices.entries(getScoreUnits(), order));
        return new ArdFit(
                finish(reported),
                createPredictor(estimates.keeping(order, multipliers), selection, findLiveFactors(order)),
                findBound(),
                report(reported, value -> order.length == 0 ? value : select(value, order, multipliers)),
                readRelevance(selector, order));
    }

    /**
     * What scores and predicts new rows.
     *
     * @param selection takes the model's scores to those that are reported
     * @param live the factors that new rows need. Each costs time in every row's integral
     */
    private RowPredictor createPredictor(Estimates reported, DMatrixRMaj selection, int[] live) {
        FourierBasis basis = template.schemas().get(0).fourierBasis();
        if (variant == null || sites.hasClosedForm()) {
            return new RowPredictor(reported, effects, variant, null, basis);
        }
        VariantModel smaller = live.length == factor.size()
                ? null
                : VariantModel.findWithFactors(template, Dim.of(factor.name(), live.length));
        VariantModel used = smaller == null ? variant : smaller;
        UnaryOperator<Expr> adapt =
                value -> smaller == null || !value.shape().contains(factor) ? value : takeFactors(value, live);
        ParameterDraws parameters = ParameterDraws.of(used.rows(), sites.alignment(), adapt, !sites.needsDraws());
        return new RowPredictor(
                reported,
                effects,
                used,
                Integrated.of(used, parameters, smaller == null ? selection : Matrices.rows(selection, live)),
                basis);
    }

    /** What each factor's scores are divided by in the results. A prior that differs between rows leaves their scale free, so they get variance 1. */
    private double[] getScoreUnits() {
        return sites.variation() == null
                ? Vectors.filled(factor.size(), 1)
                : sites.scoreSds().toArray();
    }

    /** The cells of some factors, along a shorter dimension of the same name. */
    private Expr takeFactors(Expr value, int[] indices) {
        Dim spare = Indexing.spare(factor, Shape.SCALAR);
        return value.rename(factor, spare).take(spare, Expr.of(indices, Dim.of(factor.name(), indices.length)));
    }

    /** The reported factors, and any other that ARD has not switched off. Only standard scores can go without changing the others. */
    private int[] findLiveFactors(int[] reported) {
        DMatrixRMaj shares = estimates.varianceExplained();
        int[] live = IntStream.range(0, factor.size())
                .filter(index -> !sites.structure().hasStandardScores(posterior.trace())
                        || Arrays.stream(reported).anyMatch(kept -> kept == index)
                        || Vectors.maxAbs(Matrices.column(shares, index)) > NEGLIGIBLE_SHARE)
                .toArray();
        return live.length == 0 ? new int[] {0} : live;
    }

    private Relevance readRelevance(ActiveFactorSelector selector, int[] order) {
        DMatrixRMaj precisions = new DMatrixRMaj(views.size(), order.length);
        boolean[][] active = new boolean[views.size()][order.length];
        for (int view = 0; view < active.length; view++) {
            double unit = views.get(view).schema().unit();
            Tensor means = Optional.ofNullable(sites.analyzeLoadings(view).factorPrecision())
                    .map(precision -> posterior.mean(precision.times(Math.pow(unit, -2))))
                    .orElse(Tensor.of(Double.NaN))
                    .arranged(Shape.of(factor));
            for (int j = 0; j < order.length; j++) {
                precisions.set(view, j, means.cell(order[j]) / Math.pow(getScoreUnits()[order[j]], 2));
                active[view][j] = selector.isActive(view, order[j]);
            }
        }
        Map<Integer, DMatrixRMaj> inclusions = new PosteriorReader(sites).readInclusions();
        inclusions.replaceAll((view, all) -> Matrices.columns(all, order));
        return new Relevance(precisions, active, inclusions);
    }

    private void warnOfNoFactor() {
        if (!(posterior.run() instanceof MeanFieldRun run && run.factorsKept().containsValue(List.of()))) {
            context.warn("No factor is active: none stands out from the noise and exceeds `minVarianceShare`.");
        }
    }

    private Posterior inDataUnits() {
        Posterior reported = SiteUnits.convert(posterior, sites.structure(), template.schemas());
        for (Site.Deterministic site : posterior.trace().sites(Site.Deterministic.class)) {
            ViewSites view = findLoadings(site).orElse(null);
            reported = view == null ? reported : reported.reporting(site.name(), view.computeWeights());
        }
        for (int i = 0; i < views.size(); i++) {
            ViewSites view = sites.views().get(i);
            if (view.hasDerivedLoadings()) {
                reported = reported.reporting(view.nameLoadings(), view.computeWeights());
            }

            for (int j = 0; j < i; j++) {
                reported = reported.reporting(
                        CanonicalCorrelations.site(
                                views.get(j).schema().name(),
                                views.get(i).schema().name()),
                        sites.views().get(j).correlateWith(sites.views().get(i), Expr.of(sites.scoreSds())));
            }
        }
        return reported;
    }

    private BayesianFit.Sampled report(Posterior reported, UnaryOperator<Expr> toComponents) {
        return new BayesianFit.Sampled(
                reported,
                sites.views().stream()
                        .map(view -> toComponents.apply(view.computeWeights()))
                        .toList(),
                template);
    }

    /** The posterior whose sites run along the reported components, in place of all the model's factors. */
    private Posterior order(Posterior converted, int[] order, double[] signs) {
        if (order.length == 0) {
            return converted.listing(listParameters()
                    .filter(name -> !posterior.shape(name).contains(factor))
                    .toList());
        }
        Posterior reported = converted;
        for (Site.Latent site : posterior.trace().sites(Site.Latent.class)) {
            if (site.shape().contains(factor)) {
                boolean isSigned = site.distribution().support().equals(Support.real());
                reported = reported.reporting(
                        site.name(),
                        select(converted.site(site.name()), order, isSigned ? signs : Vectors.filled(order.length, 1)));
            }
        }
        for (Site.Deterministic site : posterior.trace().sites(Site.Deterministic.class)) {
            if (findLoadings(site).isPresent()) {
                reported = reported.reporting(site.name(), select(converted.site(site.name()), order, signs));
            }
        }
        return reported.listing(listParameters().toList());
    }

    /** The view whose loadings a deterministic site names. */
    private Optional<ViewSites> findLoadings(Site.Deterministic site) {
        return IntStream.range(0, views.size())
                .filter(index ->
                        sites.structure().tables().get(index).loadings().equals(site.value()))
                .mapToObj(sites.views()::get)
                .findFirst();
    }

    private Expr select(Expr value, int[] order, double[] signs) {
        Dim component = Dim.of("component", order.length);
        return value.take(factor, Expr.of(order, component)).times(Expr.of(signs, component));
    }

    /** The global sites, but for the coefficients of confounds, whose basis means nothing to a user. */
    private Stream<String> listParameters() {
        return posterior.trace().sites().stream()
                .filter(site -> site instanceof Site.Latent || site instanceof Site.Deterministic)
                .filter(site -> !site.shape().contains(sites.structure().row()))
                .map(Site::name)
                .filter(name ->
                        views.stream().noneMatch(view -> name.equals(view.data().site(ViewData.CONFOUNDING))));
    }

    private Stream<String> listCorrelations() {
        List<String> names = context.views().names();
        return IntStream.range(0, names.size())
                .boxed()
                .flatMap(i ->
                        names.subList(0, i).stream().map(other -> CanonicalCorrelations.site(other, names.get(i))));
    }

    private @Nullable LowerBound findBound() {
        if (!(posterior.run() instanceof VariationalRun run)) {
            return null;
        }
        double shift =
                views.stream().mapToDouble(TrainingView::computeLogJacobian).sum();
        return new LowerBound(
                run.elbo() + shift, run.elboTrace().map(elbo -> elbo + shift).toArray());
    }

    private FitRecord finish(Posterior reported) {
        reported.warnings().forEach(context::warn);
        boolean converged = reported.run() instanceof VariationalRun run
                ? run.converged()
                : reported.diagnostics().converged();
        return context.finish(converged)
                .withScalings(
                        template.schemas().stream().map(ViewSchema::scaling).toList())
                .withOption(Options.LATENT_DIMENSIONS, template.factorCount())
                .withOption(ModelOptions.ENGINE, template.options().get(ModelOptions.ENGINE));
    }
}
