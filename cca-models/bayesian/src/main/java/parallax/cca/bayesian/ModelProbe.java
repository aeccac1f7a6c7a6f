package parallax.cca.bayesian;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.Options;
import parallax.cca.SampleTable;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.ViewLayout;
import parallax.cca.Views;
import parallax.cca.bayesian.BayesianEstimator.ModelDefinition;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.distribution.Distribution;
import parallax.distribution.Integers;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.internal.rows.RowModel;
import parallax.internal.rows.RowTemplate;
import parallax.internal.rows.RowTemplate.Input;
import parallax.internal.rows.linear.CellLikelihood;
import parallax.internal.rows.linear.LinearTable;
import parallax.internal.structure.FactorStructure;
import parallax.model.Site;

/**
 * What a model's structure says about how to prepare its views and fit it. It comes from one run on symbolic rows, before any data is read.
 *
 * @param isLinearGaussian whether the rows are Gaussian and linear in standard normal scores alone, so that their moments suffice
 * @param usesGroups whether it has parameters by sample group, beyond the means that any model has
 * @param usesCoordinates whether it reads the samples' coordinates
 * @param learnsRelevance whether the loadings have a learnt precision for each factor
 * @param engines the engines that suit the model, best first. Only mean-field may refuse it. See also {@link #rankEngines}
 * @param hasConjugateFactors whether Gibbs draws the scores and the loadings exactly, and all else cell by cell or as a few scalars
 */
record ModelProbe(
        List<ViewUse> views,
        boolean isLinearGaussian,
        boolean usesGroups,
        boolean usesCoordinates,
        boolean learnsRelevance,
        List<InferenceEngine> engines,
        boolean hasConjugateFactors) {
    /** With fewer features for each factor, scores and loadings are so dependent that Gibbs takes many sweeps for each effective draw. */
    private static final int MIN_FEATURES_PER_FACTOR = 20;

    /** With fewer multiplications in a pass over the data, NUTS takes about a second, and its draws are the more independent. */
    private static final double MIN_PASS_COST = 20_000;
    /**
     * How the model uses one view.
     *
     * @param declared the likelihood that the options give it
     * @param kind the kind of values that the model allows
     * @param isReal whether the model allows any real number, so that the view can be centred and scaled
     * @param usesCovariates whether the model takes the view's confounds itself
     */
    record ViewUse(String name, ObservationModel declared, Likelihood kind, boolean isReal, boolean usesCovariates) {}

    static ModelProbe of(ModelDefinition definition, Options options, List<ViewLayout> layouts) {
        List<String> names = layouts.stream().map(ViewLayout::name).toList();
        List<ObservationModel> declared =
                ModelOptions.get(options, Likelihoods.OPTION).of(names);
        ModelTemplate template = new ModelTemplate(
                definition,
                options.with(
                        BayesianEstimator.ENGINE,
                        options.find(BayesianEstimator.ENGINE).orElse(InferenceEngine.MEAN_FIELD)),
                IntStream.range(0, names.size())
                        .mapToObj(index -> createSchema(layouts.get(index), declared.get(index), options))
                        .toList(),
                options.find(Options.LATENT_DIMENSIONS).orElse(1));
        RowTemplate rows = template.createRowTemplate(RowModel.ROW_COUNT);
        FactorStructure structure = template.findStructure(rows.trace());
        List<ViewUse> views = IntStream.range(0, names.size())
                .mapToObj(index -> describe(
                        names.get(index), declared.get(index), rows.tables().get(index)))
                .toList();
        boolean usesCoordinates = !rows.listInputs(Input.BASIS).isEmpty()
                || !rows.listInputs(Input.COORDINATES).isEmpty();
        boolean usesGroups = !rows.listInputs(Input.GROUPS).isEmpty();
        boolean isLinearGaussian = !structure.hasNonNegativeScores(rows.trace())
                && !usesGroups
                && !usesCoordinates
                && LinearTable.findAll(rows, structure)
                        .filter(tables -> tables.stream()
                                .allMatch(table -> table.likelihood() == CellLikelihood.GAUSSIAN
                                        && table.effects() == null
                                        && !table.hasRowEffect()))
                        .isPresent();
        return new ModelProbe(
                views,
                isLinearGaussian,
                usesGroups,
                usesCoordinates,
                structure.learnsRelevance(rows.trace()),
                listEngines(rows, structure),
                isLinearGaussian && hasConjugateFactors(rows, structure));
    }

    /**
     * The {@link #engines} for data of this size. A sweep of Gibbs and a gradient of NUTS each pass over the data twice, but NUTS takes tens to
     * hundreds of gradients for an effective draw of wide loadings.
     */
    List<InferenceEngine> rankEngines(double rowCount, int featureCount, int factorCount) {
        boolean prefersGibbs = hasConjugateFactors
                && engines.equals(List.of(InferenceEngine.NUTS))
                && featureCount >= MIN_FEATURES_PER_FACTOR * factorCount
                && Math.min(rowCount, featureCount) * featureCount * factorCount >= MIN_PASS_COST;
        return prefersGibbs ? List.of(InferenceEngine.GIBBS, InferenceEngine.NUTS) : engines;
    }

    /** Whether the noise is diagonal, and each table's loadings are a normal site with one scale. */
    private static boolean hasConjugateFactors(RowTemplate rows, FactorStructure structure) {
        Set<Expr> plainLoadings = rows.trace().sites(Site.Latent.class).stream()
                .filter(site -> site.distribution() instanceof Normal prior
                        && prior.batchShape().isScalar())
                .map(Site::value)
                .collect(Collectors.toSet());
        return rows.tables().stream().allMatch(table -> table.site().distribution() instanceof Normal)
                && structure.tables().stream().allMatch(table -> plainLoadings.contains(table.loadings()));
    }

    private static List<InferenceEngine> listEngines(RowTemplate rows, FactorStructure structure) {
        List<Site.Latent> latents = rows.trace().sites(Site.Latent.class);
        // Sampling the spare factors of ARD is slow, and leaves them noisy.
        if (structure.learnsRelevance(rows.trace()) || latents.stream().anyMatch(Site.Latent::isPointEstimate)) {
            return List.of(InferenceEngine.MEAN_FIELD, InferenceEngine.SVI);
        }
        return latents.stream()
                        .anyMatch(site -> site.distribution().support() instanceof Integers
                                && !site.shape().contains(rows.row()))
                ? List.of(InferenceEngine.MEAN_FIELD, InferenceEngine.NUTS)
                : List.of(InferenceEngine.NUTS);
    }

    private static ViewUse describe(String name, ObservationModel declared, RowTemplate.Table table) {
        Distribution distribution = table.site().distribution();
        boolean isReal = distribution.support().equals(Support.real());
        boolean isIgnored =
                switch (declared) {
                    case GAUSSIAN -> false;
                    case BERNOULLI, POISSON -> isReal;
                    case NEGATIVE_BINOMIAL -> !(distribution instanceof NegativeBinomial);
                    case STUDENT_T -> !(distribution instanceof StudentT);
                };
        if (isIgnored) {
            throw new BadInputException(Likelihoods.OPTION + " names view \"" + name
                    + "\", but the model observes it as " + distribution.name()
                    + " regardless. Unset it, or make the model depend on view.observationModel().");
        }
        return new ViewUse(
                name, declared, Likelihood.ofSupport(distribution.support()), isReal, table.covariates() != null);
    }

    /** A view of this layout with one covariate, and two groups if it has any, as if all its features varied. */
    private static ViewSchema createSchema(ViewLayout layout, ObservationModel likelihood, Options options) {
        DMatrixRMaj rows = new DMatrixRMaj(4, layout.width());
        Arrays.fill(rows.data, 0, layout.width(), 1);
        SampleTable table = SampleTable.withoutIds(4);
        Views views = Views.of(View.wrap(layout.name(), null, layout.features(), rows))
                .withConfounds(table.withNumbers("covariate", 0.5, 1.5, 0.5, 1.5));
        views = layout.hasGroups() ? views.withSampleGroups(table.withNumbers("group", 1, 1, 2, 2)) : views;
        for (String name : layout.coordinates()) {
            table = table.withNumbers(name, 0, 1, 2, 3);
        }
        View view = (layout.coordinates().isEmpty() ? views : views.withCoordinates(table)).get(0);
        return new ViewSchema(
                Scaling.of(view, true, false).withCovariates(view),
                likelihood,
                Likelihood.of(likelihood) == Likelihood.GAUSSIAN,
                1,
                ViewSchema.Nuisance.INTERCEPT.withSizeFactors(Likelihoods.usesSizeFactors(likelihood, options)),
                FourierBasis.learn(view, OptionalInt.empty()).orElse(null));
    }
}
