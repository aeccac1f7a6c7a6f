package parallax.cca.bayesian;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import parallax.BadInputException;
import parallax.alignment.internal.FactorAlignment;
import parallax.alignment.internal.FactorSymmetry;
import parallax.cca.FitContext;
import parallax.cca.Options;
import parallax.cca.ViewLayout;
import parallax.cca.bayesian.BayesianEstimator.ModelDefinition;
import parallax.cca.bayesian.internal.selection.ActiveFactorSelector;
import parallax.internal.rows.RowModel;
import parallax.internal.rows.RowTemplate;
import parallax.internal.rows.linear.LinearScores;
import parallax.internal.rows.linear.LinearTable;
import parallax.internal.structure.FactorStructure;
import parallax.internal.structure.UnsupportedModelException;
import parallax.model.Model;
import parallax.posterior.ChainRun;
import parallax.posterior.Posterior;

/** One fit of any Bayesian multi-view model: the choice of an engine, and under ARD of the number of factors. */
final class ModelFitter {
    /** The automatic bound on the factors starts here, and doubles for as long as more would be active. */
    private static final int FIRST_BOUND = 15;

    private static final int MAX_BOUND = 120;

    /** Summarising a draw of wide loadings costs about as much as this many sweeps of Gibbs. Over-relaxed sweeps alternate, so it is odd. */
    private static final int THINNING = 3;

    /** For a second run, if Gibbs was the automatic choice and did not converge, as happens with spare factors. */
    private static final int RETRY_THINNING = 15;

    private final ModelDefinition definition;
    private final FitContext context;
    private final ModelProbe probe;

    ModelFitter(ModelDefinition definition, FitContext context, ModelProbe probe) {
        this.definition = definition;
        this.context = context;
        this.probe = probe;
    }

    BayesianFit fit() {
        Iterator<InferenceEngine> engines = context.options()
                .find(ModelOptions.ENGINE)
                .map(List::of)
                .orElseGet(this::rankEngines)
                .iterator();
        while (true) {
            InferenceEngine engine = engines.next();
            try {
                return fit(engine);
            } catch (UnsupportedModelException refusal) {
                if (!engines.hasNext()) {
                    throw engine == InferenceEngine.GIBBS
                            ? refusal
                            : new BadInputException(
                                    "The model is not conjugate, so " + ModelOptions.ENGINE
                                            + " must be nuts, gibbs or svi. " + refusal.getMessage(),
                                    refusal);
                }
            }
        }
    }

    private List<InferenceEngine> rankEngines() {
        return probe.rankEngines(
                context.count(),
                ViewLayout.totalWidth(ViewLayout.of(context.views())),
                context.options().find(Options.LATENT_DIMENSIONS).orElse(1));
    }

    private BayesianFit fit(InferenceEngine engine) {
        List<TrainingView> views = TrainingView.prepare(context, probe, definition, engine);
        Optional<Integer> given = context.options().find(Options.LATENT_DIMENSIONS);
        if (!probe.learnsRelevance()) {
            PosteriorPostprocessor result = infer(views, engine, given.orElse(1), THINNING);
            boolean retries = engine == InferenceEngine.GIBBS
                    && !context.options().isSet(ModelOptions.ENGINE)
                    && !context.options().isSet(ModelOptions.DRAWS)
                    && !result.reportAllFactors().warnings().isEmpty();
            return (retries ? infer(views, engine, given.orElse(1), RETRY_THINNING) : result).withAllFactors();
        }
        int identifiableCount = countIdentifiableFactors(views);
        int maxBound = given.orElse(Math.min(MAX_BOUND, identifiableCount));
        int bound = given.orElse(Math.min(FIRST_BOUND, maxBound));
        while (true) {
            PosteriorPostprocessor postprocessor = infer(views, engine, bound, THINNING);
            ActiveFactorSelector active = postprocessor.selectFactors(context.get(ModelOptions.MIN_VARIANCE_SHARE));
            boolean needsMore = bound < identifiableCount && active.needsMoreFactors();
            if (needsMore && bound < maxBound) {
                bound = Math.min(2 * bound, maxBound);
                continue;
            } else if (needsMore) {
                context.warn((bound == 1 ? "The only factor is" : "All " + bound + " factors are")
                        + " active, and the residuals hold another that exceeds " + ModelOptions.MIN_VARIANCE_SHARE
                        + ". Raise "
                        + Options.LATENT_DIMENSIONS + (given.isPresent() ? ", or leave it unset." : "."));
            }
            return postprocessor.withRelevance(active, context.get(ModelOptions.DROP_K));
        }
    }

    private PosteriorPostprocessor infer(
            List<TrainingView> views, InferenceEngine engine, int factorCount, int thinning) {
        Options options = context.options().with(ModelOptions.ENGINE, engine);
        ModelTemplate template = new ModelTemplate(
                definition, options, views.stream().map(TrainingView::schema).toList(), factorCount);
        Model model =
                template.createModel(views.stream().map(TrainingView::data).toList());
        RowTemplate rows = template.createRowTemplate(RowModel.ROW_COUNT);
        requireConfoundsUsed(rows, views);
        RowModel.requireApplicable(rows, model.trace());

        FactorStructure rowStructure = template.findStructure(rows.trace());
        LinearScores scorePrior = LinearScores.find(rows, rowStructure).orElse(null);
        List<LinearTable> linear = LinearTable.findAll(rows, rowStructure)
                // Parameters that differ between rows are read as exact moments, in the orientation that ARD chose.
                .filter(tables ->
                        scorePrior == null || (engine == InferenceEngine.MEAN_FIELD && probe.learnsRelevance()))
                // The bounds of these likelihoods suit a mean-field fit, and would waste the accuracy of other engines.
                .filter(tables -> engine == InferenceEngine.MEAN_FIELD
                        || tables.stream().noneMatch(table -> table.likelihood().hasShape()))
                .orElse(null);
        // Whatever cannot be saved or integrated is refused now, and not after the fit.
        RowModel rowModel = definition.isVariant() || linear == null ? RowModel.of(template::createRowTemplate) : null;
        if (rowModel != null && linear == null) {
            rowModel.requireIntegrable(context.views().samples());
        }
        Posterior posterior = ModelOptions.createEngine(options, probe.learnsRelevance(), thinning)
                .fit(model, context.progress());
        FactorStructure structure = template.findStructure(model.trace());
        // A variational fit under ARD has one orientation already, which the precisions chose.
        boolean isAligned = posterior.run() instanceof ChainRun || !probe.learnsRelevance();
        FactorAlignment alignment = !isAligned
                ? new FactorAlignment(posterior, structure.factor(), FactorSymmetry.NONE, null)
                : FactorAlignment.of(
                        posterior,
                        structure.factor(),
                        structure.tables().stream()
                                .filter(table -> table.predictor() != null)
                                .map(FactorStructure.Table::loadings)
                                .toList());
        VariantModel variant = rowModel == null
                ? null
                : new VariantModel(
                        rowModel,
                        template.schemas(),
                        factorCount,
                        alignment.symmetry() == FactorSymmetry.ROTATION,
                        !definition.isVariant());
        return new PosteriorPostprocessor(
                context,
                template,
                variant,
                views,
                new FittedSites(
                        structure, rows, linear, linear == null ? null : scorePrior, views, alignment, isAligned));
    }

    /** Nothing is subtracted from a view that is not real numbers, so its confounds must reach the model. */
    private void requireConfoundsUsed(RowTemplate rows, List<TrainingView> views) {
        for (int index = 0; index < views.size(); index++) {
            ViewSchema schema = views.get(index).schema();
            if (!schema.isScaled()
                    && schema.nuisance().basis().numCols > 0
                    && rows.tables().get(index).covariates() == null) {
                throw new BadInputException(
                        "View \"" + schema.name() + "\" has confounds, which the model would ignore."
                                + " Add view.intercept(m) to its predictor, or use view.covariates().");
            }
        }
    }

    /** One fewer than the degrees of freedom or the features, since as many would leave no noise. */
    private static int countIdentifiableFactors(List<TrainingView> views) {
        double rowCount = views.stream()
                .mapToDouble(view -> view.count().residualRowCount())
                .max()
                .orElseThrow();
        int featureCount =
                views.stream().mapToInt(view -> view.schema().feature().size()).sum();
        return (int) Math.max(1, Math.min(rowCount, featureCount) - 1);
    }
}
